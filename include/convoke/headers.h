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

/* `library` is a path or a soname, and stays loaded for good; without one, the header can only be listed. `source`
   is a header's path, or text such as "#include <math.h>". `options` may be null. Returns null on failure. Clang reads
   the source in a child process, so that nothing in it can harm this one. */
convoke_header* convoke_header_open(const char* library, const char* source, const convoke_header_options* options);

/* `name` is as "pow" or "geo::Shape::area", or for one overload as "area(double, double)". `varargs` is null, or the
   types after a `...`, as "int, double". The header owns what this returns, which is null on failure. */
const convoke_function* convoke_header_function(convoke_header* header, const char* name, const char* varargs);

/* Lets functions that are looked up from now on take a class by value whose copy constructor or destructor the
   library does not export. `type` is as in the error, such as "std::vector<int>". Returns 0 on failure. */
int convoke_header_define(convoke_header* header, const char* type, const convoke_lifetime* lifetime);

/* Reflection. The header owns all of this. */

typedef enum convoke_category {
    CONVOKE_CATEGORY_VOID,
    CONVOKE_CATEGORY_NUMBER, /* or bool */
    CONVOKE_CATEGORY_ENUM,
    CONVOKE_CATEGORY_POINTER,
    CONVOKE_CATEGORY_REFERENCE,
    CONVOKE_CATEGORY_ARRAY,
    CONVOKE_CATEGORY_VECTOR,
    CONVOKE_CATEGORY_COMPLEX,
    CONVOKE_CATEGORY_STRUCT,
    CONVOKE_CATEGORY_UNION,
    CONVOKE_CATEGORY_FUNCTION,
    CONVOKE_CATEGORY_OPAQUE /* only declared, or of a sort that is not described; its size may be 0 */
} convoke_category;

typedef struct convoke_declared_type convoke_declared_type;

/* A field or a base, as convoke_field has it; or a parameter, which has only the first two. */
typedef struct convoke_member {
    const char* name; /* may be empty */
    const convoke_declared_type* type;
    size_t offset;
    convoke_field_kind kind;
    unsigned bit_offset;
    unsigned bit_width;
} convoke_member;

typedef struct convoke_enumerator {
    const char* name;
    long long value; /* the same bits, where the enum's kind is CONVOKE_U64 */
} convoke_enumerator;

/* Types may lead back to themselves through pointers. */
struct convoke_declared_type {
    const char* name; /* without typedefs; a function's declaration */
    convoke_category category;
    convoke_kind kind; /* CONVOKE_VOID for what is no scalar */
    size_t size;
    size_t align;
    /* What a pointer or a reference leads to, an element, or a function's result. */
    const convoke_declared_type* element;
    int element_is_const; /* of a pointer or a reference */
    /* Of elements, members or enumerators. An array that is declared with `[]` has 0. */
    size_t count;
    const convoke_member* members; /* in order of offset; a method's `this` comes first */
    const convoke_enumerator* enumerators;
    convoke_role role;
    int is_variadic;
};

typedef enum convoke_sort {
    CONVOKE_SORT_FUNCTION,
    CONVOKE_SORT_TYPE,     /* a struct, class, union, enum or typedef */
    CONVOKE_SORT_CONSTANT, /* an enumerator, a const value or a macro */
    CONVOKE_SORT_VARIABLE
} convoke_sort;

typedef struct convoke_declared {
    convoke_sort sort;
    const char* name; /* with its namespaces and classes, and without `struct` */
    const convoke_declared_type* type;
    const void* value;    /* a constant's, of that type; text is an array that ends with a zero */
    const char* overload; /* a function's name for convoke_header_function, among others of that name */
    const char* error;    /* null, or why a function has no signature */
    const char* file;     /* empty for the source's own text */
    unsigned line;
    int is_own;    /* the source itself declares it, not a header that it includes */
    int is_system; /* a system header does */
    int is_const;
} convoke_declared;

/* All that the source and its headers declare. */
const convoke_declared* convoke_header_list(const convoke_header* header, size_t* count);

/* By its whole name; of overloads, the first. Null when there is none, which is no failure. */
const convoke_declared* convoke_header_find(const convoke_header* header, convoke_sort sort, const char* name);

/* A variable's address; of a thread-local one, this thread's. Null on failure. */
void* convoke_header_variable(const convoke_header* header, const char* name);

/* The cause of this thread's last failure, and the way out. Only now is a misspelt name's suggestion worked out. */
const char* convoke_header_error(void);

void convoke_header_free(convoke_header* header);

/* NOLINTEND(modernize-*, readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
