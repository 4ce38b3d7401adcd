#include "survey.h"

/* clang-format off */
static void show_layouts(void) {
    SHOW(sizeof(ffi_type)); SHOW(offsetof(ffi_type, alignment)); SHOW(offsetof(ffi_type, type));
    SHOW(offsetof(ffi_type, elements)); SHOW(sizeof(ffi_cif)); SHOW(offsetof(ffi_cif, nargs));
    SHOW(offsetof(ffi_cif, arg_types)); SHOW(offsetof(ffi_cif, rtype)); SHOW(offsetof(ffi_cif, bytes));
    SHOW(sizeof(ffi_closure)); SHOW(_Alignof(ffi_closure)); SHOW(offsetof(ffi_closure, cif));
    SHOW(offsetof(ffi_closure, fun)); SHOW(offsetof(ffi_closure, user_data)); SHOW(sizeof(ffi_go_closure));
    SHOW(offsetof(ffi_go_closure, fun)); SHOW(sizeof(ffi_raw_closure)); SHOW(offsetof(ffi_raw_closure, fun));
    SHOW(sizeof(ffi_java_raw_closure)); SHOW(sizeof(ffi_raw)); SHOW(sizeof(ffi_arg));
}

static void show_numbers(void) {
    SHOW(FFI_FIRST_ABI); SHOW(FFI_DEFAULT_ABI); SHOW(FFI_LAST_ABI);
#if defined(X86_64)
    SHOW(FFI_UNIX64); SHOW(FFI_WIN64); SHOW(FFI_EFI64); SHOW(FFI_GNUW64);
#elif defined(X86)
    SHOW(FFI_SYSV); SHOW(FFI_THISCALL); SHOW(FFI_FASTCALL); SHOW(FFI_STDCALL); SHOW(FFI_PASCAL); SHOW(FFI_REGISTER);
    SHOW(FFI_MS_CDECL);
#elif defined(AARCH64)
    SHOW(FFI_SYSV); SHOW(FFI_WIN64);
#elif defined(ARM)
    SHOW(FFI_SYSV); SHOW(FFI_VFP); SHOW(offsetof(ffi_cif, vfp_args));
#elif defined(RISCV)
    SHOW(FFI_SYSV); SHOW(FFI_UNUSED_3); SHOW(offsetof(ffi_cif, riscv_unused));
#else
#error "The header names no processor."
#endif
    SHOW(FFI_BAD_TYPEDEF); SHOW(FFI_BAD_ABI); SHOW(FFI_BAD_ARGTYPE); SHOW(FFI_TYPE_INT); SHOW(FFI_TYPE_STRUCT);
    SHOW(FFI_TYPE_LONGDOUBLE); SHOW(FFI_TRAMPOLINE_SIZE); SHOW(FFI_CLOSURES); SHOW(FFI_GO_CLOSURES);
    SHOW(FFI_NATIVE_RAW_API); SHOW(FFI_SIZEOF_ARG); SHOW(FFI_SIZEOF_JAVA_RAW);
}

static void show_types(void) {
    const ffi_type *types[] = {
        &ffi_type_void, &ffi_type_uchar, &ffi_type_schar, &ffi_type_ushort, &ffi_type_sshort, &ffi_type_uint,
        &ffi_type_sint, &ffi_type_ulong, &ffi_type_slong, &ffi_type_uint64, &ffi_type_float, &ffi_type_double,
        &ffi_type_longdouble, &ffi_type_pointer,
#ifndef RISCV
        &ffi_type_complex_float, &ffi_type_complex_double, &ffi_type_complex_longdouble,
#endif
        NULL};
    for (const ffi_type **type = types; *type; ++type) {
        printf("%zu %d %d %d\n", (*type)->size, (*type)->alignment, (*type)->type, (*type)->elements ? (*type)->elements[0]->type : -1);
    }
}
/* clang-format on */

/* Which numbers are ABIs, and for what. */
static void show_statuses(void) {
    for (int number = FFI_FIRST_ABI; number <= FFI_LAST_ABI; ++number) {
        const ffi_abi abi = (ffi_abi)number;
        ffi_type* members[] = {&ffi_type_schar, &ffi_type_double, &ffi_type_sshort, NULL};
        ffi_type mixed = {0, 0, FFI_TYPE_STRUCT, members};
        size_t offsets[3] = {0};
        SHOW(ffi_get_struct_offsets(abi, &mixed, offsets));
        printf("%zu %zu %zu %zu %d\n", offsets[0], offsets[1], offsets[2], mixed.size, mixed.alignment);

        ffi_cif cif;
        const ffi_status status = ffi_prep_cif(&cif, abi, 2, &ffi_type_void, members);
        SHOW(status);
        if (status != FFI_OK) continue;
        ffi_closure closure = {0};
        ffi_go_closure go_closure;
        SHOW(ffi_prep_closure_loc(&closure, &cif, NULL, NULL, &closure));
#ifdef AARCH64
        /* libffi 3.4.4 has calls and closures for this ABI, but refuses Go's. */
        if (abi != FFI_WIN64)
#endif
            SHOW(ffi_prep_go_closure(&go_closure, &cif, NULL));
        ffi_raw_closure raw = {0};
        SHOW(ffi_prep_raw_closure(&raw, &cif, NULL, NULL));
        SHOW(ffi_prep_cif_var(&cif, abi, 1, 2, &ffi_type_void, members));
        SHOW(cif.abi);
        SHOW(ffi_prep_cif_var(&cif, abi, 1, 3, &ffi_type_void, members));
    }
}

void show_header(void) {
    show_layouts();
    show_numbers();
    show_types();
    show_statuses();
}
