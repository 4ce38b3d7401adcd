#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "model/signature.hpp"
#include "model/target.hpp"

namespace convoke {

/// The ways to ask for a convention. Each is empty where there is none.
struct Keywords {
    Convention convention;
    std::string_view keyword;
    std::string_view attribute{};
    /// The member of .NET's `CallingConvention`.
    std::string_view dotnet{};
    /// The switch of Microsoft's compiler that makes it the default.
    std::string_view default_switch{};
};

inline constexpr auto convention_keywords = std::to_array<Keywords>({
    {Convention::x86_cdecl, "__cdecl", "__attribute__((cdecl))", "Cdecl", "Gd"},
    {Convention::x86_stdcall, "__stdcall", "__attribute__((stdcall))", "StdCall", "Gz"},
    {Convention::x86_fastcall, "__fastcall", "__attribute__((fastcall))", "", "Gr"},
    {Convention::x86_thiscall, "__thiscall", "__attribute__((thiscall))", "ThisCall"},
    {Convention::x86_vectorcall, "__vectorcall", "", "", "Gv"},
    {Convention::x86_regparm1, "", "__attribute__((regparm(1)))"},
    {Convention::x86_regparm2, "", "__attribute__((regparm(2)))"},
    {Convention::x86_regparm3, "", "__attribute__((regparm(3)))"},
    {Convention::x86_pascal, "__pascal"},
    {Convention::x86_register, "__register"},
    {Convention::clrcall, "__clrcall"},
    {Convention::sysv64, "", "__attribute__((sysv_abi))"},
    {Convention::win64, "", "__attribute__((ms_abi))"},
    {Convention::aapcs, "", "__attribute__((pcs(\"aapcs\")))"},
    {Convention::aapcs_vfp, "", "__attribute__((pcs(\"aapcs-vfp\")))"},
});

constexpr Keywords keywords_of(Convention convention) {
    const auto* found = std::ranges::find(convention_keywords, convention, &Keywords::convention);
    return found != convention_keywords.end() ? *found : Keywords{convention, ""};
}

/// The convention that has this word in one column, or else unspecified.
constexpr Convention convention_with(std::string_view Keywords::* column, std::string_view word) {
    const auto* found = std::ranges::find(convention_keywords, word, column);
    return word.empty() || found == convention_keywords.end() ? Convention::unspecified : found->convention;
}

/// As Convoke reads it on any target.
constexpr std::string_view written_keyword(Convention convention) {
    const Keywords row = keywords_of(convention);
    return row.keyword.empty() ? row.attribute : row.keyword;
}

/// As the target's own compilers read it. Empty when nothing in their C asks for it.
constexpr std::string_view keyword_of(Convention convention, const Target& target) {
    if (convention == Convention::x86_pascal || convention == Convention::x86_register) return {};
    if (target.system == System::windows)
        return written_keyword(convention == Convention::win64 ? Convention::x86_cdecl : convention);
    const Keywords row = keywords_of(convention);
    return row.attribute.empty() ? row.keyword : row.attribute;
}

}  // namespace convoke
