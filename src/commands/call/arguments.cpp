#include "commands/call/arguments.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <cstring>

#include "commands/call/scalars.hpp"
#include "commands/call/strings.hpp"
#include "common/input_error.hpp"
#include "common/suggest.hpp"

namespace convoke::calling {
namespace {

using llvm::StringRef;

bool is_name(StringRef text) {
    return !text.empty() && !llvm::isDigit(text[0]) &&
           llvm::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '_' || c == ':'; });
}

bool is_list(StringRef text) { return text.starts_with("{") || text.starts_with("["); }

bool is_string_literal(StringRef text) {
    text.consume_front("L");
    return !text.empty() && quoted_length(text, '"') == text.size();
}

/// A list of members has no value for padding or for a vtable pointer.
bool is_unwritten(const Field& field, const Type& record) {
    return field.is_padding || (record.traits.polymorphic && field.name != nullptr && StringRef(field.name) == "vptr");
}

[[noreturn]] void reject(StringRef text, const Type& type, std::string_view way_out) {
    throw InputError(
        fmt::format("'{}' is no value for {}. {}", std::string_view(text), type.origin->spelling, way_out));
}

/// The items between the outer brackets.
std::vector<StringRef> split_list(StringRef list) {
    std::vector<StringRef> items;
    std::size_t start = 1;
    std::uint32_t depth = 0;
    for (std::size_t at = 0; at < list.size(); ++at) {
        const char c = list[at];
        if (c == '"' || c == '\'') at += std::max<std::size_t>(quoted_length(list.substr(at), c), 1) - 1;
        if ((c == '{' || c == '[') && ++depth > limits::nesting) {
            throw InputError(
                fmt::format("the braces are past the limit of {} levels. Nest them less.", limits::nesting));
        }
        const bool is_last = (c == '}' || c == ']') && --depth == 0;
        if (!is_last && (c != ',' || depth != 1)) continue;
        const StringRef item = list.slice(std::exchange(start, at + 1), at).trim();
        if (!is_last || !item.empty()) items.push_back(item);
        if (is_last && at + 1 == list.size()) return items;
        if (is_last) break;
    }
    throw InputError(
        fmt::format("the brackets in '{}' do not pair up. Write a list as '{{1, 2}}', with quotes for the shell.",
                    std::string_view(list)));
}

std::string bytes_of(StringRef text) {
    return is_string_literal(text) ? unquote(text.substr(text.find('"'))) : text.str();
}

/// Text as units of `size` bytes, with its terminator.
std::string encode_text(StringRef text, std::uint32_t size) {
    const std::string bytes = bytes_of(text);
    if (size == 1) return bytes + '\0';
    std::string units((bytes.size() + 1) * size, '\0');
    char* end = units.data();
    const llvm::UTF8* fault = nullptr;
    if (!llvm::ConvertUTF8toWide(size, bytes, end, fault)) throw InputError("wide text must be given in UTF-8.");
    units.resize(static_cast<std::size_t>(end - units.data()) + size);
    return units;
}

class Parser {
public:
    std::optional<Output> output;

    Parser(CallMemory& memory, const NameResolver& names, bool is_wide)
        : memory_(memory), names_(names), is_wide_(is_wide) {}

    void parse(StringRef text, const Type& type, Place place) {
        ++depth_;
        switch (type.kind) {
        case Kind::pointer: store_address(place, pointer(text, type)); break;
        case Kind::floating: floating(text.trim(), type, place); break;
        case Kind::complex: complex(text.trim(), type, place); break;
        case Kind::array:
        case Kind::vector: elements(text.trim(), *type.element, type.count, place); break;
        case Kind::struct_type:
        case Kind::union_type:
            if (is_cxx_text(type)) {
                store_cxx_text(place, type, bytes_of(text), memory_);
            } else {
                record(text.trim(), type, place);
            }
            break;
        default: store_integer(place, type, integer(text, type));
        }
        --depth_;
    }

private:
    static void store_address(Place place, const void* address) { std::memcpy(place.bytes, &address, sizeof address); }

    llvm::APSInt integer(StringRef text, const Type& type) const {
        if (is_char(type) && text.size() == 1 && !llvm::isDigit(text[0])) return llvm::APSInt::get(text[0]);
        if (const auto literal = parse_integer(text.trim())) return *literal;
        llvm::APSInt flags = llvm::APSInt::get(0);
        for (const StringRef part : llvm::split(text, '|')) {
            const llvm::APSInt flag =
                parse_integer(part.trim()) ? *parse_integer(part.trim()) : named_integer(part.trim(), type);
            const unsigned width = std::max(flags.getBitWidth(), flag.getBitWidth());
            flags = flags.extend(width) | flag.extend(width);
        }
        return flags;
    }

    llvm::APSInt named_integer(StringRef name, const Type& type) const {
        if (name == "true" || name == "false") return llvm::APSInt::get(name == "true" ? 1 : 0);
        std::vector<std::string> known;
        for (const auto& [enumerator, value] : type.origin->enumerators) {
            known.push_back(enumerator);
            if (name != enumerator && !name.ends_with("::" + enumerator)) continue;
            return llvm::APSInt(llvm::APInt(65, static_cast<std::uint64_t>(value), type.kind == Kind::signed_integer),
                                false);
        }
        if (const auto value = is_name(name) ? names_.constant(name.str()) : std::nullopt)
            return llvm::APSInt::get(*value);
        reject(name, type,
               "Give a whole number, a character as \"'a'\", or the name of a constant in the source." +
                   did_you_mean(name, known));
    }

    static void floating(StringRef text, const Type& type, Place place) {
        const std::optional<llvm::APFloat> value = parse_float(text, type);
        if (!value) reject(text, type, "Give a number such as 1.5, -2e3, inf or nan.");
        store_bits(place, value->bitcastToAPInt());
    }

    /// `{1, 2}`, `1+2i`, `2i` or `1`.
    void complex(StringRef text, const Type& type, Place place) {
        if (is_list(text)) return elements(text, *type.element, 2, place);
        std::string plain = text.str();
        std::erase(plain, ' ');
        StringRef real = plain;
        if (real.consume_back_insensitive("i")) {
            std::size_t sign = real.find_last_of("+-");
            if (sign != StringRef::npos && sign > 0 && StringRef("eEpP").contains(real[sign - 1]))
                sign = real.find_last_of("+-", sign);
            if (sign == StringRef::npos) sign = 0;
            const StringRef imaginary = real.substr(sign).rtrim('*');
            parse(imaginary.ltrim("+-").empty() ? imaginary.str() + "1" : imaginary.str(), *type.element,
                  place.element(*type.element, 1));
            real = sign == 0 ? "0" : real.take_front(sign);
        }
        parse(real, *type.element, place);
    }

    [[nodiscard]] bool is_text_for(StringRef text, const Type& unit) const {
        // An argument for `char *` may well be JSON.
        if (is_byte(unit)) return !is_list(text) || (is_char(unit) && depth_ == 1);
        const bool can_be_wide = unit.is_integer() && (unit.size == 2 || unit.size == 4);
        return can_be_wide && (is_string_literal(text) || (is_wide_ && !is_list(text)));
    }

    void elements(StringRef text, const Type& element, std::size_t count, Place place) {
        if (is_text_for(text, element)) {
            const std::string units = encode_text(text, element.size);
            // As in C, the terminator may be left out of an array that the text fills.
            const std::size_t needed = units.size() / element.size - 1;
            if (needed > count)
                throw InputError(
                    fmt::format("the text needs {} characters, and there is room for {}. Shorten it.", needed, count));
            std::memcpy(place.bytes, units.data(), needed * element.size);
            return;
        }
        if (!is_list(text))
            throw InputError(fmt::format("'{}' is no list of {}. Write it in braces: '{{1, 2}}'.",
                                         std::string_view(text), element.origin->spelling));
        const std::vector<StringRef> items = split_list(text);
        if (items.size() > count)
            throw InputError(
                fmt::format("the list has {} values, and there is room for {}. Give fewer.", items.size(), count));
        for (std::size_t index = 0; index < items.size(); ++index)
            parse(items[index], element, place.element(element, index));
    }

    void record(StringRef text, const Type& type, Place place) {
        if (is_library_class(type) && text != "{}")
            reject(text, type, "Of the library's classes, only strings can be written.");
        require_empty_value(type);
        if (!is_list(text))
            reject(text, type, "Write its members in braces, with quotes for the shell: '{1, 2}' or '{.x = 1}'.");
        std::size_t next = 0;
        for (const StringRef item : split_list(text)) {
            const auto [designator, value] = item.split('=');
            if (item.starts_with(".") && item.contains('=') &&
                is_name(designator.drop_front().split('.').first.trim())) {
                next = designate(designator.drop_front().trim(), value.trim(), type, place) + 1;
            } else {
                while (next < type.fields.size() && is_unwritten(type.fields[next], type)) ++next;
                if (next >= type.fields.size()) reject(text, type, "It has more values than there are members.");
                parse(item, *type.fields[next].type, place.of(type.fields[next]));
                ++next;
            }
            if (type.kind == Kind::union_type) next = type.fields.size();
        }
    }

    /// Members of an unnamed struct or union, and of a base, count as the outer one's.
    static bool holds(const Field& field, StringRef name) {
        if (field.name != nullptr && !field.is_base) return name == field.name;
        return std::ranges::any_of(field.type->fields, [&](const Field& inner) { return holds(inner, name); });
    }

    /// Sets `a.b.c`, and returns the index of the member that holds `a`.
    std::size_t designate(StringRef path, StringRef value, const Type& type, Place place) {
        const auto [name, rest] = path.split('.');
        std::vector<std::string> known;
        for (const auto [index, field] : llvm::enumerate(type.fields)) {
            if (field.name != nullptr) known.emplace_back(field.name);
            if (!holds(field, name)) continue;
            const StringRef inner = field.name == nullptr || field.is_base ? path : rest;
            if (inner.empty()) {
                parse(value, *field.type, place.of(field));
            } else {
                designate(inner, value, *field.type, place.of(field));
            }
            return index;
        }
        throw InputError(fmt::format("{} has no member '{}'.{} Name one that it has, or list the values in order.",
                                     type.origin->spelling, std::string_view(name), did_you_mean(name, known)));
    }

    const void* pointer(StringRef text, const Type& type) {
        const TypeOrigin& origin = *type.origin;
        if (!is_reference(type) && (text == "null" || text == "NULL" || text == "nullptr")) return nullptr;
        const bool takes_text = origin.pointee != nullptr && !is_reference(type) &&
                                (is_char(*origin.pointee) || (is_wide_ && origin.pointee->is_integer()));
        // `crc32 0 123456789 9` means the digits, and no address.
        const bool takes_data = origin.pointee_is_const && takes_bytes(type) && !text.starts_with("0x") && text != "0";
        const bool takes_value = is_reference(type) || (origin.pointee != nullptr && is_cxx_text(*origin.pointee));
        if (const auto address = takes_text || takes_data || takes_value ? std::nullopt : parse_integer(text)) {
            if (address->getSignificantBits() > 65) reject(text, type, "An address has 64 bits.");
            return reinterpret_cast<const void*>(address->extOrTrunc(64).getZExtValue());
        }
        if (is_stream(type)) {
            if (text == "stdin" || text == "stdout" || text == "stderr")
                return text == "stdin" ? stdin : text == "stdout" ? stdout : stderr;
            reject(text, type, "Give stdin, stdout, stderr or null.");
        }
        if (origin.pointee != nullptr || is_void_pointer(type)) return target(text, type, takes_text);
        if (origin.spelling.find("(*)") == std::string::npos) {
            if (text.starts_with("out:")) return target(text, type, false);
            if (is_reference(type))
                reject(text, type, "What it refers to is not defined or instantiated in the source.");
            reject(text, type, "What it points to is not defined, so give null, an address, or out:N for N bytes.");
        }
        void* function = is_name(text) ? names_.function(text.str()) : nullptr;
        if (function == nullptr) reject(text, type, "Give null, or the symbol of a function in the library.");
        return function;
    }

    static bool takes_bytes(const Type& pointer) {
        return is_void_pointer(pointer) || (pointer.origin->pointee != nullptr && is_byte(*pointer.origin->pointee));
    }

    /// Makes what a pointer points to: `out`, `out:N`, either with `=VALUE`, or text or a list alone.
    const void* target(StringRef text, const Type& type, bool takes_text) {
        static const TypeOrigin byte_origin{.spelling = "unsigned char"};
        static const Type byte{.kind = Kind::unsigned_integer, .size = 1, .origin = &byte_origin};
        const Type& element = type.origin->pointee != nullptr ? *type.origin->pointee : byte;
        const bool is_writable = !type.origin->pointee_is_const && !headers::is_rvalue_reference(type);

        const auto [head, initial] = text.split('=');
        const bool is_out =
            (head == "out" || head.starts_with("out:")) && (is_writable || !(takes_text || is_cxx_text(element)));
        std::size_t count = 1;
        if (is_out && head != "out" && (head.drop_front(4).getAsInteger(10, count) || count > limits::bytes)) {
            reject(text, type, fmt::format("After out: comes a number of elements, at most {}.", limits::bytes));
        }
        const bool is_buffer = takes_text || type.origin->pointee == nullptr;
        if (text == "out" && is_out && is_buffer) reject(text, type, "A buffer needs a size, as in out:256.");
        if (is_out && ++open_outs_ > limits::nesting)
            reject("out=out=...", type, fmt::format("It is past the limit of {} levels.", limits::nesting));
        if (is_out) text = initial;

        // `{1, 2}` is one struct, but two ints; `[{1, 2}]` is an array of structs.
        const bool is_scalar = element.is_integer() || element.kind == Kind::floating || element.kind == Kind::pointer;
        const bool is_text = !is_reference(type) && is_text_for(text, element) &&
                             !(is_out && head == "out" && !is_buffer && !is_string_literal(text));
        const bool is_sequence =
            is_text || (!is_reference(type) && (text.starts_with("[") || (is_scalar && is_list(text))));
        const bool is_counted = is_out && head != "out";
        if (is_sequence && !is_counted)
            count = is_text ? encode_text(text, element.size).size() / element.size : split_list(text).size();
        if (!is_out && !is_sequence && is_scalar && !is_reference(type)) {
            reject(text, type, "Give null, out, out=VALUE, out:N for N elements, or a list such as '{1, 2}'.");
        }

        const std::span<std::byte> bytes = memory_.allocate_buffer(
            count * element.size, type.origin->pointee != nullptr ? element.align : alignof(std::max_align_t));
        if (is_out && text.empty()) require_empty_value(element);
        construct_strings({bytes.data()}, element, count);
        if (is_counted ? !text.empty() : is_sequence) {
            elements(text, element, count, {bytes.data()});
        } else if (!is_out || !text.empty()) {
            parse(text, element, {bytes.data()});
        }
        if (is_out) --open_outs_;
        if (depth_ == 1 && is_writable)
            output = {&element, bytes, is_sequence || is_counted, is_wide_, is_list(text) && !is_text};
        return bytes.data();
    }

    CallMemory& memory_;
    const NameResolver& names_;
    bool is_wide_;
    std::uint32_t depth_ = 0;
    std::uint32_t open_outs_ = 0;
};

/// C's default argument promotions, on a value.
void promote(Place from, const Type& narrow, Place to, const Type& wide) {
    if (narrow.is_integer()) return store_integer(to, wide, load_integer(from, narrow));
    if (narrow.kind != Kind::floating) return static_cast<void>(std::memcpy(to.bytes, from.bytes, wide.size));
    llvm::APFloat value = load_float(from, narrow);
    bool is_inexact = false;
    value.convert(semantics_of(wide), llvm::APFloat::rmNearestTiesToEven, &is_inexact);
    store_bits(to, value.bitcastToAPInt());
}

}  // namespace

Argument parse_argument(std::string_view word, const Parameter& parameter, const Type& type, CallMemory& memory,
                        const NameResolver& names) {
    const Type& written = parameter.unpromoted != nullptr ? *parameter.unpromoted : type;
    Parser parser(memory, names, names_wide_text(parameter.type));
    const Place place{memory.allocate(written.size, written.align).data()};
    construct_strings(place, written, 1);
    parser.parse(word, written, place);
    if (&written == &type) return {place.bytes, parser.output};

    const Place promoted{memory.allocate(type.size, type.align).data()};
    promote(place, written, promoted, type);
    return {promoted.bytes};
}

}  // namespace convoke::calling
