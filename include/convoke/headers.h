/* From a header and a shared library to functions that are ready to call. Link convoke::headers, which stands on
   Clang. Everything here is safe to use from any thread. */
#ifndef CONVOKE_HEADERS_H
#define CONVOKE_HEADERS_H

#include <convoke/convoke.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C99. */

typedef struct convoke_header convoke_header;

/* Zeros are the defaults. */
typedef struct convoke_header_options {
    /* -I, -D and the like, as a compiler takes them. */
    const char* const* flags;
    size_t flag_count;
    /* Read it as C++, even if it is valid C. */
    int is_cxx;
    /* What built the library: CONVOKE_GCC or CONVOKE_CLANG. */
    convoke_compiler compiler;
} convoke_header_options;

/* A parameter or a result. */
typedef struct convoke_parameter {
    const char* name; /* may be empty */
    const char* type; /* as it is written */
    /* CONVOKE_POINTER for a reference too; CONVOKE_VOID with a size for what is no scalar. */
    convoke_kind kind;
    size_t size;
    size_t align;
} convoke_parameter;

/* Call it with convoke_call(function->plan, function->address, result, args). */
typedef struct convoke_function {
    const convoke_plan* plan;
    void (*address)(void); /* null for a virtual method, which the plan takes from its object */
    const char* declaration;
    convoke_parameter result;
    /* Its `destroy` is null when the result has no destructor, or none that the library exports. */
    convoke_lifetime result_lifetime;
    const convoke_parameter* params; /* a method's `this` comes first */
    size_t count;
} convoke_function;

/* `library` is a path or a soname, and stays loaded for good. `source` is a header's path, or text such as
   "#include <math.h>". `options` may be null. Returns null on failure. */
convoke_header* convoke_header_open(const char* library, const char* source, const convoke_header_options* options);

/* `name` is as "pow" or "geo::Shape::area", or for one overload as "area(double, double)". `varargs` is null, or the
   types after a `...`, as "int, double". The header owns what this returns, which is null on failure. */
const convoke_function* convoke_header_function(convoke_header* header, const char* name, const char* varargs);

/* Lets functions that are looked up from now on take a class by value whose copy constructor or destructor the
   library does not export. `type` is as in the error, such as "std::vector<int>". Returns 0 on failure. */
int convoke_header_define(convoke_header* header, const char* type, const convoke_lifetime* lifetime);

/* The cause of this thread's last failure, and the way out. */
const char* convoke_header_error(void);

void convoke_header_free(convoke_header* header);

/* NOLINTEND(modernize-*, readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
