/* convoke.h includes this under Microsoft's ABI. The DLL is built by MinGW, but "the host's compiler" must mean
   the program's own. */
#ifndef CONVOKE_MSVC_H
#define CONVOKE_MSVC_H

/* NOLINTBEGIN(modernize-*): this is C99. */

static inline const convoke_type* convoke_msvc_scalar(convoke_kind kind) {
    return convoke_scalar(kind == CONVOKE_LONG_DOUBLE ? CONVOKE_F64 : kind);
}

static inline const convoke_signature* convoke_msvc_signature(const convoke_signature* given, convoke_signature* copy) {
    if (given == NULL || given->compiler != CONVOKE_HOST_COMPILER) return given;
    *copy = *given;
    copy->compiler = CONVOKE_MSVC;
    return copy;
}

static inline convoke_status convoke_msvc_plan_from(const convoke_signature* signature, convoke_plan** out) {
    convoke_signature copy;
    return convoke_plan_from(convoke_msvc_signature(signature, &copy), out);
}

static inline convoke_status convoke_msvc_plan_with(const convoke_signature* signature, const convoke_details* details,
                                                    convoke_plan** out) {
    convoke_signature copy;
    return convoke_plan_with(convoke_msvc_signature(signature, &copy), details, out);
}

static inline convoke_status convoke_msvc_plan_new(convoke_convention convention, const convoke_type* result,
                                                   const convoke_type* const* params, size_t count,
                                                   convoke_plan** out) {
    const convoke_signature signature = {convention, CONVOKE_MSVC, result, params, count, 0, 0};
    return convoke_plan_from(&signature, out);
}

static inline convoke_status convoke_msvc_variadic_plan_new(convoke_convention convention, const convoke_type* result,
                                                            const convoke_type* const* params, size_t named_count,
                                                            size_t count, convoke_plan** out) {
    const convoke_signature signature = {convention, CONVOKE_MSVC, result, params, count, 1, named_count};
    return convoke_plan_from(&signature, out);
}

#define convoke_scalar convoke_msvc_scalar
#define convoke_plan_from convoke_msvc_plan_from
#define convoke_plan_with convoke_msvc_plan_with
#define convoke_plan_new convoke_msvc_plan_new
#define convoke_variadic_plan_new convoke_msvc_variadic_plan_new

/* NOLINTEND(modernize-*) */

#endif
