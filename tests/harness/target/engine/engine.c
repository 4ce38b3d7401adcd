/* Stands in for a compiled caller and a compiled callee, whichever interface lies between. */
#include "engine.h"

#include <string.h>

/* The harness writes it: CLOBBER overwrites every register that this compiler lets it. */
#include "clobber.h"

enum { guard_size = 64, guard_byte = 0x5a, max_slots = 8 };

static int is_racing;

int require(int holds, const char* complaint) {
    if (!holds && FINDINGS->complaint[0] == 0) strncat(FINDINGS->complaint, complaint, sizeof FINDINGS->complaint - 1);
    return holds;
}

void widen(const struct SceneValue* value, const void* from, void* to, size_t size) {
    const int is_negative = value->widening == widening_sign && ((const signed char*)from)[value->size - 1] < 0;
    memmove(to, from, value->size);
    memset((char*)to + value->size, is_negative ? 0xff : 0, size - value->size);
}

static void keep(const struct SceneValue* value, const void* bytes) {
    uint32_t* kept_size = (uint32_t*)(void*)(shared_ + SHARED_KEPT_SIZE);
    const uint32_t size = value->widening != widening_none ? 8 : value->size;
    widen(value, bytes, shared_ + SHARED_KEPT + *kept_size, size);
    *kept_size += size;
}

/* Threads cannot share the kept values, so a race compares them on the spot. */
static int is_given(const struct SceneValue* value, const unsigned char* found) {
    const unsigned char* mask = shared_ + ENGINE_ROWS + (value->offset - SHARED_GIVEN);
    for (uint32_t index = 0; index < value->size; ++index) {
        if (((found[index] ^ shared_[value->offset + index]) & mask[index]) != 0) return 0;
    }
    return 1;
}

void handle(void* result, void* const* args) {
    for (uint32_t index = 0; index < SCENE->count; ++index) {
        const struct SceneValue* param = &SCENE->params[index];
        require((Word)args[index] % param->align == 0, "an argument is misaligned");
        if (is_racing) {
            require(is_given(param, args[index]), "an argument is wrong");
        } else {
            keep(param, args[index]);
        }
    }
    require((Word)result % SCENE->result.align == 0, "the room for the result is misaligned");
    if (SCENE->result.size != 0) memcpy(result, shared_ + SCENE->result.offset, SCENE->result.size);
    CLOBBER;
}

static void point_to_arguments(void** args) {
    for (uint32_t index = 0; index < SCENE->count; ++index) args[index] = shared_ + SCENE->params[index].offset;
}

static uint32_t checksum(const void* bytes, size_t size) {
    uint32_t sum = 0;
    for (size_t index = 0; index < size; ++index) sum = sum * 31 + ((const unsigned char*)bytes)[index];
    return sum;
}

static int is_guard(const unsigned char* bytes) {
    return bytes[0] == guard_byte && memcmp(bytes, bytes + 1, guard_size - 1) == 0;
}

/* The callee must find `base` as `this`, which then is kept as if it were the given one. */
static void call_virtually(void* result, void** args) {
    Code* table[max_slots] = {0};
    table[SCENE->slot] = probe_entry;
    Code** base = table;
    Word object = (Word)&base - (Word)SCENE->this_offset;
    void* given = args[0];
    args[0] = &object;
    client_call(NULL, result, args);
    args[0] = given;
    require(*(void**)(void*)(shared_ + SHARED_KEPT) == &base, "`this` is not the base that has the method");
    memcpy(shared_ + SHARED_KEPT, given, sizeof base);
}

static void call(void) {
    const struct SceneValue* result = &SCENE->result;
    const size_t room_size = (size_t)result->size * SCENE->rows;
    unsigned char* room = shared_ + SHARED_RESULT + guard_size;
    unsigned char* first = result->stride < 0 ? room + room_size - result->size : room;
    memset(room - guard_size, guard_byte, guard_size + room_size + guard_size);

    void* args[max_params] = {0};
    point_to_arguments(args);
    Word object = 0;
    if (SCENE->this_offset != 0 && !SCENE->is_virtual) {
        object = *(Word*)args[0] - (Word)SCENE->this_offset;
        args[0] = &object;
    }
    const size_t args_size = SCENE->count * sizeof *args;
    const uint32_t before = checksum(shared_ + SCENE->source, SCENE->source_size) + checksum(args, args_size);
    const Word object_before = object;

    if (SCENE->is_virtual) {
        call_virtually(first, args);
    } else {
        client_call(probe_entry, first, args);
    }

    const uint32_t after = checksum(shared_ + SCENE->source, SCENE->source_size) + checksum(args, args_size);
    require(before == after && object == object_before, "the call changes its arguments");
    require(is_guard(room - guard_size) && is_guard(room + room_size), "the call writes outside its result");
    for (int32_t row = 0; row < (int32_t)SCENE->rows; ++row) keep(result, first + row * result->stride);
}

static void call_own_callback(void) {
    _Alignas(64) unsigned char result[max_result_size];
    void* args[max_params];
    point_to_arguments(args);
    memset(result, guard_byte, SCENE->result.size);
    client_call((Code*)symbols_[ENGINE_CALLBACK], result, args);
    require(is_given(&SCENE->result, result), "the result is wrong");
}

static void race(void) {
    call_own_callback();
    client_compile(call_own_callback);
    call_own_callback();
}

void engine_obey(unsigned order) {
    const void* details = shared_ + ENGINE_ORDER;
    symbols_[ENGINE_CALLER] = (Word)call;
    switch (order) {
    case order_type: client_describe(details); break;
    case order_plan: client_plan(details); break;
    case order_callback: symbols_[ENGINE_CALLBACK] = (Word)client_callback(details); break;
    case order_free_types: client_free_types(); break;
    case order_free_all: client_free_all(); break;
    case order_expect_interpreted: client_expect(0); break;
    case order_expect_compiled: client_expect(1); break;
    case order_compile: client_compile(NULL); break;
    case order_race:
        is_racing = 1;
        run_on_two_threads(race);
        is_racing = 0;
        break;
    case order_fork: start_child(); break;
    case order_join: end_child(); break;
    default: require(0, "the engine has no such order");
    }
}
