#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "lower/conventions.hpp"
#include "symbols/name.hpp"

namespace convoke {
namespace {

using enum Convention;

bool take_prefix(std::string_view& text, char prefix) {
    if (text.size() < 2 || text.front() != prefix) return false;
    text.remove_prefix(1);
    return true;
}

SymbolName named(std::string_view name, Convention convention = unspecified, std::optional<std::uint32_t> bytes = {},
                 bool is_export_name = false) {
    return {
        .name = std::string(name), .is_export_name = is_export_name, .convention = convention, .argument_bytes = bytes};
}

std::optional<SymbolName> read_counted(std::string_view name, std::uint32_t bytes, const Target& target) {
    if (bytes % target.pointer_size() != 0) return std::nullopt;
    if (name.ends_with('@')) {
        name.remove_suffix(1);
        if (!llvm::is_contained(conventions_of(target.with(Compiler::clang)), x86_vectorcall)) return std::nullopt;
        return named(name, x86_vectorcall, bytes);
    }
    if (!target.is_win32()) return std::nullopt;
    if (take_prefix(name, '@')) return named(name, x86_fastcall, bytes);
    const bool has_underscore = take_prefix(name, '_');
    return named(name, x86_stdcall, bytes, !has_underscore);
}

std::optional<SymbolName> read_plain(std::string_view name, const Target& target) {
    if (!target.is_win32() && target.system != System::apple) return named(name);
    if (take_prefix(name, '_')) return named(name, target.is_win32() ? x86_cdecl : unspecified);
    if (!target.is_win32()) return std::nullopt;
    const bool is_upper_case = llvm::any_of(name, llvm::isUpper) && llvm::none_of(name, llvm::isLower);
    return is_upper_case ? named(name, x86_pascal) : named(name, unspecified, {}, true);
}

}  // namespace

std::optional<SymbolName> undecorate(std::string_view symbol, const Target& target) {
    const auto [name, count] = llvm::StringRef(symbol).rsplit('@');
    std::uint32_t bytes = 0;
    auto result = llvm::to_integer(count, bytes, 10) ? read_counted(name, bytes, target) : read_plain(symbol, target);
    if (!result || result->name.empty() || result->name.find('@') != std::string_view::npos) return std::nullopt;
    return result;
}

}  // namespace convoke
