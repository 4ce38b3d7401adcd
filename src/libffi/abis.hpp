#pragma once

// What libffi's ABI numbers mean on this target, and where a cif records that a call is variadic.

#include <ffi.h>

#include <optional>

#include "model/registers.hpp"
#include "model/signature.hpp"
#include "runtime/host.hpp"

namespace convoke::libffi {

constexpr bool runs_on(Architecture architecture) { return host_target.architecture == architecture; }

struct Abi {
    Convention convention = Convention::unspecified;
    /// The register of the static chain, in which Go closures travel.
    std::optional<std::uint8_t> chain{};
    /// Of the widest vector register that any of its signatures uses.
    std::uint8_t vector_width = 0;
    /// In bytes. libffi refuses longer vectors.
    std::uint32_t longest_vector = 0;
};

constexpr Abi describe(ffi_abi abi) {
    using enum Convention;
    switch (abi) {
#if defined(__x86_64__)
    case FFI_UNIX64: return {sysv64, x86::r10, 16, 16};
    case FFI_WIN64:
    case FFI_GNUW64: return {win64, x86::r10, 16};
#elif defined(__i386__)
    case FFI_SYSV: return {x86_cdecl, x86::cx};
    case FFI_THISCALL: return {x86_thiscall, x86::ax};
    case FFI_FASTCALL: return {x86_fastcall, x86::ax};
    case FFI_STDCALL: return {x86_stdcall, x86::cx};
    case FFI_PASCAL: return {x86_pascal, x86::cx};
    case FFI_REGISTER: return {x86_register};
    // GCC's `ms_abi`: cdecl, but the caller pops the address of a result.
    case FFI_MS_CDECL: return {win64, x86::cx};
#elif defined(__aarch64__)
    case FFI_SYSV:
    case FFI_WIN64: return {aapcs64, 18, 16, limits::bytes};
#elif defined(__arm__)
    case FFI_SYSV: return {aapcs, 12};
    case FFI_VFP: return {aapcs_vfp, 12, 8};
#else
    case FFI_SYSV:
    case FFI_UNUSED_1:
    case FFI_UNUSED_2:
    case FFI_UNUSED_3: return {lp64d, 7, 8};
#endif
    default: return {};
    }
}

/// Whether a small struct's members decide its place. Elsewhere libffi never reads them, and programs may list none.
constexpr bool needs_members(const Abi& abi) {
    return !runs_on(Architecture::x86_32) && abi.convention != Convention::win64 && abi.convention != Convention::aapcs;
}

constexpr bool is_in_range(ffi_abi abi) { return abi > FFI_FIRST_ABI && abi < FFI_LAST_ABI; }

/// Only x86-32 has a gap in its numbers.
constexpr bool is_known(ffi_abi abi) {
    return is_in_range(abi) && (!runs_on(Architecture::x86_32) || static_cast<int>(abi) != 2);
}

/// `note_variadics` takes the count of named parameters, or nothing for a fixed function. `named_count_of`
/// gives it back if it bears on placement in a way that the cif's ABI does not say.
#if defined(__aarch64__)
// The cif has no field for it, but `bytes` is otherwise even. Windows places all the arguments alike.
inline void note_variadics(ffi_cif& cif, std::optional<unsigned> named_count) {
    cif.bytes = named_count && cif.abi == FFI_WIN64 ? 1 : 0;
}
inline std::optional<unsigned> named_count_of(const ffi_cif& cif) {
    return cif.bytes % 2 != 0 ? std::optional(0U) : std::nullopt;
}
#elif defined(__riscv)
inline void note_variadics(ffi_cif& cif, std::optional<unsigned> named_count) {
    cif.riscv_nfixedargs = named_count.value_or(cif.nargs);
}
inline std::optional<unsigned> named_count_of(const ffi_cif& cif) {
    return cif.riscv_nfixedargs < cif.nargs ? std::optional(cif.riscv_nfixedargs) : std::nullopt;
}
#else
inline void note_variadics([[maybe_unused]] ffi_cif& cif, [[maybe_unused]] std::optional<unsigned> named_count) {
#ifdef __arm__
    if (named_count) cif.abi = FFI_SYSV;
#endif
}
inline std::optional<unsigned> named_count_of(const ffi_cif& /*cif*/) { return std::nullopt; }
#endif

/// The cif's `bytes`, which keep what Arm 64 has noted there.
inline unsigned bytes_for(const ffi_cif& cif, unsigned stack_bytes) {
    return stack_bytes + (runs_on(Architecture::arm64) && named_count_of(cif) ? 1 : 0);
}

}  // namespace convoke::libffi
