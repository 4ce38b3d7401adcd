#include "survey.h"

struct mixed {
    char tag;
    double value;
    short count;
};

static void show_packing(void) {
    ffi_type* members[] = {&ffi_type_schar, &ffi_type_double, &ffi_type_sshort, NULL};
    ffi_type mixed = {0, 0, FFI_TYPE_STRUCT, members};
    ffi_type* params[] = {&ffi_type_schar, &ffi_type_longdouble, &mixed, &ffi_type_sint64, &ffi_type_ushort};
    ffi_cif cif;
    SHOW(ffi_prep_cif(&cif, FFI_DEFAULT_ABI, 5, &ffi_type_double, params));
    SHOW(ffi_raw_size(&cif));
    void* args[] = {&(signed char){-1}, &(long double){20}, &(struct mixed){0, 300, 7}, &(long long){-5},
                    &(unsigned short){40000}};
    ffi_raw raw[16];
    void* found[5];
    ffi_ptrarray_to_raw(&cif, args, raw);
    ffi_raw_to_ptrarray(&cif, raw, found);
    SHOW(raw[0].sint);
    SHOW(found[2] == args[2]);
    SHOW((ffi_raw*)found[4] - raw);
    SHOW(((ffi_raw*)found[4])->uint);
}

static double plain(signed char a, double b, long long c, float d) { return a + b + (double)c + d; }

static void on_plain(ffi_cif* cif, void* result, ffi_raw* raw, void* user) {
    SHOW(raw[0].sint);
    SHOW(raw[1 + 16 / sizeof *raw].flt);
    puts(user);
#if FFI_NATIVE_RAW_API
    /* There libffi's ffi_raw_call builds its frame below the stack pointer, half of the time. */
    void* args[4];
    ffi_raw_to_ptrarray(cif, raw, args);
    ffi_call(cif, FFI_FN(plain), result, args);
#else
    ffi_raw_call(cif, FFI_FN(plain), result, raw);
#endif
}

#if FFI_NATIVE_RAW_API

static void on_method(ffi_cif* cif, void* result, ffi_raw* raw, void* user) {
    (void)cif, (void)user;
    *(ffi_sarg*)result = raw[0].sint * 100 + raw[1].sint * 10 + raw[2].sint;
}

static void show_closures(ffi_cif* cif, void** args) {
    (void)args;
    void* code = NULL;
    ffi_raw_closure* closure = ffi_closure_alloc(sizeof *closure, &code);
    SHOW(ffi_prep_raw_closure_loc(closure, cif, on_plain, "plain", code));
    SHOW(((__typeof__(plain)*)code)(-1, 20, 300, 4000));

    ffi_type* members[] = {&ffi_type_schar, &ffi_type_double, &ffi_type_sshort, NULL};
    ffi_type mixed = {0, 0, FFI_TYPE_STRUCT, members};
    ffi_type* params[] = {&ffi_type_sint, &mixed, &ffi_type_sint};
    SHOW(ffi_prep_cif(cif, FFI_SYSV, 3, &ffi_type_sint, params));
    SHOW(ffi_prep_raw_closure_loc(closure, cif, on_plain, NULL, code));

    ffi_arg result = 0;
    params[1] = &ffi_type_sint;
    SHOW(ffi_prep_cif(cif, FFI_THISCALL, 3, &ffi_type_sint, params));
    SHOW(ffi_prep_raw_closure_loc(closure, cif, on_method, NULL, code));
    ffi_call(cif, FFI_FN(code), &result, (void*[]){&(int){1}, &(int){2}, &(int){3}});
    SHOW(result);
    ffi_closure_free(closure);
}

#else

static void on_java(ffi_cif* cif, void* result, ffi_java_raw* raw, void* user) {
    SHOW(raw[3].sint);
    SHOW(raw[5].flt);
    puts(user);
    ffi_java_raw_call(cif, FFI_FN(plain), result, raw);
}

/* libffi's raw closures work only where the closure can be read at its code's address, so the
   handler is reached as its trampoline would reach it. */
static void show_closures(ffi_cif* cif, void** args) {
    double result = 0;
    ffi_raw_closure raw = {0};
    SHOW(ffi_prep_raw_closure(&raw, cif, on_plain, "plain"));
    raw.translate_args(cif, &result, args, raw.this_closure);
    SHOW(result);

    ffi_java_raw_closure java = {0};
    SHOW(ffi_prep_java_raw_closure(&java, cif, on_java, "java"));
    java.translate_args(cif, &result, args, java.this_closure);
    SHOW(result);
}

#endif

void show_raw_api(void) {
    show_packing();
    ffi_cif cif;
    ffi_type* params[] = {&ffi_type_schar, &ffi_type_double, &ffi_type_sint64, &ffi_type_float};
    SHOW(ffi_prep_cif(&cif, FFI_DEFAULT_ABI, 4, &ffi_type_double, params));
    SHOW(ffi_java_raw_size(&cif));
    show_closures(&cif, (void*[]){&(signed char){-1}, &(double){20}, &(long long){300}, &(float){4000}});
}
