#include "commands/call/scalars.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Error.h>

#include "common/input_error.hpp"

namespace convoke::calling {
namespace {

using llvm::APFloat;
using llvm::APInt;
using llvm::APSInt;
using llvm::StringRef;

/// No type has a use for more digits, and reading them takes quadratic time.
constexpr std::size_t longest_number = 512;

unsigned width_of(Place place, const Type& type) { return place.bit_width != 0 ? place.bit_width : type.size * 8; }

APInt load_bits(Place place, unsigned width) {
    APInt bits(width, 0);
    for (unsigned bit = 0, at = place.bit_offset; bit < width; ++bit, ++at) {
        bits.setBitVal(bit, (std::to_integer<unsigned>(place.bytes[at / 8]) >> (at % 8) & 1) != 0);
    }
    return bits;
}

StringRef without_sign(StringRef text) {
    return text.drop_front(text.starts_with("-") || text.starts_with("+") ? 1 : 0);
}

/// Takes what follows a backslash off the front of `rest`.
void append_escape(StringRef& rest, std::string& bytes) {
    constexpr StringRef letters = "abefnrtv\\'\"?";
    constexpr StringRef meanings = "\a\b\x1B\f\n\r\t\v\\'\"?";
    const char letter = rest.front();
    if (const std::size_t index = letters.find(letter); index != StringRef::npos) {
        bytes += meanings[index];
        rest = rest.drop_front();
        return;
    }
    const bool is_unicode = letter == 'u' || letter == 'U';
    const bool is_hex = is_unicode || letter == 'x';
    rest = rest.drop_front(is_hex ? 1 : 0);
    const StringRef digits = rest.take_front(letter == 'x'   ? 2
                                             : letter == 'u' ? 4
                                             : letter == 'U' ? 8
                                                             : 3)
                                 .take_while([&](char c) { return llvm::hexDigitValue(c) < (is_hex ? 16U : 8U); });
    rest = rest.drop_front(digits.size());
    unsigned code = 0;
    std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> encoded{};
    char* end = encoded.data();
    if (digits.getAsInteger(is_hex ? 16 : 8, code) ||
        (is_unicode ? !llvm::ConvertCodePointToUTF8(code, end) : code > 0xFF)) {
        throw InputError(fmt::format("\\{} starts no valid escape here. For a backslash, write two.", letter));
    }
    if (!is_unicode) *end++ = static_cast<char>(code);
    bytes.append(encoded.data(), end);
}

std::string integer_literal_type(StringRef text) {
    if (text.starts_with("'")) return "int";
    const StringRef digits = without_sign(text);
    const StringRef suffix = digits.substr(digits.rtrim("uUlL").size());
    const bool is_unsigned = suffix.contains_insensitive('u');
    const unsigned bits = parse_integer(digits)->getActiveBits();
    // C lets only hexadecimal and octal literals be unsigned without a suffix.
    if (!suffix.contains_insensitive('l') && bits <= (is_unsigned || digits.starts_with("0") ? 32 : 31)) {
        return is_unsigned || bits == 32 ? "unsigned int" : "int";
    }
    const std::string name = suffix.contains_insensitive("ll") ? "long long" : "long";
    return is_unsigned || (bits == 64 && !text.starts_with("-")) ? "unsigned " + name : name;
}

}  // namespace

std::optional<APSInt> parse_integer(std::string_view text) {
    if (text.size() > longest_number) return std::nullopt;
    if (!text.empty() && quoted_length(text, '\'') == text.size()) {
        const std::string bytes = unquote(text);
        return bytes.size() == 1 ? std::optional(APSInt::get(bytes[0])) : std::nullopt;
    }
    APInt magnitude;
    if (without_sign(text).rtrim("uUlL").getAsInteger(0, magnitude)) return std::nullopt;
    const APSInt value(magnitude.zext(magnitude.getBitWidth() + 1), false);
    return text.starts_with('-') ? -value : value;
}

std::optional<APFloat> parse_float(std::string_view text, const Type& type) {
    APFloat value(semantics_of(type));
    APFloat::opStatus status = APFloat::opOK;
    if (const std::optional<APSInt> integer = parse_integer(text)) {
        status = value.convertFromAPInt(*integer, true, APFloat::rmNearestTiesToEven);
        if (integer->isZero() && text.starts_with('-')) value.changeSign();
    } else {
        const std::string name = without_sign(text).lower();
        if (name == "inf" || name == "infinity") return APFloat::getInf(semantics_of(type), text.starts_with('-'));
        if (name == "nan") return APFloat::getQNaN(semantics_of(type), text.starts_with('-'));
        const StringRef digits = StringRef(name).ltrim('.');
        if (digits.empty() || !llvm::isDigit(digits[0]) || text.size() > longest_number) return std::nullopt;
        const StringRef number = StringRef(text).drop_back(name.ends_with('f') || name.ends_with('l') ? 1 : 0);
        // LLVM would take `1e` for 1.
        if (!llvm::isDigit(number.back()) && number.back() != '.') return std::nullopt;
        if (llvm::errorToBool(value.convertFromString(number, APFloat::rmNearestTiesToEven).moveInto(status)))
            return std::nullopt;
    }
    if ((status & APFloat::opOverflow) != 0 || ((status & APFloat::opUnderflow) != 0 && value.isZero())) {
        throw InputError(fmt::format("{} is out of range for {}. Give a number that it can hold, 0 or inf.", text,
                                     type.origin->spelling));
    }
    return value;
}

std::size_t quoted_length(std::string_view text, char quote) {
    if (!text.starts_with(quote)) return 0;
    for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
        if (text[at] == quote) return at + 1;
    }
    return 0;
}

std::string unquote(std::string_view literal) {
    std::string bytes;
    for (StringRef rest = literal.substr(1, literal.size() - 2); !rest.empty();) {
        const char next = rest.front();
        rest = rest.drop_front();
        if (next == '\\') {
            append_escape(rest, bytes);
        } else {
            bytes += next;
        }
    }
    return bytes;
}

std::string literal_type(std::string_view text) {
    if (text == "null" || text == "NULL" || text == "nullptr") return "void *";
    if (text == "out")
        throw InputError(
            "`out` does not say what it points to. Write out=0 for an int, out=0.0 for a double, or give the types "
            "with " +
            setting_name(Setting::varargs) + ".");
    if (text.starts_with("out:")) return "char *";
    if (text.starts_with("out=")) {
        const std::string value = literal_type(text.substr(4, longest_number));
        return value.ends_with('*') ? "char *" : value + " *";
    }
    if (text.starts_with("L\"")) return "const wchar_t *";
    if (parse_integer(text)) return integer_literal_type(text);

    static const TypeOrigin origin{.spelling = "long double"};
    const Type widest{.kind = Kind::floating, .format = FloatFormat::binary128, .origin = &origin};
    const std::optional<APFloat> number = parse_float(text, widest);
    if (!number || !number->isFinite() || text.find_first_of(".eEpP") == text.npos) return "const char *";
    const char suffix = llvm::toLower(text.back());
    return suffix == 'f' ? "float" : suffix == 'l' ? "long double" : "double";
}

const llvm::fltSemantics& semantics_of(const Type& type) {
    switch (type.format) {
    case FloatFormat::binary16: return APFloat::IEEEhalf();
    case FloatFormat::bfloat16: return APFloat::BFloat();
    case FloatFormat::binary32: return APFloat::IEEEsingle();
    case FloatFormat::binary64: return APFloat::IEEEdouble();
    case FloatFormat::x87: return APFloat::x87DoubleExtended();
    default: return APFloat::IEEEquad();
    }
}

void store_bits(Place place, const APInt& bits) {
    for (unsigned bit = 0, at = place.bit_offset; bit < bits.getBitWidth(); ++bit, ++at) {
        const std::byte mask = std::byte{1} << (at % 8);
        place.bytes[at / 8] = bits[bit] ? place.bytes[at / 8] | mask : place.bytes[at / 8] & ~mask;
    }
}

void store_integer(Place place, const Type& type, const APSInt& value) {
    const unsigned width = type.kind == Kind::boolean ? 1 : std::min(width_of(place, type), type.size * 8);
    const APSInt lowest = APSInt::getMinValue(width, type.kind != Kind::signed_integer);
    const APSInt highest = APSInt::getMaxValue(width, type.kind != Kind::signed_integer);
    if (APSInt::compareValues(value, lowest) < 0 || APSInt::compareValues(value, highest) > 0) {
        throw InputError(fmt::format("{} is out of range for {}{}. Give a number from {} to {}.",
                                     llvm::toString(value, 10),
                                     place.bit_width != 0 ? fmt::format("a {}-bit field of ", width) : "",
                                     type.origin->spelling, llvm::toString(lowest, 10), llvm::toString(highest, 10)));
    }
    store_bits(place, value.extOrTrunc(width));
}

APSInt load_integer(Place place, const Type& type) {
    return APSInt(load_bits(place, std::min(width_of(place, type), type.size * 8)), type.kind != Kind::signed_integer);
}

APFloat load_float(Place place, const Type& type) {
    return {semantics_of(type), load_bits(place, APFloat::getSizeInBits(semantics_of(type)))};
}

}  // namespace convoke::calling
