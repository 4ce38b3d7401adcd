#include <algorithm>
#include <charconv>

#include "lower/conventions.hpp"
#include "symbols/name.hpp"

namespace convoke {
namespace {

using enum Convention;

bool is_upper_case(std::string_view name) {
    const auto has = [&](char first, char last) {
        return std::ranges::any_of(name, [&](char c) { return c >= first && c <= last; });
    };
    return has('A', 'Z') && !has('a', 'z');
}

bool take_prefix(std::string_view& text, char prefix) {
    if (text.size() < 2 || text.front() != prefix) return false;
    text.remove_prefix(1);
    return true;
}

/// Takes `@N` off the end.
std::optional<std::uint32_t> take_bytes(std::string_view& symbol) {
    const std::size_t at = symbol.rfind('@');
    if (at == std::string_view::npos) return std::nullopt;
    std::uint32_t bytes = 0;
    const auto [end, error] = std::from_chars(symbol.begin() + at + 1, symbol.end(), bytes);
    if (error != std::errc{} || end != symbol.end()) return std::nullopt;
    symbol.remove_suffix(symbol.size() - at);
    return bytes;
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
        const auto conventions = conventions_of(target.with(Compiler::clang));
        if (std::ranges::find(conventions, x86_vectorcall) == conventions.end()) return std::nullopt;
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
    return is_upper_case(name) ? named(name, x86_pascal) : named(name, unspecified, {}, true);
}

}  // namespace

std::optional<SymbolName> undecorate(std::string_view symbol, const Target& target) {
    const std::optional<std::uint32_t> bytes = take_bytes(symbol);
    auto result = bytes ? read_counted(symbol, *bytes, target) : read_plain(symbol, target);
    if (!result || result->name.empty() || result->name.find('@') != std::string_view::npos) return std::nullopt;
    return result;
}

}  // namespace convoke
