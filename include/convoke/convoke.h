/* Convoke's C API: describe a signature at run time, then call functions that have it, or make
   function pointers that have it. Everything here is safe to use from any thread, and an object may
   outlive those that it was made from. */
#ifndef CONVOKE_CONVOKE_H
#define CONVOKE_CONVOKE_H

#include <stddef.h>

#ifndef _WIN32
#define CONVOKE_API __attribute__((visibility("default")))
#else
#define CONVOKE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C99. */

typedef enum convoke_status {
    CONVOKE_OK = 0,
    CONVOKE_NULL_ARGUMENT,
    CONVOKE_BAD_TYPE,
    CONVOKE_BAD_LAYOUT,
    CONVOKE_BAD_VARIADIC,
    CONVOKE_UNSUPPORTED_CONVENTION,
    CONVOKE_UNSUPPORTED_TYPE,
    CONVOKE_LIMIT_EXCEEDED,
    CONVOKE_OUT_OF_MEMORY,
    CONVOKE_NO_EXECUTABLE_MEMORY,
    CONVOKE_BAD_CLASS,
    CONVOKE_BAD_METHOD,
    CONVOKE_BAD_PLACE,
    CONVOKE_PLANS_DIFFER,
    CONVOKE_VIOLATION,
    CONVOKE_WRONG_VALUE
} convoke_status;

/* The cause and the way out, in a sentence. */
CONVOKE_API const char* convoke_status_text(convoke_status status);

/* Types */

typedef struct convoke_type convoke_type;

typedef enum convoke_kind {
    CONVOKE_VOID,
    CONVOKE_BOOL,
    CONVOKE_I8,
    CONVOKE_U8,
    CONVOKE_I16,
    CONVOKE_U16,
    CONVOKE_I32,
    CONVOKE_U32,
    CONVOKE_I64,
    CONVOKE_U64,
    CONVOKE_I128,
    CONVOKE_U128,
    CONVOKE_F16,
    CONVOKE_F32,
    CONVOKE_F64,
    CONVOKE_F128,
    CONVOKE_LONG_DOUBLE, /* the host's */
    CONVOKE_POINTER
} convoke_kind;

/* Null for a kind that is unknown, or that the host's compiler lacks. Freeing a scalar does nothing. */
CONVOKE_API const convoke_type* convoke_scalar(convoke_kind kind);

/* Laid out as the host's C compiler would. */
CONVOKE_API convoke_status convoke_struct_new(const convoke_type* const* fields, size_t count, convoke_type** out);
CONVOKE_API convoke_status convoke_packed_struct_new(const convoke_type* const* fields, size_t count,
                                                     convoke_type** out);
CONVOKE_API convoke_status convoke_union_new(const convoke_type* const* fields, size_t count, convoke_type** out);
/* An array is a member of a struct or union; C passes none by itself. */
CONVOKE_API convoke_status convoke_array_new(const convoke_type* element, size_t count, convoke_type** out);
CONVOKE_API convoke_status convoke_vector_new(const convoke_type* element, size_t count, convoke_type** out);
CONVOKE_API convoke_status convoke_complex_new(const convoke_type* element, convoke_type** out);

typedef enum convoke_field_kind {
    CONVOKE_FIELD_PLAIN,
    CONVOKE_FIELD_BITS,
    CONVOKE_FIELD_UNNAMED_BITS,
    CONVOKE_FIELD_FLEXIBLE, /* `type name[]`, where `type` is the element */
    CONVOKE_FIELD_BASE,     /* a base class */
    CONVOKE_FIELD_NO_UNIQUE_ADDRESS
} convoke_field_kind;

typedef struct convoke_field {
    const convoke_type* type;
    size_t offset; /* in bytes */
    convoke_field_kind kind;
    unsigned bit_offset; /* of a bit-field, counted on from `offset` */
    unsigned bit_width;
} convoke_field;

typedef struct convoke_layout {
    const convoke_field* fields;
    size_t count;
    size_t size;
    size_t align;
    int is_union;
} convoke_layout;

/* Any other struct or union: bit-fields, `#pragma pack`, `alignas`. */
CONVOKE_API convoke_status convoke_layout_new(const convoke_layout* layout, convoke_type** out);

/* What offsets do not show, and Arm's and Microsoft's rules ask: where an `alignas` stands. */
typedef struct convoke_alignments {
    /* For each field, its alignment after `packed` and `alignas`. If null, its type's, or what its offset allows. */
    const size_t* fields;
    /* The most that an `alignas` demands, on the struct or inside it; 0 for none. */
    size_t required;
} convoke_alignments;

CONVOKE_API convoke_status convoke_layout_with(const convoke_layout* layout, const convoke_alignments* alignments,
                                               convoke_type** out);

/* What a C++ class has, itself or through a base or a member. Each ABI draws its own conclusions. */
typedef enum convoke_trait {
    CONVOKE_COPY_CONSTRUCTOR = 1 << 0, /* a non-trivial one */
    CONVOKE_MOVE_CONSTRUCTOR = 1 << 1, /* a non-trivial one */
    CONVOKE_DESTRUCTOR = 1 << 2,       /* a non-trivial one */
    CONVOKE_NO_COPY = 1 << 3,          /* the copy constructor is deleted */
    CONVOKE_NO_MOVE = 1 << 4,          /* the move constructor is deleted, or there is none */
    CONVOKE_CONSTRUCTOR = 1 << 5,      /* any that the user wrote */
    CONVOKE_ASSIGNMENT = 1 << 6,       /* a copy assignment that is non-trivial or deleted */
    CONVOKE_PRIVATE_FIELDS = 1 << 7,   /* or protected; for Clang on x86-32, also any method */
    CONVOKE_BASES = 1 << 8,
    CONVOKE_VIRTUAL_METHODS = 1 << 9,
    CONVOKE_TRIVIAL_ABI = 1 << 10,         /* Clang's attribute */
    CONVOKE_ALIGNAS = 1 << 11,             /* on the class itself */
    CONVOKE_DEFAULT_CONSTRUCTOR = 1 << 12, /* a non-trivial one */
    /* Alone: a pointer to member. `members` is then the integer, pointer or struct that stores it. */
    CONVOKE_MEMBER_POINTER = 1 << 13
} convoke_trait;

/* `copy` constructs an argument at `to`, and may move from `from`. Null copies the bytes, which only
   suits a class with a trivial copy constructor. Either may throw. */
typedef struct convoke_lifetime {
    void (*copy)(void* to, void* from, void* user);
    void (*destroy)(void* object, void* user);
    void* user;
} convoke_lifetime;

/* A C++ class that is laid out as the struct or union `members`. `traits` are convoke_trait bits.
   `lifetime` may be null for a class that is trivial, or only ever a result. */
CONVOKE_API convoke_status convoke_class_new(const convoke_type* members, unsigned traits,
                                             const convoke_lifetime* lifetime, convoke_type** out);

/* The same type with one more owner, who also frees it. */
CONVOKE_API convoke_type* convoke_type_share(const convoke_type* type);
CONVOKE_API void convoke_type_free(convoke_type* type);

CONVOKE_API size_t convoke_type_size(const convoke_type* type);
CONVOKE_API size_t convoke_type_align(const convoke_type* type);
/* In bytes; (size_t)-1 when there is no such field. */
CONVOKE_API size_t convoke_field_offset(const convoke_type* type, size_t index);

#define CONVOKE_OUTLINE_SCALARS 64

/* What it takes to hold a program's own type against one of these. */
typedef struct convoke_outline {
    /* CONVOKE_VOID for what is no scalar. A `long double` is CONVOKE_F64 or CONVOKE_F128 where it has that format. */
    convoke_kind kind;
    int is_plain; /* its bytes may be copied, and it has no destructor */
    size_t size;
    size_t align;
    convoke_lifetime lifetime;
    /* The kinds of its first `count` scalars, in order. A vector of integers counts as bytes. The list stops short,
       and `has_more` is set, at a union, a bit-field, a vector among other members, a pointer to member
       or a class that is not plain. */
    unsigned char scalars[CONVOKE_OUTLINE_SCALARS];
    unsigned count;
    int has_more;
} convoke_outline;

CONVOKE_API void convoke_type_outline(const convoke_type* type, convoke_outline* out);

/* Converts a number, or a pointer to bool, as C++ would. Gives CONVOKE_WRONG_VALUE for other kinds, and for a float
   that the integer cannot hold. */
CONVOKE_API convoke_status convoke_convert(convoke_kind from, const void* value, convoke_kind to, void* place);

/* Plans */

typedef struct convoke_plan convoke_plan;

/* One that the host cannot execute gives CONVOKE_UNSUPPORTED_CONVENTION. */
typedef enum convoke_convention {
    CONVOKE_DEFAULT = 0, /* the host's C convention */
    /* x86-32; vectorcall also x86-64 */
    CONVOKE_CDECL,
    CONVOKE_STDCALL,
    CONVOKE_FASTCALL,
    CONVOKE_THISCALL,
    CONVOKE_VECTORCALL,
    CONVOKE_REGPARM1,
    CONVOKE_REGPARM2,
    CONVOKE_REGPARM3,
    CONVOKE_PASCAL,
    CONVOKE_REGISTER,
    /* x86-64 */
    CONVOKE_SYSV64 = 12,
    CONVOKE_WIN64,
    /* Arm 32, Arm 64 and RISC-V */
    CONVOKE_AAPCS,
    CONVOKE_AAPCS_VFP,
    CONVOKE_AAPCS64,
    CONVOKE_LP64D,
    /* Custom, with the registers in convoke_details. The caller pops, or else the callee. */
    CONVOKE_USERCALL,
    CONVOKE_USERPURGE
} convoke_convention;

/* Whose rules apply where compilers disagree. CONVOKE_MSVC also brings Microsoft's C++ ABI. */
typedef enum convoke_compiler { CONVOKE_HOST_COMPILER, CONVOKE_GCC, CONVOKE_CLANG, CONVOKE_MSVC } convoke_compiler;

typedef struct convoke_signature {
    convoke_convention convention;
    convoke_compiler compiler;
    const convoke_type* result;
    /* For a variadic function, the named parameters and then this call's other arguments. Those
       have promoted types: `int` for anything narrower, `double` for `float`. */
    const convoke_type* const* params;
    size_t count;
    int is_variadic;
    size_t named_count; /* read only when variadic */
} convoke_signature;

/* All but the first take `this` as their first parameter, a pointer. */
typedef enum convoke_role { CONVOKE_FUNCTION, CONVOKE_METHOD, CONVOKE_CONSTRUCTS, CONVOKE_DESTRUCTS } convoke_role;

/* What a signature may have beyond C's. Zeros mean a plain function. */
typedef struct convoke_details {
    convoke_role role;
    /* A call adds this to `this`: where the base that declares the method lies in the object. */
    ptrdiff_t this_offset;
    /* A call ignores its `function`, and takes entry `slot` of that base's vtable. */
    int is_virtual;
    size_t slot;
    /* GCC's regparm(N) beside CONVOKE_STDCALL. */
    unsigned regparm;
    /* A custom convention's registers, such as "esi", "edx:eax" or "xmm1". There is one place for each
       parameter; a null place is the stack, and a null result is where C returns it. `spoiled` lists
       what the callee may change, as "eax, ebx"; null means what a C function may. */
    const char* const* places;
    const char* result_place;
    const char* spoiled;
} convoke_details;

CONVOKE_API convoke_status convoke_plan_new(convoke_convention convention, const convoke_type* result,
                                            const convoke_type* const* params, size_t count, convoke_plan** out);
CONVOKE_API convoke_status convoke_variadic_plan_new(convoke_convention convention, const convoke_type* result,
                                                     const convoke_type* const* params, size_t named_count,
                                                     size_t count, convoke_plan** out);
CONVOKE_API convoke_status convoke_plan_from(const convoke_signature* signature, convoke_plan** out);
CONVOKE_API convoke_status convoke_plan_with(const convoke_signature* signature, const convoke_details* details,
                                             convoke_plan** out);
CONVOKE_API void convoke_plan_free(convoke_plan* plan);

/* A plan compiles itself once it is used often. A real-time thread or a signal handler that cannot
   afford that moment can have it happen now, for calls and callbacks. On failure both still work.
   Batches and guarded calls then compile on their next use, which may be a batch of no rows. */
CONVOKE_API convoke_status convoke_plan_compile(const convoke_plan* plan);
/* Whether its calls run as machine code by now. */
CONVOKE_API int convoke_plan_is_compiled(const convoke_plan* plan);
/* From its return on, the library makes no executable memory: for a sandbox that would kill the process.
   CONVOKE_STAY_INTERPRETED=1 in the environment does the same from the start. */
CONVOKE_API void convoke_stay_interpreted(void);

/* Calls */

/* What every plan starts with. Only convoke_call reads it. */
typedef void convoke_entry(const convoke_plan* plan, void (*function)(void), void* result, void* const* args);

/* `args` points to each argument's value, and stays as it was. Exactly the result's size is written
   to `result`, which is aligned for its type and may be null for void. A C++ argument is copied, and
   the copy destroyed; a C++ result is constructed at `result`, and is yours to destroy. */
static inline void convoke_call(const convoke_plan* plan, void (*function)(void), void* result, void* const* args) {
#ifdef _MSC_VER
    /* On x86, every load acquires. */
    (*(convoke_entry* const volatile*)(const void*)plan)(plan, function, result, args);
#else
    __atomic_load_n((convoke_entry* const*)(const void*)plan, __ATOMIC_ACQUIRE)(plan, function, result, args);
#endif
}

/* One value for each row. Rows are `stride` bytes apart, which may be 0 or less. */
typedef struct convoke_column {
    void* data;
    ptrdiff_t stride;
} convoke_column;

/* Calls the function once for each row, in order. `args` has a column for each parameter, and
   `results` may be null for void. */
CONVOKE_API void convoke_call_batch(const convoke_plan* plan, void (*function)(void), size_t rows,
                                    const convoke_column* results, const convoke_column* args);

/* Callbacks */

typedef struct convoke_callback convoke_callback;

/* `result` has room for exactly the result's size. A handler constructs a C++ result there, and
   leaves C++ arguments to be destroyed for it. */
typedef void convoke_handler(void* result, void* const* args, void* user);

CONVOKE_API convoke_status convoke_callback_new(const convoke_plan* plan, convoke_handler* handler, void* user,
                                                convoke_callback** out);
/* Cast it to the plan's function type. It is valid until the callback is freed. */
CONVOKE_API void (*convoke_callback_address(const convoke_callback* callback))(void);
/* As convoke_plan_compile, also for an adapter. */
CONVOKE_API convoke_status convoke_callback_compile(const convoke_callback* callback);
CONVOKE_API int convoke_callback_is_compiled(const convoke_callback* callback);
CONVOKE_API void convoke_callback_free(convoke_callback* callback);

/* Adapters */

/* A callback that is called as `from` says, and calls `function` as `to` says. `bound` is null, or has
   an entry for each parameter of `to`: a value to copy now and pass each time, or null to pass on the
   next argument of `from`. */
CONVOKE_API convoke_status convoke_adapter_new(const convoke_plan* from, const convoke_plan* to, void (*function)(void),
                                               const void* const* bound, convoke_callback** out);

/* The guard */

/* How a callee broke its convention. The guard has made all of it good again. */
typedef struct convoke_violation {
    ptrdiff_t stack_drift; /* bytes by which it left the stack pointer too high */
    /* Preserved registers that it changed, one bit for each register's number. */
    unsigned long integer_registers;
    unsigned long vector_registers;
    int direction_flag; /* it left x86's direction flag set */
    int x87_drift;      /* values too many on the x87 stack */
    char message[256];  /* all of that, in words */
} convoke_violation;

/* As convoke_call. Returns CONVOKE_OK, or else CONVOKE_VIOLATION and fills `violation`, which may be null. */
CONVOKE_API convoke_status convoke_guarded_call(const convoke_plan* plan, void (*function)(void), void* result,
                                                void* const* args, convoke_violation* violation);

typedef void convoke_reporter(const convoke_violation* violation, void* user);

/* A callback that makes a guarded call to `function`, and tells `reporter` of each violation. */
CONVOKE_API convoke_status convoke_guard_new(const convoke_plan* plan, void (*function)(void),
                                             convoke_reporter* reporter, void* user, convoke_callback** out);

/* NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#ifdef _MSC_VER
#include <convoke/msvc.h>
#endif

#endif
