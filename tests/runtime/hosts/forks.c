/* jemalloc takes its locks for `fork`. Meanwhile a thread frees more than its own cache holds. */

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "both.h"

static void make_and_free(int count) {
    enum { most = 800 };
    convoke_callback* adapters[most];
    void* closures[most];
    for (int i = 0; i < count; ++i) {
        convoke_plan* plan = unary_plan();
        REQUIRE(convoke_adapter_new(plan, plan, (void (*)(void))negate, NULL, &adapters[i]) == CONVOKE_OK);
        convoke_plan_free(plan);
        closures[i] = ffi_closure_alloc(sizeof(ffi_closure), &(void*){NULL});
    }
    for (int i = 0; i < count; ++i) {
        REQUIRE(((unary*)convoke_callback_address(adapters[i]))(i) == -i);
        convoke_callback_free(adapters[i]);
        ffi_closure_free(closures[i]);
    }
}

static void* keep_busy(void* unused) {
    for (;;) make_and_free(800);
    return unused;
}

int main(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, keep_busy, NULL) == 0);
    for (int round = 0; round < 200; ++round) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(60);
            make_and_free(50);
            _exit(0);
        }
        int status = -1;
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
    _exit(0);
}
