/* libffi's interface, as Convoke's libffi.so.8 implements it. Names, numbers and layouts are those
   of libffi 3.4 to 3.8, so a program built against either runs on both. */
#ifndef LIBFFI_H
#define LIBFFI_H

#include <limits.h>
#include <stddef.h>

#include "ffitarget.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-*, bugprone-macro-parentheses): this is C. */

#define FFI_VERSION_STRING "3.8.0"
#define FFI_VERSION_NUMBER 30800

#define FFI_API __attribute__((visibility("default")))
#define FFI_EXTERN extern FFI_API

#define FFI_FN(function) ((void (*)(void))function)
#define FFI_CL(function) ((void*)(function))

typedef enum { FFI_OK, FFI_BAD_TYPEDEF, FFI_BAD_ABI, FFI_BAD_ARGTYPE } ffi_status;

FFI_API const char* ffi_get_version(void);
FFI_API unsigned long ffi_get_version_number(void);
FFI_API unsigned int ffi_get_default_abi(void);
FFI_API size_t ffi_get_closure_size(void);

/* Only in Convoke's library: from its return on, no executable memory is made. CONVOKE_STAY_INTERPRETED=1 in the
   environment does the same from the start. */
FFI_API void convoke_libffi_stay_interpreted(void);

/* Types */

#define FFI_TYPE_VOID 0
#define FFI_TYPE_INT 1
#define FFI_TYPE_FLOAT 2
#define FFI_TYPE_DOUBLE 3
#ifdef __arm__
#define FFI_TYPE_LONGDOUBLE FFI_TYPE_DOUBLE
#else
#define FFI_TYPE_LONGDOUBLE 4
#endif
#define FFI_TYPE_UINT8 5
#define FFI_TYPE_SINT8 6
#define FFI_TYPE_UINT16 7
#define FFI_TYPE_SINT16 8
#define FFI_TYPE_UINT32 9
#define FFI_TYPE_SINT32 10
#define FFI_TYPE_UINT64 11
#define FFI_TYPE_SINT64 12
#define FFI_TYPE_STRUCT 13
#define FFI_TYPE_POINTER 14
#define FFI_TYPE_COMPLEX 15
#define FFI_TYPE_UINT128 16
#define FFI_TYPE_SINT128 17
#define FFI_TYPE_VECTOR 18
#define FFI_TYPE_LAST FFI_TYPE_VECTOR

/* For a struct or a vector, leave size and alignment 0 to have them computed. */
typedef struct _ffi_type {
    size_t size;
    unsigned short alignment;
    unsigned short type;
    struct _ffi_type** elements; /* ends with a null */
} ffi_type;

FFI_EXTERN ffi_type ffi_type_void, ffi_type_pointer;
FFI_EXTERN ffi_type ffi_type_uint8, ffi_type_uint16, ffi_type_uint32, ffi_type_uint64;
FFI_EXTERN ffi_type ffi_type_sint8, ffi_type_sint16, ffi_type_sint32, ffi_type_sint64;
FFI_EXTERN ffi_type ffi_type_float, ffi_type_double, ffi_type_longdouble;
FFI_EXTERN ffi_type ffi_type_complex_float, ffi_type_complex_double, ffi_type_complex_longdouble;
#ifdef FFI_TARGET_HAS_INT128
FFI_EXTERN ffi_type ffi_type_uint128, ffi_type_sint128;
#endif

/* libffi 3.4.4 has no such symbols there. */
#ifdef __arm__
#define ffi_type_longdouble ffi_type_double
#define ffi_type_complex_longdouble ffi_type_complex_double
#endif

#define ffi_type_schar ffi_type_sint8
#define ffi_type_sshort ffi_type_sint16
#define ffi_type_sint ffi_type_sint32
#define ffi_type_uchar ffi_type_uint8
#define ffi_type_ushort ffi_type_uint16
#define ffi_type_uint ffi_type_uint32
#if FFI_SIZEOF_ARG == 8
#define ffi_type_slong ffi_type_sint64
#define ffi_type_ulong ffi_type_uint64
#else
#define ffi_type_slong ffi_type_sint32
#define ffi_type_ulong ffi_type_uint32
#endif

/* Lays the struct out anew. `offsets` may be null. */
FFI_API ffi_status ffi_get_struct_offsets(ffi_abi abi, ffi_type* type, size_t* offsets);

/* Calls */

/* It may be copied, and needs no freeing. Its types must outlive it. */
typedef struct {
    ffi_abi abi;
    unsigned nargs;
    ffi_type** arg_types;
    ffi_type* rtype;
    unsigned bytes;
    unsigned flags;
#ifdef FFI_EXTRA_CIF_FIELDS
    FFI_EXTRA_CIF_FIELDS;
#endif
} ffi_cif;

FFI_API ffi_status ffi_prep_cif(ffi_cif* cif, ffi_abi abi, unsigned count, ffi_type* result, ffi_type** params);
FFI_API ffi_status ffi_prep_cif_var(ffi_cif* cif, ffi_abi abi, unsigned named_count, unsigned count, ffi_type* result,
                                    ffi_type** params);

/* `result` may be null. An integer result fills a whole ffi_arg. */
FFI_API void ffi_call(ffi_cif* cif, void (*function)(void), void* result, void** args);

/* Here these are no faster than ffi_call. */
typedef struct ffi_call_plan ffi_call_plan;
FFI_API ffi_call_plan* ffi_call_plan_alloc(ffi_cif* cif);
FFI_API void ffi_call_plan_invoke(ffi_call_plan* plan, void (*function)(void), void* result, void** args);
FFI_API size_t ffi_call_plan_size(ffi_call_plan* plan);
FFI_API void ffi_call_plan_free(ffi_call_plan* plan);

/* Closures */

typedef struct {
    __extension__ union {
        char tramp[FFI_TRAMPOLINE_SIZE];
        void* ftramp;
    };
    ffi_cif* cif;
    void (*fun)(ffi_cif*, void*, void**, void*);
    void* user_data;
} ffi_closure __attribute__((aligned(8)));

/* Returns the writable closure, and puts the address to call in `code`. */
FFI_API void* ffi_closure_alloc(size_t size, void** code);
FFI_API void ffi_closure_free(void* closure);

/* The closure comes from ffi_closure_alloc, or lies in memory that the program makes executable. */
FFI_API ffi_status ffi_prep_closure_loc(ffi_closure* closure, ffi_cif* cif,
                                        void (*handler)(ffi_cif*, void*, void**, void*), void* user, void* code);
FFI_API ffi_status ffi_prep_closure(ffi_closure* closure, ffi_cif* cif, void (*handler)(ffi_cif*, void*, void**, void*),
                                    void* user);

/* Go closures travel in the static chain register. The handler gets the closure as its user data. */
typedef struct {
    void* tramp;
    ffi_cif* cif;
    void (*fun)(ffi_cif*, void*, void**, void*);
} ffi_go_closure;

FFI_API ffi_status ffi_prep_go_closure(ffi_go_closure* closure, ffi_cif* cif,
                                       void (*handler)(ffi_cif*, void*, void**, void*));
FFI_API void ffi_call_go(ffi_cif* cif, void (*function)(void), void* result, void** args, void* closure);

/* The raw APIs: arguments packed into words, with structs by address. Java's form gives 64-bit
   integers and doubles two words each. Where the raw API is native, its calls and closures take the
   words as the stack holds them, with structs in line. */

typedef union {
    ffi_sarg sint;
    ffi_arg uint;
    float flt;
    char data[FFI_SIZEOF_ARG];
    void* ptr;
} ffi_raw;
typedef ffi_raw ffi_java_raw;

#if FFI_NATIVE_RAW_API
#define CONVOKE_RAW_TRANSLATION
#else
#define CONVOKE_RAW_TRANSLATION void (*translate_args)(ffi_cif*, void*, void**, void*), *this_closure;
#endif
#define CONVOKE_RAW_CLOSURE                            \
    struct {                                           \
        char tramp[FFI_TRAMPOLINE_SIZE];               \
        ffi_cif* cif;                                  \
        CONVOKE_RAW_TRANSLATION                        \
        void (*fun)(ffi_cif*, void*, ffi_raw*, void*); \
        void* user_data;                               \
    }
typedef CONVOKE_RAW_CLOSURE ffi_raw_closure;
typedef CONVOKE_RAW_CLOSURE ffi_java_raw_closure;
#undef CONVOKE_RAW_CLOSURE
#undef CONVOKE_RAW_TRANSLATION

FFI_API size_t ffi_raw_size(ffi_cif* cif);
FFI_API void ffi_ptrarray_to_raw(ffi_cif* cif, void** args, ffi_raw* raw);
FFI_API void ffi_raw_to_ptrarray(ffi_cif* cif, ffi_raw* raw, void** args);
FFI_API void ffi_raw_call(ffi_cif* cif, void (*function)(void), void* result, ffi_raw* raw);
FFI_API ffi_status ffi_prep_raw_closure(ffi_raw_closure* closure, ffi_cif* cif,
                                        void (*handler)(ffi_cif*, void*, ffi_raw*, void*), void* user);
FFI_API ffi_status ffi_prep_raw_closure_loc(ffi_raw_closure* closure, ffi_cif* cif,
                                            void (*handler)(ffi_cif*, void*, ffi_raw*, void*), void* user, void* code);

FFI_API size_t ffi_java_raw_size(ffi_cif* cif);
FFI_API void ffi_java_ptrarray_to_raw(ffi_cif* cif, void** args, ffi_java_raw* raw);
FFI_API void ffi_java_raw_to_ptrarray(ffi_cif* cif, ffi_java_raw* raw, void** args);
#if !FFI_NATIVE_RAW_API
FFI_API void ffi_java_raw_call(ffi_cif* cif, void (*function)(void), void* result, ffi_java_raw* raw);
FFI_API ffi_status ffi_prep_java_raw_closure(ffi_java_raw_closure* closure, ffi_cif* cif,
                                             void (*handler)(ffi_cif*, void*, ffi_java_raw*, void*), void* user);
FFI_API ffi_status ffi_prep_java_raw_closure_loc(ffi_java_raw_closure* closure, ffi_cif* cif,
                                                 void (*handler)(ffi_cif*, void*, ffi_java_raw*, void*), void* user,
                                                 void* code);
#endif

/* NOLINTEND(modernize-*, bugprone-macro-parentheses) */

#ifdef __cplusplus
}
#endif

#endif
