/* `int (int)` through the library and through the libffi replacement. */
#pragma once

#include <convoke/convoke.h>
#include <ffi.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "not so: %s\n", #condition), _Exit(1)))

typedef int unary(int);

static inline int negate(int value) { return -value; }

static inline void negate_for_convoke(void* result, void* const* args, void* user) {
    (void)user;
    *(int*)result = negate(*(int*)args[0]);
}

static inline void negate_for_libffi(ffi_cif* cif, void* result, void** args, void* user) {
    (void)cif, (void)user;
    *(ffi_sarg*)result = negate(*(int*)args[0]);
}

static inline convoke_plan* unary_plan(void) {
    const convoke_type* number = convoke_scalar(CONVOKE_I32);
    convoke_plan* plan = NULL;
    REQUIRE(convoke_plan_new(CONVOKE_DEFAULT, number, &number, 1, &plan) == CONVOKE_OK);
    return plan;
}

static inline void prepare_unary(ffi_cif* cif) {
    static ffi_type* params[] = {&ffi_type_sint};
    REQUIRE(ffi_prep_cif(cif, FFI_DEFAULT_ABI, 1, &ffi_type_sint, params) == FFI_OK);
}

/* Null when there is no more room. */
static inline unary* negating_closure(ffi_cif* cif) {
    void* code = NULL;
    ffi_closure* closure = ffi_closure_alloc(sizeof *closure, &code);
    REQUIRE(closure == NULL || ffi_prep_closure_loc(closure, cif, negate_for_libffi, NULL, code) == FFI_OK);
    return closure != NULL ? (unary*)code : NULL;
}

static inline unary* negating_callback(const convoke_plan* plan) {
    convoke_callback* callback = NULL;
    convoke_callback_new(plan, negate_for_convoke, NULL, &callback);
    return (unary*)convoke_callback_address(callback);
}
