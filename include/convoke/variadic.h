/* Variadic arguments at run time: callbacks that read them, and lists for functions such as vprintf. */
#ifndef CONVOKE_VARIADIC_H
#define CONVOKE_VARIADIC_H

#include <convoke/convoke.h>
#include <stdarg.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C99. */

/* A position in a list of variadic arguments. Assign it to come back to that position later. As with
   a va_list, it is for one thread at a time, and lasts only as long as the arguments do. */
typedef struct convoke_varargs {
    void* opaque[16];
} convoke_varargs;

/* As va_arg: stores the next argument in `value`, and moves on. The type is a promoted one: `int` for
   anything narrower, `double` for `float`. A failure leaves the position as it was. */
CONVOKE_API convoke_status convoke_varargs_next(convoke_varargs* list, const convoke_type* type, void* value);

/* As convoke_handler. `args` has the plan's parameters, and `rest` what the caller passed after them. */
typedef void convoke_variadic_handler(void* result, void* const* args, convoke_varargs* rest, void* user);

/* `plan` is a variadic one, usually with the named parameters alone. */
CONVOKE_API convoke_status convoke_variadic_callback_new(const convoke_plan* plan, convoke_variadic_handler* handler,
                                                         void* user, convoke_callback** out);

/* A list of copies of `values`, whose types are promoted ones, for functions of that convention. */
CONVOKE_API convoke_status convoke_varargs_new(convoke_convention convention, const convoke_type* const* types,
                                               const void* const* values, size_t count, convoke_varargs** out);
/* Only for what convoke_varargs_new has made. */
CONVOKE_API void convoke_varargs_free(convoke_varargs* list);

/* Starts a va_list of this program's own at the list's position, which stays. End it with va_end. */
CONVOKE_API convoke_status convoke_varargs_to_c(const convoke_varargs* list, va_list* out);
/* The reverse. `list` keeps its position. */
CONVOKE_API convoke_status convoke_varargs_from_c(va_list list, convoke_varargs* out);

/* In a plan, a va_list parameter has the type CONVOKE_POINTER, on every target. This gives the value to
   pass for it in one call to a function of that convention. The position stays. The value may point
   into `list`, and so lasts until `list` ends or is passed again. */
CONVOKE_API convoke_status convoke_varargs_to_argument(convoke_varargs* list, convoke_convention convention,
                                                       void** out);
/* The reverse, for a callback that is passed a va_list. */
CONVOKE_API convoke_status convoke_varargs_from_argument(convoke_convention convention, void* argument,
                                                         convoke_varargs* out);

/* NOLINTEND(modernize-*, readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
