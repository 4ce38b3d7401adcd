/* Two unwinders know nothing of each other here: GCC's reads tables, and SEH a chain of records on the stack. */

#include <stddef.h>
#include <windows.h>

struct pending {
    EXCEPTION_REGISTRATION_RECORD record;
    void (*cleanup)(void*);
    void* context;
};

static NT_TIB* this_thread(void) {
    NT_TIB* thread = NULL;
    __asm__("movl %%fs:%c1, %0" : "=r"(thread) : "i"(offsetof(NT_TIB, Self)));
    return thread;
}

/* Once only, even if it throws. */
static void run(struct pending* pending) {
    void (*cleanup)(void*) = pending->cleanup;
    pending->cleanup = NULL;
    if (cleanup != NULL) cleanup(pending->context);
}

static void unlink_and_run(struct pending* pending) {
    this_thread()->ExceptionList = pending->record.Next;
    run(pending);
}

static EXCEPTION_DISPOSITION NTAPI when_raised(EXCEPTION_RECORD* exception, void* frame, CONTEXT* context,
                                               void* dispatcher) {
    (void)context;
    (void)dispatcher;
    if ((exception->ExceptionFlags & EXCEPTION_UNWINDING) != 0) run(frame);
    return ExceptionContinueSearch;
}

void convoke_finally(void (*body)(void*), void* body_context, void (*cleanup)(void*), void* cleanup_context) {
    struct pending pending __attribute__((cleanup(unlink_and_run))) = {
        {{this_thread()->ExceptionList}, {when_raised}}, cleanup, cleanup_context};
    this_thread()->ExceptionList = &pending.record;
    body(body_context);
}
