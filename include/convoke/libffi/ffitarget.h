/* The part of libffi's interface that depends on the processor. Include <ffi.h>. */
#ifndef LIBFFI_TARGET_H
#define LIBFFI_TARGET_H

/* NOLINTBEGIN(modernize-*): this is C. */

typedef unsigned long ffi_arg;
typedef signed long ffi_sarg;

#if defined(__x86_64__) && !defined(__ILP32__)

#ifndef X86_64
#define X86_64
#endif
#define X86_ANY
typedef enum ffi_abi {
    FFI_FIRST_ABI = 1,
    FFI_UNIX64 = 2,
    FFI_WIN64 = 3,
    FFI_GNUW64 = 4,
    FFI_LAST_ABI = 5,
    FFI_EFI64 = FFI_WIN64,
    FFI_DEFAULT_ABI = FFI_UNIX64
} ffi_abi;
#define FFI_TRAMPOLINE_SIZE 32
#define FFI_TARGET_HAS_VECTOR_TYPE

#elif defined(__i386__)

#ifndef X86
#define X86
#endif
#define X86_ANY
typedef enum ffi_abi {
    FFI_FIRST_ABI = 0,
    FFI_SYSV = 1,
    FFI_THISCALL = 3,
    FFI_FASTCALL = 4,
    FFI_STDCALL = 5,
    FFI_PASCAL = 6,
    FFI_REGISTER = 7,
    FFI_MS_CDECL = 8,
    FFI_LAST_ABI = 9,
    FFI_DEFAULT_ABI = FFI_SYSV
} ffi_abi;
#define FFI_TRAMPOLINE_SIZE 16
#define FFI_NATIVE_RAW_API 1

#elif defined(__aarch64__) && !defined(__ILP32__)

#ifndef AARCH64
#define AARCH64
#endif
typedef enum ffi_abi {
    FFI_FIRST_ABI = 0,
    FFI_SYSV = 1,
    FFI_WIN64 = 2,
    FFI_LAST_ABI = 3,
    FFI_DEFAULT_ABI = FFI_SYSV
} ffi_abi;
#define FFI_TRAMPOLINE_SIZE 24
#define FFI_TARGET_SPECIFIC_VARIADIC
#define FFI_TARGET_HAS_VECTOR_TYPE

#elif defined(__arm__)

#ifndef ARM
#define ARM
#endif
typedef enum ffi_abi {
    FFI_FIRST_ABI = 0,
    FFI_SYSV = 1,
    FFI_VFP = 2,
    FFI_LAST_ABI = 3,
#ifdef __ARM_PCS_VFP
    FFI_DEFAULT_ABI = FFI_VFP
#else
    FFI_DEFAULT_ABI = FFI_SYSV
#endif
} ffi_abi;
#define FFI_TRAMPOLINE_SIZE 12
#define FFI_TARGET_SPECIFIC_VARIADIC
#define FFI_EXTRA_CIF_FIELDS                \
    int vfp_used;                           \
    unsigned short vfp_reg_free, vfp_nargs; \
    signed char vfp_args[16]

#elif defined(__riscv) && __riscv_xlen == 64

#ifndef RISCV
#define RISCV
#endif
typedef enum ffi_abi {
    FFI_FIRST_ABI = 0,
    FFI_SYSV = 1,
    FFI_UNUSED_1 = 2,
    FFI_UNUSED_2 = 3,
    FFI_UNUSED_3 = 4,
    FFI_LAST_ABI = 5,
    FFI_DEFAULT_ABI = FFI_SYSV
} ffi_abi;
#define FFI_TRAMPOLINE_SIZE 24
#define FFI_TARGET_SPECIFIC_VARIADIC
#define FFI_EXTRA_CIF_FIELDS unsigned riscv_nfixedargs, riscv_unused

#else
#error "Convoke's libffi is for x86-64, x86-32, Arm 64, Arm 32 and RISC-V 64."
#endif

#define FFI_SIZEOF_ARG __SIZEOF_LONG__
#define FFI_SIZEOF_JAVA_RAW FFI_SIZEOF_ARG

/* Features that programs test for. */
#define FFI_CLOSURES 1
#define FFI_GO_CLOSURES 1
#define FFI_TARGET_HAS_COMPLEX_TYPE
#ifndef FFI_NATIVE_RAW_API
#define FFI_NATIVE_RAW_API 0
#endif
#if FFI_SIZEOF_ARG == 8
#define FFI_TARGET_HAS_INT128
#endif

/* NOLINTEND(modernize-*) */

#endif
