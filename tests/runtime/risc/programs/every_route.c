/* Takes each route to a handler, interpreted and compiled, and prints how many frames an unwinder sees there. The
   argument is the page size that the emulator was given. */

#include <convoke/convoke.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <unwind.h>

static int is_traced;

static _Unwind_Reason_Code count_frame(struct _Unwind_Context* context, void* count) {
    (void)context;
    ++*(int*)count;
    return _URC_NO_REASON;
}

static void increment(void* result, void* const* args, void* user) {
    (void)user;
    *(int*)result = *(int*)args[0] + 1;
    if (!is_traced) return;
    int frames = 0;
    _Unwind_Backtrace(count_frame, &frames);
    printf("%d\n", frames);
#ifdef __aarch64__
    /* A hint that means nothing, for the reader of the trace. */
    __asm__ volatile("hint 127");
#endif
}

static void take_each_route(const convoke_plan* plan, const convoke_callback* callback) {
    void (*const function)(void) = convoke_callback_address(callback);
    int value = 6, results[10] = {0};
    void* args[] = {&value};
    convoke_call(plan, function, &results[8], args);
    convoke_guarded_call(plan, function, &results[9], args, NULL);
    convoke_call_batch(plan, function, 8, &(convoke_column){results, sizeof(int)}, &(convoke_column){&value, 0});
    for (int i = 0; i < 10; ++i) {
        if (results[i] != 7) abort();
    }
}

int main(int count, char** arguments) {
    is_traced = count == 1;
    if (!is_traced && strtol(arguments[1], NULL, 10) != getpagesize()) return 2;
    const convoke_type* number = convoke_scalar(CONVOKE_I32);
    convoke_plan* plan = NULL;
    convoke_callback* callback = NULL;
    convoke_callback* adapter = NULL;
    convoke_plan_new(CONVOKE_DEFAULT, number, &number, 1, &plan);
    /* Past the trampolines in the library's text, and past one block of them. */
    for (int i = 0; i < (is_traced ? 1 : 10000); ++i) {
        if (convoke_callback_new(plan, increment, NULL, &callback) != CONVOKE_OK) return 3;
    }
    convoke_adapter_new(plan, plan, convoke_callback_address(callback), NULL, &adapter);
    take_each_route(plan, adapter);
    if (convoke_plan_compile(plan) != CONVOKE_OK || convoke_callback_compile(adapter) != CONVOKE_OK) return 4;
    take_each_route(plan, adapter);
    return 0;
}
