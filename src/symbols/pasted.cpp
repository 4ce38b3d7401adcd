#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "common/input_error.hpp"
#include "symbols/name.hpp"

namespace convoke {
namespace {

using llvm::StringRef;

StringRef unwrap(StringRef text) {
    constexpr auto wide_marks =
        std::to_array<StringRef>({"\u2018", "\u2019", "\u201C", "\u201D", "\u00AB", "\u00BB", "\u00A0", "\uFEFF"});
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        text = text.ltrim(" \t\r\n\"'`([<").rtrim(" \t\r\n\"'`)]>,;:.");
        for (const StringRef mark : wide_marks) {
            text.consume_front(mark);
            text.consume_back(mark);
        }
    }
    return text;
}

/// Microsoft's linker writes `"int __cdecl f(void)" (?f@@YAHXZ)`, and nm `00000000 T _f`.
StringRef find_symbol(StringRef text) {
    const std::size_t bracket = std::min(text.find("(?"), text.find("(__imp_"));
    if (bracket != StringRef::npos) return text.substr(bracket + 1).split(')').first;
    const auto [rest, last] = text.trim().rsplit(' ');
    const bool is_listing =
        rest.size() == 1 || (rest.size() > 2 && rest[rest.size() - 2] == ' ' && llvm::isHexDigit(rest[0]));
    return unwrap(is_listing && !last.empty() && llvm::isAlpha(rest.back()) ? last : text);
}

bool is_symbol_character(char c) { return llvm::isAlnum(c) || !llvm::isASCII(c) || StringRef("_$.@").contains(c); }

}  // namespace

SymbolName unwrap_symbol(std::string_view typed) {
    StringRef text = find_symbol(typed);
    if (text.empty()) throw InputError("it is empty. Give a symbol, such as _f@8");
    if (text.size() > max_symbol_length)
        throw InputError(fmt::format("it is longer than {} characters", max_symbol_length));
    SymbolName symbol{.symbol = text.str()};
    if (text.starts_with("#") || text.starts_with("__imp_aux_") || text.contains("_thunk$") ||
        (text.contains('?') && text.contains("@$$h"))) {
        throw InputError(
            "it is a name of Arm64EC, whose calls differ from those of x86-64 and of Arm 64, and are not modelled");
    }
    // MinGW's linker drops the first underscore when it quotes a name.
    symbol.is_import = text.consume_front("__imp_") || text.consume_front("_imp_");
    // Microsoft's compiler names a constant after its bits.
    if (llvm::is_contained({"__real@", "__xmm@", "__ymm@", "__zmm@"}, text.take_front(text.find('@') + 1))) {
        symbol.kind = SymbolKind::data;
    } else if (!text.starts_with("?")) {
        if (text.empty() || !llvm::all_of(text, is_symbol_character) || llvm::isDigit(text.front())) {
            throw InputError(
                "it is not a symbol. Give the name as the object file has it, such as _f@8, _Z1fi or "
                "?f@@YAHXZ; for a declaration, use 'convoke explain'");
        }
        const auto [name, version] = text.rsplit('@');
        if (!name.rtrim('@').empty() && !llvm::all_of(version, llvm::isDigit)) {
            symbol.version = version.str();
            text = name.rtrim('@');
        }
    }
    symbol.name = text.str();
    return symbol;
}

}  // namespace convoke
