#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "model/type.hpp"

namespace convoke {

// Compilers for Windows define `cdecl` and `pascal` as macros, so each name has a prefix.
enum class Convention : std::uint8_t {
    unspecified,
    x86_cdecl,
    x86_stdcall,
    x86_fastcall,
    x86_thiscall,
    x86_vectorcall,
    x86_regparm1,
    x86_regparm2,
    x86_regparm3,
    x86_pascal,
    x86_register,
    clrcall,
    sysv64,
    win64,
    aapcs,
    aapcs_vfp,
    aapcs64,
    lp64d,
    /// Custom: the Signature names the registers. The caller pops, or else the callee.
    usercall,
    userpurge,
};

inline constexpr auto convention_names = std::to_array<std::string_view>(
    {"default",  "cdecl",     "stdcall", "fastcall", "thiscall", "vectorcall", "regparm1",
     "regparm2", "regparm3",  "pascal",  "register", "clrcall",  "sysv64",     "win64",
     "aapcs",    "aapcs-vfp", "aapcs64", "lp64d",    "usercall", "userpurge"});

constexpr std::string_view name_of(Convention convention) {
    return convention_names[static_cast<std::size_t>(convention)];
}

/// Static methods are plain functions. The other three have `this` as their first parameter.
enum class FunctionKind : std::uint8_t { plain, method, constructor, destructor };

struct CustomPlaces;

/// One call's types, as the source declares them. It owns nothing that it points to.
struct Signature {
    const Type* result = nullptr;
    /// `this`, then the named parameters, then this call's variadic arguments, already promoted.
    std::span<const Type* const> params{};
    /// How many of `params` come before the `...`; all of them when there is none.
    std::uint32_t named_count = 0;
    bool is_variadic = false;
    FunctionKind kind = FunctionKind::plain;
    /// The keyword as written, also where the target ignores it. The Plan says what applies.
    Convention convention = Convention::unspecified;
    /// GCC's `regparm(N)`, which may stand beside `cdecl` or `stdcall`.
    std::uint8_t regparm = 0;
    /// What /Gz, /Gr or /Gv gives a function without a keyword. Unspecified for `main`.
    Convention default_convention = Convention::unspecified;
    /// For `usercall` and `userpurge`.
    const CustomPlaces* custom = nullptr;
    /// False for a call through C's `int f();`, whose `params` are the promoted arguments.
    bool has_prototype = true;
};

}  // namespace convoke
