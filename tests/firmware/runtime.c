/* What is different in firmware: the pools, interrupts, and the float ABIs. */

#include <convoke/convoke.h>
#include <string.h>

#include "board.h"

typedef void function(void);

static convoke_plan* plan_of(convoke_kind kind, size_t count) {
    const convoke_type* params[] = {convoke_scalar(kind), convoke_scalar(kind)};
    convoke_plan* plan;
    EXPECT(convoke_plan_new(CONVOKE_DEFAULT, convoke_scalar(kind), params, count, &plan) == CONVOKE_OK);
    return plan;
}

static void add_user(void* result, void* const* args, void* user) { *(int*)result = *(int*)args[0] + (int)user; }

static int call_int(const convoke_callback* callback, int value) {
    return ((int (*)(int))convoke_callback_address(callback))(value);
}

/* The most fields that one struct can have just now. */
static size_t room_in_fields(void) {
    static const convoke_type* fields[POOL_BYTES];
    for (size_t count = 1;; ++count) {
        fields[count - 1] = convoke_scalar(CONVOKE_U8);
        convoke_type* type;
        const convoke_status status = convoke_struct_new(fields, count, &type);
        if (status == CONVOKE_OUT_OF_MEMORY) return count - 1;
        EXPECT(status == CONVOKE_OK);
        convoke_type_free(type);
    }
}

static void the_pool_runs_out_and_recovers(void) {
    static convoke_type* types[POOL_BYTES];
    const convoke_type* byte = convoke_scalar(CONVOKE_U8);
    size_t count = 0;
    while (convoke_array_new(byte, count + 1, &types[count]) == CONVOKE_OK) ++count;
    EXPECT(count > POOL_BYTES / 128 && types[count] == NULL);
    convoke_plan* plan;
    EXPECT(convoke_plan_new(CONVOKE_DEFAULT, byte, NULL, 0, &plan) == CONVOKE_OUT_OF_MEMORY && plan == NULL);
    for (size_t start = 0; start < 2; ++start) {
        for (size_t i = start; i < count; i += 2) {
            EXPECT(convoke_type_size(types[i]) == i + 1);
            convoke_type_free(types[i]);
        }
    }
}

static void callbacks_run_out_and_recover(void) {
    convoke_plan* plan = plan_of(CONVOKE_I32, 1);
    convoke_callback* callbacks[POOL_CALLBACKS];
    for (int i = 0; i < POOL_CALLBACKS; ++i)
        EXPECT(convoke_callback_new(plan, add_user, (void*)i, &callbacks[i]) == CONVOKE_OK);
    convoke_callback* extra;
    EXPECT(convoke_callback_new(plan, add_user, NULL, &extra) == CONVOKE_NO_EXECUTABLE_MEMORY && extra == NULL);
    for (int i = 0; i < POOL_CALLBACKS; ++i) {
        EXPECT(call_int(callbacks[i], 100) == 100 + i);
        convoke_callback_free(callbacks[i]);
    }
    EXPECT(convoke_callback_new(plan, add_user, (void*)7, &extra) == CONVOKE_OK);
    for (int i = 0; i < 1000; ++i) EXPECT(call_int(extra, i) == i + 7);
    EXPECT(convoke_plan_compile(plan) == CONVOKE_NO_EXECUTABLE_MEMORY && !convoke_callback_is_compiled(extra));
    convoke_callback_free(extra);
    convoke_plan_free(plan);
}

static float subtract(float a, float b) { return a - b; }

static void floats_follow_the_builds_abi(void) {
    convoke_plan* plan = plan_of(CONVOKE_F32, 2);
    convoke_plan* one = plan_of(CONVOKE_F32, 1);
    const float bound = 1.5F;
    convoke_callback* adapter;
    EXPECT(convoke_adapter_new(one, plan, (function*)subtract, (const void*[]){NULL, &bound}, &adapter) == CONVOKE_OK);
    EXPECT(((float (*)(float))convoke_callback_address(adapter))(4) == 2.5F);
    convoke_callback_free(adapter);
    convoke_plan_free(one);
    convoke_plan_free(plan);
#ifndef __ARM_FP
    EXPECT(convoke_plan_new(CONVOKE_AAPCS_VFP, convoke_scalar(CONVOKE_I32), NULL, 0, &plan) ==
           CONVOKE_UNSUPPORTED_CONVENTION);
#endif
}

__attribute__((naked)) static void offend(void) {
    __asm__("movs r5, #0\n mov r11, r5\n add sp, #8\n adds r0, #1\n bx lr");
}

static void the_guard_makes_an_offence_good(void) {
    convoke_plan* plan = plan_of(CONVOKE_I32, 1);
    int value = 41;
    convoke_violation violation;
    EXPECT(convoke_guarded_call(plan, offend, &value, (void*[]){&value}, &violation) == CONVOKE_VIOLATION);
    EXPECT(value == 42 && violation.stack_drift == 8 && violation.integer_registers == (1 << 5 | 1 << 11));
    EXPECT(strstr(violation.message, "did not preserve r5") != NULL);
    convoke_plan_free(plan);
}

static uint32_t interrupt_mask(void) {
    uint32_t mask;
    __asm__ volatile("mrs %0, primask" : "=r"(mask));
    return mask;
}

static void make_use_and_free(int number) {
    convoke_plan* plan = plan_of(CONVOKE_I32, 1 + (size_t)number % 2);
    convoke_callback* callback;
    EXPECT(convoke_callback_new(plan, add_user, (void*)number, &callback) == CONVOKE_OK);
    int result = 0;
    convoke_call(plan, convoke_callback_address(callback), &result, (void*[]){&number, &number});
    EXPECT(result == 2 * number);
    convoke_plan_free(plan);
    convoke_callback_free(callback);
}

static void the_interrupt_mask_stays_as_it_was(void) {
    __asm__ volatile("cpsid i");
    make_use_and_free(1);
    EXPECT(interrupt_mask() == 1);
    __asm__ volatile("cpsie i");
    make_use_and_free(2);
    EXPECT(interrupt_mask() == 0);
}

static volatile int ticks;

/* It keeps a block until the next tick, so that the pool is not left as the interrupted code found it. */
static void on_tick(void* result, void* const* args, void* user) {
    (void)result;
    (void)args;
    convoke_type** kept = user;
    EXPECT(*kept == NULL || convoke_type_size(*kept) == (size_t)ticks);
    convoke_type_free(*kept);
    make_use_and_free(++ticks);
    EXPECT(convoke_array_new(convoke_scalar(CONVOKE_U8), (size_t)ticks, kept) == CONVOKE_OK);
    SYST_RVR = 3000 + (uint32_t)ticks * 7 % 1999;
}

/* The handler is itself a callback, and both sides use both pools. */
static void interrupts_may_use_everything(void) {
    static _Alignas(128) function* table[vector_count];
    convoke_plan* plan = plan_of(CONVOKE_VOID, 0);
    convoke_type* kept = NULL;
    convoke_callback* handler;
    EXPECT(convoke_callback_new(plan, on_tick, &kept, &handler) == CONVOKE_OK);
    memcpy(table, vectors, sizeof table);
    table[systick_vector] = convoke_callback_address(handler);
    VTOR = (uint32_t)table;
    enum { enable = 1, interrupts = 2, processor_clock = 4 };
    SYST_RVR = 3000;
    SYST_CSR = enable | interrupts | processor_clock;
    int turns = 0;
    while (ticks < 5000) make_use_and_free(++turns);
    SYST_CSR = 0;
    __asm__ volatile("dsb\n isb" : : : "memory");
    EXPECT(turns > 1000);
    convoke_type_free(kept);
    convoke_callback_free(handler);
    convoke_plan_free(plan);
}

int main(void) {
    function* const tests[] = {the_pool_runs_out_and_recovers,     callbacks_run_out_and_recover,
                               floats_follow_the_builds_abi,       the_guard_makes_an_offence_good,
                               the_interrupt_mask_stays_as_it_was, interrupts_may_use_everything};
    const size_t room = room_in_fields();
    EXPECT(room > POOL_BYTES / 64);
    for (size_t i = 0; i < sizeof tests / sizeof *tests; ++i) {
        tests[i]();
        EXPECT(room_in_fields() == room);
    }
    return 0;
}
