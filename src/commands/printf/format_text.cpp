#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "commands/printf/format_string.hpp"
#include "common/input_error.hpp"

namespace convoke {
namespace {

using llvm::StringRef;

bool take_quote(StringRef& text) {
    return text.consume_front("\"") || text.consume_front("\u201C") || text.consume_front("\u201D");
}

void skip_blanks(StringRef& text) {
    do {
        text = text.ltrim();
    } while (text.consume_front("\u00A0") || text.consume_front("\uFEFF"));
}

/// Appends one literal's contents, if `text` starts with a whole literal.
bool take_literal(StringRef& text, FormatText& format) {
    StringRef rest = text;
    const bool is_wide = rest.consume_front("L");
    if (!is_wide) rest.consume_front("u8");
    const bool is_straight = rest.starts_with("\"");
    if (!take_quote(rest)) return false;
    std::string contents;
    while (!(is_straight ? rest.consume_front("\"") : take_quote(rest))) {
        if (rest.empty()) return false;
        const std::size_t length = rest.front() == '\\' ? 2 : 1;
        contents += rest.take_front(length);
        rest = rest.substr(length);
    }
    format.text += contents;
    format.is_wide = format.is_wide || is_wide;
    text = rest;
    return true;
}

/// What a macro of <inttypes.h> stands for.
std::string expand_macro(StringRef macro, const Dialect& dialect) {
    const bool is_scan = macro.starts_with("SCN");
    const StringRef letter = macro.substr(3, 1);
    StringRef width = macro.substr(4);
    width.consume_front("LEAST");
    const bool is_lp64 =
        dialect.is_64_bit && (dialect.library == CLibrary::glibc || dialect.library == CLibrary::apple);
    const char* longest = is_lp64 && dialect.library == CLibrary::glibc ? "l" : "ll";
    const char* length = nullptr;
    if (width == "8") length = is_scan ? "hh" : "";
    if (width == "16") length = is_scan ? "h" : "";
    if (width == "32") length = dialect.library == CLibrary::newlib ? "l" : "";
    if (width == "64") length = longest;
    if (width == "MAX") length = dialect.library == CLibrary::apple ? "j" : longest;
    if (width == "PTR") length = is_lp64 ? "l" : dialect.is_64_bit ? "ll" : "";
    if (length == nullptr || !StringRef("diouxX").contains(letter)) {
        throw InputError(
            fmt::format("cannot expand the macro {}. Write the conversion that it stands for.", macro.str()));
    }
    return length + letter.str();
}

std::optional<FormatText> read_literals(StringRef text, const Dialect& dialect) {
    FormatText format;
    skip_blanks(text);
    if (!take_literal(text, format)) return std::nullopt;
    for (skip_blanks(text); !text.empty() && text != ","; skip_blanks(text)) {
        if (take_literal(text, format)) continue;
        if (!text.starts_with("PRI") && !text.starts_with("SCN")) return std::nullopt;
        const StringRef macro = text.take_while(llvm::isAlnum);
        format.text += expand_macro(macro, dialect);
        text = text.drop_front(macro.size());
    }
    return format;
}

/// Writes control characters as escapes, and a percent sign as itself.
std::string normalise(StringRef text) {
    std::string result;
    while (!text.empty()) {
        const bool is_hex_percent = text.starts_with("\\x25") && (text.size() == 4 || !llvm::isHexDigit(text[4]));
        if (is_hex_percent || text.starts_with("\\045")) {
            result += '%';
            text = text.drop_front(4);
            continue;
        }
        const std::size_t length = text.starts_with("\\\\") ? 2 : 1;
        const std::size_t control = StringRef("\n\r\t").find(text.front());
        result += control == StringRef::npos ? text.take_front(length).str() : std::string{'\\', "nrt"[control]};
        text = text.drop_front(length);
    }
    return result;
}

}  // namespace

FormatText read_format_text(std::string_view typed, const Dialect& dialect) {
    FormatText format = read_literals(typed, dialect).value_or(FormatText{std::string(typed)});
    format.text = normalise(format.text);
    return format;
}

}  // namespace convoke
