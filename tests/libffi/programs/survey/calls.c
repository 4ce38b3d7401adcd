#include <stdarg.h>
#include <sys/mman.h>

#include "survey.h"

static ffi_sarg call(ffi_cif* cif, void (*function)(void), void** args) {
    ffi_sarg result = 0x55555555;
    ffi_call(cif, function, &result, args);
    return result;
}

#define NARROW(name, type) \
    static type name(void) { return (type)0x9abcdef0; }
NARROW(as_sint8, signed char)
NARROW(as_uint8, unsigned char)
NARROW(as_sint16, short)
NARROW(as_uint16, unsigned short)
NARROW(as_sint32, int)
NARROW(as_uint32, unsigned)

static void show_widening(void) {
    ffi_type* types[] = {&ffi_type_sint8,  &ffi_type_uint8,  &ffi_type_sint16,
                         &ffi_type_uint16, &ffi_type_sint32, &ffi_type_uint32};
    void (*functions[])(void) = {FFI_FN(as_sint8),  FFI_FN(as_uint8),  FFI_FN(as_sint16),
                                 FFI_FN(as_uint16), FFI_FN(as_sint32), FFI_FN(as_uint32)};
    for (int i = 0; i < 6; ++i) {
        ffi_cif cif;
        ffi_prep_cif(&cif, FFI_DEFAULT_ABI, 0, types[i], NULL);
        SHOW_COLD_AND_HOT(call(&cif, functions[i], NULL));
    }
}

static int none_named(int first, double a, double b, long long c) { return first + (int)a + (int)b + (int)c; }

static int two_named(int first, double a, ...) {
    va_list rest;
    va_start(rest, a);
    const double b = va_arg(rest, double);
    return none_named(first, a, b, va_arg(rest, long long));
}

static int one_named(int first, ...) {
    va_list rest;
    va_start(rest, first);
    const double a = va_arg(rest, double), b = va_arg(rest, double);
    return none_named(first, a, b, va_arg(rest, long long));
}

#ifdef AARCH64
/* Where Windows has a variadic function's doubles. */
static int on_windows(int first, long a, long b, long c) { return first + (int)(a >> 48) + (int)(b >> 48) + (int)c; }
#endif

/* One list of types makes several signatures. */
static void show_variadics(void) {
    ffi_type* params[] = {&ffi_type_sint, &ffi_type_double, &ffi_type_double, &ffi_type_sint64};
    void* args[] = {&(int){1}, &(double){20}, &(double){300}, &(long long){4000}};
    ffi_cif fixed, one, two;
    ffi_prep_cif(&fixed, FFI_DEFAULT_ABI, 4, &ffi_type_sint, params);
    ffi_prep_cif_var(&one, FFI_DEFAULT_ABI, 1, 4, &ffi_type_sint, params);
    ffi_prep_cif_var(&two, FFI_DEFAULT_ABI, 2, 4, &ffi_type_sint, params);
    SHOW_COLD_AND_HOT(call(&fixed, FFI_FN(none_named), args));
    SHOW_COLD_AND_HOT(call(&one, FFI_FN(one_named), args));
    SHOW_COLD_AND_HOT(call(&two, FFI_FN(two_named), args));
#ifdef AARCH64
    ffi_prep_cif(&fixed, FFI_WIN64, 4, &ffi_type_sint, params);
    ffi_prep_cif_var(&two, FFI_WIN64, 2, 4, &ffi_type_sint, params);
    SHOW_COLD_AND_HOT(call(&fixed, FFI_FN(none_named), args));
    SHOW_COLD_AND_HOT(call(&two, FFI_FN(on_windows), args));
#endif
}

/* Five doubles, listed as ctypes lists an array; and a struct that is aligned as a vector is. */
struct array {
    double values[5];
};
struct aligned {
    float __attribute__((vector_size(16))) lanes;
    int tag;
};
static int with_array(int a, struct array b, int c) { return a + (int)b.values[4] + c; }
static int with_aligned(int a, struct aligned b, int c) { return a + b.tag + c; }

static void show_preset_layouts(void) {
    ffi_type* pointer[] = {&ffi_type_pointer, NULL};
    ffi_type array = {sizeof(struct array), _Alignof(struct array), FFI_TYPE_STRUCT, pointer};
    ffi_type* params[] = {&ffi_type_sint, &array, &ffi_type_sint};
    ffi_cif cif;
    ffi_prep_cif(&cif, FFI_DEFAULT_ABI, 3, &ffi_type_sint, params);
    SHOW_COLD_AND_HOT(call(&cif, FFI_FN(with_array), (void*[]){&(int){1}, &(struct array){{[4] = 20}}, &(int){300}}));
    ffi_type aligned = {sizeof(struct aligned), _Alignof(struct aligned), FFI_TYPE_STRUCT, pointer};
    params[1] = &aligned;
    ffi_prep_cif(&cif, FFI_DEFAULT_ABI, 3, &ffi_type_sint, params);
    SHOW_COLD_AND_HOT(
        call(&cif, FFI_FN(with_aligned), (void*[]){&(int){1}, &(struct aligned){.tag = 20}, &(int){300}}));
}

struct triple {
    long a, b, c;
};

static void on_triple(ffi_cif* cif, void* result, void** args, void* user) {
    (void)cif;
    const long sum = *(int*)args[0] + *(short*)args[1] + (long)*(double*)args[2] + *(int*)args[3];
    *(struct triple*)result = (struct triple){0, 0, sum + (user != NULL ? 50000 : 0)};
}

static long call_for_triple(ffi_cif* cif, void (*function)(void), void* chain) {
    struct triple result = {0};
    void* args[] = {&(int){1}, &(short){20}, &(double){300}, &(int){4000}};
    chain != NULL ? ffi_call_go(cif, function, &result, args, chain) : ffi_call(cif, function, &result, args);
    return result.c;
}

/* A call to compiled code, and calls from it to each kind of closure. */
#define SHOW_ABI(abi, keyword)                                                                                \
    static keyword struct triple callee_##abi(int a, short b, double c, int d) {                              \
        return (struct triple){0, 0, a + b + (long)c + d};                                                    \
    }                                                                                                         \
    static void show_##abi(void) {                                                                            \
        typedef __typeof__(callee_##abi) function;                                                            \
        struct closures made;                                                                                 \
        make_closures(&made, abi);                                                                            \
        SHOW_COLD_AND_HOT(call_for_triple(&made.cif, FFI_FN(callee_##abi), NULL));                            \
        SHOW_COLD_AND_HOT(((function*)made.code)(1, 20, 300, 4000).c);                                        \
        SHOW_COLD_AND_HOT(((function*)made.own)(1, 20, 300, 4000).c);                                         \
        SHOW_COLD_AND_HOT(call_for_triple(&made.cif, FFI_FN(made.go.tramp), &made.go));                       \
        /* libffi's Go closures for fastcall and thiscall pop nothing. */                                     \
        if ((abi) == FFI_DEFAULT_ABI)                                                                         \
            SHOW(__builtin_call_with_static_chain(((function*)made.go.tramp)(1, 20, 300, 4000), &made.go).c); \
        ffi_closure_free(made.allocated);                                                                     \
    }

struct closures {
    ffi_type triple;
    ffi_cif cif;
    ffi_closure *allocated, *own;
    void* code;
    ffi_go_closure go;
};

static void make_closures(struct closures* made, ffi_abi abi) {
    static ffi_type* members[] = {&ffi_type_slong, &ffi_type_slong, &ffi_type_slong, NULL};
    static ffi_type* params[] = {&ffi_type_sint, &ffi_type_sshort, &ffi_type_double, &ffi_type_sint};
    made->triple = (ffi_type){0, 0, FFI_TYPE_STRUCT, members};
    SHOW(ffi_prep_cif(&made->cif, abi, 4, &made->triple, params));
    made->allocated = ffi_closure_alloc(sizeof(ffi_closure), &made->code);
    SHOW(ffi_prep_closure_loc(made->allocated, &made->cif, on_triple, NULL, made->code));
    made->own = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    SHOW(ffi_prep_closure(made->own, &made->cif, on_triple, made));
    SHOW(ffi_prep_go_closure(&made->go, &made->cif, on_triple));
}

#if defined(X86_64)
#define EACH_ABI(each) each(FFI_UNIX64, ) each(FFI_GNUW64, __attribute__((ms_abi)))
#elif defined(X86)
#define EACH_ABI(each)                                                                                         \
    each(FFI_SYSV, ) each(FFI_STDCALL, __attribute__((stdcall))) each(FFI_FASTCALL, __attribute__((fastcall))) \
        each(FFI_THISCALL, __attribute__((thiscall))) each(FFI_MS_CDECL, __attribute__((ms_abi)))
#elif defined(__ARM_PCS_VFP)
#define EACH_ABI(each) each(FFI_VFP, ) each(FFI_SYSV, __attribute__((pcs("aapcs"))))
#else
#define EACH_ABI(each) each(FFI_SYSV, )
#endif
EACH_ABI(SHOW_ABI)

#ifdef X86
static __attribute__((stdcall)) int reversed(int d, int c, int b, int a) { return a * 1000 + b * 100 + c * 10 + d; }
static __attribute__((regparm(3), stdcall)) int in_registers(int a, int b, int c) { return reversed(c, b, a, 0); }

/* libffi 3.4.4 gets Pascal's conventions right only for a multiple of 16 bytes on the stack. */
static void show_pascal(void) {
    ffi_type* params[] = {&ffi_type_sint, &ffi_type_sint, &ffi_type_sint, &ffi_type_sint};
    void* args[] = {&(int){1}, &(int){2}, &(int){3}, &(int){4}};
    ffi_cif cif;
    ffi_prep_cif(&cif, FFI_PASCAL, 4, &ffi_type_sint, params);
    SHOW_COLD_AND_HOT(call(&cif, FFI_FN(reversed), args));
    ffi_prep_cif(&cif, FFI_REGISTER, 3, &ffi_type_sint, params);
    SHOW_COLD_AND_HOT(call(&cif, FFI_FN(in_registers), args));
    /* A call survives a callee that pops what it should not. */
    ffi_prep_cif(&cif, FFI_SYSV, 4, &ffi_type_sint, params);
    SHOW_COLD_AND_HOT(call(&cif, FFI_FN(reversed), args));
}
#endif

void show_calls(void) {
    show_widening();
    show_variadics();
    show_preset_layouts();
#define RUN(abi, keyword) show_##abi();
    EACH_ABI(RUN)
#ifdef X86
    show_pascal();
#endif
}
