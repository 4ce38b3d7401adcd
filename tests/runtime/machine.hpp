#pragma once

// What each target has, from its ABI's document.

#include <convoke/convoke.h>

#include <algorithm>
#include <cstdint>

#ifdef __arm__
#include <sys/auxv.h>
#endif

// KEPT_INTEGERS and KEPT_VECTORS list the registers that C preserves, but for frame pointers.
// TEMPORARIES are registers that it neither preserves nor passes values in.
// clang-format off
#if defined(_WIN64)
#define CONVENTIONS CONVOKE_WIN64, CONVOKE_SYSV64, CONVOKE_VECTORCALL
#define TEMPORARIES "r10,r11"
#define KEPT_INTEGERS(X) X(rbx) X(rsi) X(rdi) X(r12) X(r13) X(r14) X(r15)
#define KEPT_VECTORS(X) X(xmm6) X(xmm7) X(xmm8) X(xmm9) X(xmm10) X(xmm11) X(xmm12) X(xmm13) X(xmm14) X(xmm15)
#define VECTOR_CONSTRAINT "+x"
#elif defined(__x86_64__)
#define CONVENTIONS CONVOKE_SYSV64, CONVOKE_WIN64, CONVOKE_VECTORCALL
#define TEMPORARIES "r10,r11"
#define KEPT_INTEGERS(X) X(rbx) X(r12) X(r13) X(r14) X(r15)
#elif defined(__i386__)
#define CONVENTIONS CONVOKE_CDECL, CONVOKE_STDCALL, CONVOKE_FASTCALL, CONVOKE_THISCALL, CONVOKE_VECTORCALL, \
                    CONVOKE_REGPARM1, CONVOKE_REGPARM2, CONVOKE_REGPARM3, CONVOKE_PASCAL, CONVOKE_REGISTER
#define TEMPORARIES "ecx"
#define KEPT_INTEGERS(X) X(ebx) X(esi) X(edi)
#elif defined(__aarch64__)
#define CONVENTIONS CONVOKE_AAPCS64
#define TEMPORARIES "x9,x10,x11,x12,x13,x14,x15,x16,x17"
#define KEPT_INTEGERS(X) X(x19) X(x20) X(x21) X(x22) X(x23) X(x24) X(x25) X(x26) X(x27) X(x28)
#define KEPT_VECTORS(X) X(d8) X(d9) X(d10) X(d11) X(d12) X(d13) X(d14) X(d15)
#define VECTOR_CONSTRAINT "+w"
#elif defined(__arm__)
#define TEMPORARIES "r12"
#define KEPT_INTEGERS(X) X(r4) X(r5) X(r6) X(r8) X(r9) X(r10)
#ifdef __ARM_PCS_VFP
#define CONVENTIONS CONVOKE_AAPCS_VFP, CONVOKE_AAPCS
#define KEPT_VECTORS(X) X(d8) X(d9) X(d10) X(d11) X(d12) X(d13) X(d14) X(d15)
#define VECTOR_CONSTRAINT "+w"
#else
#define CONVENTIONS CONVOKE_AAPCS
#endif
#elif defined(__riscv)
#define CONVENTIONS CONVOKE_LP64D
#define TEMPORARIES "t0,t1,t2,t3,t4,t5,t6"
#define KEPT_INTEGERS(X) X(s1) X(s2) X(s3) X(s4) X(s5) X(s6) X(s7) X(s8) X(s9) X(s10) X(s11)
#define KEPT_VECTORS(X) X(fs0) X(fs1) X(fs2) X(fs3) X(fs4) X(fs5) X(fs6) X(fs7) X(fs8) X(fs9) X(fs10) X(fs11)
#define VECTOR_CONSTRAINT "+f"
#endif
// clang-format on

#ifndef KEPT_VECTORS
#define KEPT_VECTORS(X)
#endif

namespace convoke::testing {

inline constexpr convoke_convention conventions[] = {CONVENTIONS};

inline bool has_convention(convoke_convention convention) {
#ifdef __arm__
    // A soft-float build has it too, if the processor does.
    if (convention == CONVOKE_AAPCS_VFP) return (getauxval(AT_HWCAP) & HWCAP_ARM_VFP) != 0;
#endif
    return std::ranges::count(conventions, convention) != 0;
}

#define NAME(reg) #reg,
inline constexpr const char* kept_integers[] = {KEPT_INTEGERS(NAME)};
inline constexpr const char* kept_registers[] = {KEPT_INTEGERS(NAME) KEPT_VECTORS(NAME)};
#undef NAME

/// Fills every preserved register, and runs `body`, which must throw a `long`. Returns how many of them the
/// handler finds changed, or -1 if nothing was thrown.
template <typename Body>
[[gnu::no_sanitize("address", "thread", "undefined")]] int registers_lost_in_catching(const Body& body) {
    // Volatile, so that the compiler has no use of its own for those registers.
    volatile int next = 1000;
    volatile int lost = 0;
#define FILL(type, constraint, reg)                  \
    next = next + 1;                                 \
    register type kept_##reg asm(#reg) = type(next); \
    asm volatile("" : constraint(kept_##reg));
#define CHECK(type, constraint, reg)           \
    asm volatile("" : constraint(kept_##reg)); \
    next = next + 1;                           \
    if (kept_##reg != type(next)) lost = lost + 1;
#define FILL_INTEGER(reg) FILL(std::intptr_t, "+r", reg)
#define FILL_VECTOR(reg) FILL(double, VECTOR_CONSTRAINT, reg)
#define CHECK_INTEGER(reg) CHECK(std::intptr_t, "+r", reg)
#define CHECK_VECTOR(reg) CHECK(double, VECTOR_CONSTRAINT, reg)
    KEPT_INTEGERS(FILL_INTEGER)
    KEPT_VECTORS(FILL_VECTOR)
    try {
        body();
    } catch (long) {
        next = 1000;
        KEPT_INTEGERS(CHECK_INTEGER)
        KEPT_VECTORS(CHECK_VECTOR)
        return lost;
    }
    return -1;
#undef FILL
#undef CHECK
}

}  // namespace convoke::testing
