#include "commands/call/show.hpp"

#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/JSON.h>

#include <cstring>

#include "commands/call/scalars.hpp"
#include "commands/call/strings.hpp"

namespace convoke::calling {
namespace {

Shown show(Place place, const Type& type, bool follows_text);

Shown as_number(const std::string& digits) { return {digits, digits}; }
Shown as_word(const std::string& word) { return {word, '"' + word + '"'}; }

/// Adds an item to a list that is still open.
void append(Shown& list, const Shown& item) {
    list.text += (list.text.empty() ? "" : ", ") + item.text;
    list.json += (list.json.empty() ? "" : ", ") + item.json;
}

/// In JSON, bytes that are no UTF-8 are an array of numbers, so that none is lost.
Shown show_text(llvm::StringRef bytes) {
    const bool is_utf8 = llvm::json::isUTF8(bytes);
    Shown shown;
    for (const char c : bytes) {
        const auto code = static_cast<unsigned char>(c);
        if (const std::size_t index = llvm::StringRef("\"\\\n\r\t").find(c); index != llvm::StringRef::npos) {
            shown.text += {'\\', "\"\\nrt"[index]};
        } else {
            shown.text +=
                llvm::isPrint(c) || (code >= 0x80 && is_utf8) ? std::string(1, c) : fmt::format("\\x{:02x}", code);
        }
        if (!is_utf8) shown.json += fmt::format("{}{}", shown.json.empty() ? "" : ", ", code);
    }
    return {'"' + shown.text + '"',
            is_utf8 ? llvm::formatv("{0}", llvm::json::Value(bytes)).str() : '[' + shown.json + ']'};
}

/// A source may give the name `wchar_t` to units of another size.
bool is_wide_char(const Type& type) { return type.is_integer() && type.size == sizeof(wchar_t); }

Shown show_wide_text(llvm::StringRef units) {
    std::wstring wide(units.size() / sizeof(wchar_t), L'\0');
    std::memcpy(wide.data(), units.data(), wide.size() * sizeof(wchar_t));
    wide.resize(std::min(wide.find(L'\0'), wide.size()));
    std::string text;
    if (!llvm::convertWideToUTF8(wide, text)) return show_text(units);
    const Shown shown = show_text(text);
    return {"L" + shown.text, shown.json};
}

/// Up to the terminator. Nothing when the memory ends before one.
std::optional<std::string> read_text(const void* address, std::size_t unit) {
    for (std::size_t wanted = 256;; wanted *= 4) {
        const std::string bytes = read_safely(address, wanted);
        for (std::size_t at = 0; at + unit <= bytes.size(); at += unit) {
            if (std::all_of(&bytes[at], &bytes[at + unit], [](char c) { return c == '\0'; }))
                return bytes.substr(0, at);
        }
        if (bytes.size() < wanted) return std::nullopt;
    }
}

/// The fewest digits that read back as the same number.
Shown show_float(Place place, const Type& type) {
    const llvm::APFloat value = load_float(place, type);
    if (!value.isFinite()) return as_word(value.isNaN() ? "nan" : value.isNegative() ? "-inf" : "inf");
    if (type.format == FloatFormat::binary32) return as_number(fmt::to_string(value.convertToFloat()));
    if (type.format == FloatFormat::binary64) return as_number(fmt::to_string(value.convertToDouble()));
    constexpr unsigned most_digits = 40;
    llvm::SmallString<64> text;
    // With fewer digits than stand before the point, LLVM would write 1000 as 1.0E+3.
    const int exponent = value.isZero() ? 0 : ilogb(value);
    for (unsigned digits = exponent > 0 && exponent < 64 ? static_cast<unsigned>(exponent) * 31 / 100 + 2 : 1;
         digits <= most_digits; ++digits) {
        text.clear();
        value.toString(text, digits, 16);
        if (llvm::APFloat(value.getSemantics(), text).bitwiseIsEqual(value)) break;
    }
    return as_number(text.str().lower());
}

Shown show_integer(Place place, const Type& type) {
    const llvm::APSInt value = load_integer(place, type);
    const std::string digits = llvm::toString(value, 10);
    if (type.kind == Kind::boolean) return as_number(value.isZero() ? "false" : "true");
    const auto low_bits = static_cast<std::int64_t>(value.extOrTrunc(64).getZExtValue());
    const auto named = std::ranges::find(type.origin->enumerators, low_bits, &Enumerator::value);
    if (named != type.origin->enumerators.end()) return {fmt::format("{} ({})", named->name, digits), digits};
    const auto character = static_cast<char>(low_bits);
    return {is_char(type) && llvm::isPrint(character) ? fmt::format("'{}' ({})", character, digits) : digits, digits};
}

const void* load_address(Place place) {
    const void* address = nullptr;
    std::memcpy(&address, place.bytes, sizeof address);
    return address;
}

Shown show_pointer(Place place, const Type& type, bool follows_text) {
    const void* address = load_address(place);
    if (address == nullptr) return as_number("null");
    if (follows_text && type.origin->pointee != nullptr && is_char(*type.origin->pointee) && !is_reference(type)) {
        if (const auto text = read_text(address, 1)) return show_text(*text);
    }
    return as_word(fmt::to_string(address));
}

llvm::StringRef as_text(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Shown show_elements(Place place, const Type& element, std::size_t count, bool follows_text) {
    Shown list;
    for (std::size_t index = 0; index < count; ++index)
        append(list, show(place.element(element, index), element, follows_text));
    return {'{' + list.text + '}', '[' + list.json + ']'};
}

/// Which member of a union is in use is unknown, so all are shown, and no pointer among them is followed.
void append_members(Shown& list, Place place, const Type& type, bool follows_text) {
    follows_text = follows_text && type.kind != Kind::union_type;
    for (const Field& field : type.fields) {
        if (field.name == nullptr || field.is_base) {
            append_members(list, place.of(field), *field.type, follows_text);
        } else if (!field.type->is_flexible) {
            const Shown member = show(place.of(field), *field.type, follows_text);
            append(list, {fmt::format(".{} = {}", field.name, member.text),
                          fmt::format("\"{}\": {}", field.name, member.json)});
        }
    }
}

Shown show(Place place, const Type& type, bool follows_text) {
    switch (type.kind) {
    case Kind::void_type: return {"", "null"};
    case Kind::floating: return show_float(place, type);
    case Kind::pointer: return show_pointer(place, type, follows_text);
    case Kind::complex: {
        const Shown real = show(place, *type.element, false);
        const Shown imaginary = show(place.element(*type.element, 1), *type.element, false);
        return {fmt::format("{}{}{}i", real.text, imaginary.text.starts_with('-') ? "" : "+", imaginary.text),
                fmt::format("[{}, {}]", real.json, imaginary.json)};
    }
    case Kind::array:
        if (is_char(*type.element)) return show_text(as_text({place.bytes, type.size}).rtrim('\0'));
        [[fallthrough]];
    case Kind::vector: return show_elements(place, *type.element, type.count, follows_text);
    case Kind::struct_type:
    case Kind::union_type: {
        if (const auto text = follows_text && is_cxx_text(type) ? load_cxx_text(place, type) : std::nullopt)
            return show_text(*text);
        Shown list;
        append_members(list, place, type, follows_text);
        return {'{' + list.text + '}', '{' + list.json + '}'};
    }
    default: return show_integer(place, type);
    }
}

}  // namespace

Shown show_result(std::byte* bytes, const Type& type, std::string_view written_type) {
    Shown plain = show({bytes}, type, true);
    const Type* pointee = type.origin->pointee;
    if (pointee == nullptr || load_address({bytes}) == nullptr) return plain;
    if (names_wide_text(written_type) && is_wide_char(*pointee) && !is_reference(type)) {
        const std::optional<std::string> units = read_text(load_address({bytes}), sizeof(wchar_t));
        return units ? show_wide_text(*units) : plain;
    }
    if (!is_reference(type) && (!pointee->is_record() || is_stream(type))) return plain;
    std::string copy = read_safely(load_address({bytes}), pointee->size);
    if (copy.size() < pointee->size) return plain;
    const Shown target = show({reinterpret_cast<std::byte*>(copy.data())}, *pointee, true);
    return {is_reference(type) ? target.text : fmt::format("{} -> {}", plain.text, target.text), target.json};
}

Shown show_output(const Output& output) {
    const Place place{output.bytes.data()};
    if (!output.is_array) return show(place, *output.element, true);
    if (is_byte(*output.element) && !output.is_numbers) return show_text(as_text(output.bytes).rtrim('\0'));
    if (output.is_wide_text && is_wide_char(*output.element)) return show_wide_text(as_text(output.bytes));
    return show_elements(place, *output.element, output.bytes.size() / std::max(output.element->size, 1U), true);
}

}  // namespace convoke::calling
