/* The engine as a client of ffi.h. */
#define _GNU_SOURCE
#include <convoke/convoke.h>
#include <dlfcn.h>
#include <ffi.h>
#include <string.h>

#include "engine.h"

/* Well past the number of uses after which a signature is compiled, on two threads together. */
enum { uses_to_heat = 160 };

static ffi_type* types[max_types];
static ffi_type aggregates[max_types];
static uint32_t type_count;
static ffi_type* elements[16 * max_types];
static uint32_t element_count;

static ffi_type* params[max_params];
static ffi_cif cif;
static ffi_closure* closure;

static ffi_type* scalar_for(uint32_t kind) {
    static ffi_type* const scalars[] = {
        [CONVOKE_VOID] = &ffi_type_void,       [CONVOKE_BOOL] = &ffi_type_uint8,
        [CONVOKE_I8] = &ffi_type_sint8,        [CONVOKE_U8] = &ffi_type_uint8,
        [CONVOKE_I16] = &ffi_type_sint16,      [CONVOKE_U16] = &ffi_type_uint16,
        [CONVOKE_I32] = &ffi_type_sint32,      [CONVOKE_U32] = &ffi_type_uint32,
        [CONVOKE_I64] = &ffi_type_sint64,      [CONVOKE_U64] = &ffi_type_uint64,
#ifdef FFI_TARGET_HAS_INT128
        [CONVOKE_I128] = &ffi_type_sint128,    [CONVOKE_U128] = &ffi_type_uint128,
#endif
        [CONVOKE_F32] = &ffi_type_float,       [CONVOKE_F64] = &ffi_type_double,
        [CONVOKE_POINTER] = &ffi_type_pointer, [CONVOKE_LONG_DOUBLE] = &ffi_type_longdouble};
    require(scalars[kind] != NULL, "libffi lacks a scalar");
    return scalars[kind];
}

static ffi_abi abi_for(uint32_t convention) {
    switch (convention) {
#if defined(__x86_64__)
    case CONVOKE_WIN64: return FFI_GNUW64;
#elif defined(__i386__)
    case CONVOKE_STDCALL: return FFI_STDCALL;
    case CONVOKE_FASTCALL: return FFI_FASTCALL;
    case CONVOKE_THISCALL: return FFI_THISCALL;
    case CONVOKE_PASCAL: return FFI_PASCAL;
    case CONVOKE_REGISTER: return FFI_REGISTER;
#elif defined(__arm__)
    case CONVOKE_AAPCS: return FFI_SYSV;
    case CONVOKE_AAPCS_VFP: return FFI_VFP;
#endif
    default: return FFI_DEFAULT_ABI;
    }
}

void client_describe(const struct TypeOrder* order) {
    if (order->form == form_scalar) {
        types[type_count++] = scalar_for(order->part);
        return;
    }
    ffi_type* type = types[type_count] = &aggregates[type_count];
    ++type_count;
    *type = (ffi_type){0, 0, order->form == form_vector ? FFI_TYPE_VECTOR : FFI_TYPE_STRUCT, elements + element_count};
    if (order->form == form_complex) {
        *type = (ffi_type){order->size, (unsigned short)order->align, FFI_TYPE_COMPLEX, type->elements};
        elements[element_count++] = types[order->part];
    } else {
        /* libffi has no arrays: its clients write a struct with one member for each element. */
        const int is_sequence = order->form == form_array || order->form == form_vector;
        require(is_sequence || order->form == form_natural, "libffi cannot describe a type");
        for (uint32_t index = 0; index < order->count; ++index) {
            elements[element_count++] = types[is_sequence ? order->part : order->fields[index].type];
        }
    }
    elements[element_count++] = NULL;
}

void client_plan(const struct PlanOrder* order) {
    Dl_info library;
    require(dladdr(dlsym(RTLD_NEXT, "ffi_call"), &library) != 0 && strstr(library.dli_fname, "/convoke/libffi.so"),
            "another libffi is loaded");
    for (uint32_t index = 0; index < order->count; ++index) params[index] = types[order->params[index]];
    const ffi_abi abi = abi_for(order->convention);
    ffi_type* result = types[order->result];
    const ffi_status status = order->is_variadic
                                  ? ffi_prep_cif_var(&cif, abi, order->named_count, order->count, result, params)
                                  : ffi_prep_cif(&cif, abi, order->count, result, params);
    require(status == FFI_OK, "ffi_prep_cif fails");
}

static int widens_result(void) {
    return SCENE->result.widening != widening_none && SCENE->result.size < sizeof(ffi_arg);
}

static void widen_result(const void* from, void* to) {
    struct SceneValue result = SCENE->result;
#ifdef __riscv
    /* As the register holds it. */
    if (result.size == 4) result.widening = widening_sign;
#endif
    widen(&result, from, to, sizeof(ffi_arg));
}

static void forward(ffi_cif* called, void* result, void** args, void* user) {
    require(called == &cif && user == &closure, "the handler gets another cif or user pointer");
    handle(result, args);
    if (widens_result()) widen_result(result, result);
}

Code* client_callback(const struct CallbackOrder* order) {
    (void)order;
    void* code = NULL;
    closure = ffi_closure_alloc(sizeof *closure, &code);
    require(closure != NULL && ffi_prep_closure_loc(closure, &cif, forward, &closure, code) == FFI_OK,
            "there is no closure");
    return (Code*)code;
}

/* A cif needs its types for as long as it is used. */
void client_free_types(void) {}

void client_free_all(void) {
    if (closure != NULL) ffi_closure_free(closure);
    closure = NULL;
    type_count = element_count = 0;
}

void client_call(Code* function, void* result, void** args) {
    if (!widens_result()) {
        ffi_call(&cif, function, result, args);
        return;
    }
    ffi_arg found = (ffi_arg)0x5555555555555555;
    ffi_arg wide = 0;
    ffi_call(&cif, function, &found, args);
    widen_result(&found, &wide);
    require(found == wide, "a small result is not widened to an ffi_arg");
    memcpy(result, &found, SCENE->result.size);
}

void client_compile(void (*use)(void)) {
    for (int count = 0; count < uses_to_heat; ++count) use();
}

/* libffi's interface does not tell. */
void client_expect(int compiled) { (void)compiled; }
