/* What the harness tells the engine, and what it hears back. The engine is a client of one of
   Convoke's public interfaces, and stands in for a compiled caller or callee on the target.

   Every member has 32 bits or is text, so that all targets lay these out as the harness does. */
#pragma once

#include <stdint.h>

#include "../protocol.h"

/* NOLINTBEGIN(modernize-*): this is C. */

/* Offsets in the shared block. */
#define ENGINE_ROWS SHARED_ENGINE /* more sets of arguments */
#define ENGINE_ORDER (SHARED_ENGINE + 12288)
#define ENGINE_SCENE (SHARED_ENGINE + 16384)
#define ENGINE_FINDINGS (SHARED_ENGINE + 18432)

/* Places in `symbols_` that the engine fills: its stand-in for a compiled caller, and its callback. */
#define ENGINE_CALLER 2
#define ENGINE_CALLBACK 3

enum { max_params = 32, max_fields = 32, max_types = 1024, max_result_size = 4096 };

/* The first three read a struct at ENGINE_ORDER. */
enum Order {
    order_type,
    order_plan,
    order_callback,
    order_free_types,
    order_free_all,
    order_expect_interpreted,
    order_expect_compiled,
    order_compile,
    /* Two threads call the callback through plan 0 at once, while both get compiled. ENGINE_ROWS has
       the mask of the given values. */
    order_race,
    /* A child process follows the script up to `order_join`. */
    order_fork,
    order_join
};

enum TypeForm {
    form_scalar,
    form_array,
    form_vector,
    form_complex,
    form_natural,
    form_packed,
    form_explicit,
    form_aligned,
    form_class
};

/* Types are numbered in the order of their making. */
struct TypeOrder {
    uint32_t form;
    /* A convoke_kind, or the number of the element, or of a class's members. */
    uint32_t part;
    uint32_t count, size, align, required_align, is_union;
    /* Of a class. It has a lifetime if it is the type of parameter `param`. */
    uint32_t traits, has_lifetime, param, destructors;
    struct FieldOrder {
        uint32_t type, offset, kind, bit_offset, bit_width, align;
    } fields[max_fields];
};

struct PlanOrder {
    /* 0 or 1. */
    uint32_t plan;
    uint32_t convention, compiler, regparm, role, is_variadic, named_count, is_virtual, slot;
    int32_t this_offset;
    uint32_t result, count, params[max_params];
    /* Of a custom convention. An empty place is none. */
    uint32_t is_custom, has_spoiled;
    char result_place[16], places[max_params][16], spoiled[400];
};

enum CallbackForm { form_handler, form_adapter, form_guard };

/* Plan 0 describes the callback, and plan 1 an adapter's function. */
struct CallbackOrder {
    uint32_t form;
    /* A place in `symbols_`. */
    uint32_t function;
    /* A bit for each parameter whose value is bound, and is to be found at ENGINE_ROWS. */
    uint32_t bound;
};

enum Manner { manner_plain, manner_guarded, manner_batch };
enum Widening { widening_none, widening_zero, widening_sign };

/* What the engine's caller and its handler know of the call. */
struct Scene {
    uint32_t manner, rows, is_virtual, slot;
    int32_t this_offset;
    /* The part of the shared block that holds the arguments. */
    uint32_t source, source_size;
    uint32_t count;
    struct SceneValue {
        uint32_t offset, size;
        /* What a handler may count on. */
        uint32_t align;
        uint32_t widening;
        int32_t stride;
    } result, params[max_params];
};

/* The harness clears it before each trial. */
struct Findings {
    /* The first promise of the interface that was broken. */
    char complaint[160];
    /* The runtime has said that it cannot compile this. */
    uint32_t stays_interpreted;
    uint32_t violations;
    struct Reported {
        int32_t stack_drift, x87_drift;
        uint32_t integer_registers, vector_registers, direction_flag;
    } violation;
    /* What the runtime did with each parameter's lifetime. Addresses are cut to 32 bits. */
    struct Life {
        uint32_t copies, copied_to, destructions, destroyed_at;
    } lives[max_params];
};

/* NOLINTEND(modernize-*) */
