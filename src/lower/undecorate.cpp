#include "lower/undecorate.hpp"

#include <algorithm>
#include <charconv>

#include "lower/conventions.hpp"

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

std::optional<Undecorated> read_counted(std::string_view name, std::uint32_t bytes, const Target& target) {
    if (bytes % target.pointer_size() != 0) return std::nullopt;
    if (name.ends_with('@')) {
        name.remove_suffix(1);
        const auto conventions = conventions_of(target.with(Compiler::clang));
        if (std::ranges::find(conventions, x86_vectorcall) == conventions.end()) return std::nullopt;
        return Undecorated{name, x86_vectorcall, bytes};
    }
    if (!target.is_win32()) return std::nullopt;
    if (take_prefix(name, '@')) return Undecorated{name, x86_fastcall, bytes};
    const bool has_underscore = take_prefix(name, '_');
    return Undecorated{name, x86_stdcall, bytes, !has_underscore};
}

std::optional<Undecorated> read_plain(std::string_view name, const Target& target) {
    if (!target.is_win32() && target.system != System::apple) return Undecorated{name};
    if (take_prefix(name, '_')) return Undecorated{name, target.is_win32() ? x86_cdecl : unspecified};
    if (!target.is_win32()) return std::nullopt;
    return is_upper_case(name) ? Undecorated{name, x86_pascal} : Undecorated{.name = name, .is_export_name = true};
}

}  // namespace

std::optional<Undecorated> undecorate(std::string_view symbol, const Target& target) {
    const std::optional<std::uint32_t> bytes = take_bytes(symbol);
    const auto result = bytes ? read_counted(symbol, *bytes, target) : read_plain(symbol, target);
    if (!result || result->name.empty() || result->name.find('@') != std::string_view::npos) return std::nullopt;
    return result;
}

std::string_view keyword_of(Convention convention, const Target& target) {
    const bool is_windows = target.system == System::windows;
    switch (convention) {
    case x86_cdecl: return is_windows ? "__cdecl" : "__attribute__((cdecl))";
    case x86_stdcall: return is_windows ? "__stdcall" : "__attribute__((stdcall))";
    case x86_fastcall: return is_windows ? "__fastcall" : "__attribute__((fastcall))";
    case x86_thiscall: return is_windows ? "__thiscall" : "__attribute__((thiscall))";
    case x86_vectorcall: return "__vectorcall";
    case x86_regparm1: return "__attribute__((regparm(1)))";
    case x86_regparm2: return "__attribute__((regparm(2)))";
    case x86_regparm3: return "__attribute__((regparm(3)))";
    case clrcall: return "__clrcall";
    case sysv64: return "__attribute__((sysv_abi))";
    case win64: return is_windows ? "__cdecl" : "__attribute__((ms_abi))";
    case aapcs: return "__attribute__((pcs(\"aapcs\")))";
    case aapcs_vfp: return "__attribute__((pcs(\"aapcs-vfp\")))";
    default: return {};
    }
}

std::string_view dotnet_name_of(Convention convention) {
    switch (convention) {
    case x86_cdecl: return "Cdecl";
    case x86_stdcall: return "StdCall";
    case x86_thiscall: return "ThisCall";
    default: return {};
    }
}

}  // namespace convoke
