/* Implements a COM interface in C: a table of callbacks, and an object that points to it. */
#include <convoke/convoke.h>
#include <stdio.h>

#ifdef __i386__
#define COM_CALL __attribute__((stdcall))
#define COM_CONVENTION CONVOKE_STDCALL
#else
#define COM_CALL
#define COM_CONVENTION CONVOKE_DEFAULT
#endif

/* The interface as its users declare it. */
typedef struct Counted Counted;
typedef struct {
    unsigned(COM_CALL* AddRef)(Counted* self);
    unsigned(COM_CALL* Release)(Counted* self);
} CountedMethods;
struct Counted {
    const CountedMethods* methods;
};

typedef struct {
    Counted base;
    int references;
} Object;

static void count(void* result, void* const* args, void* step) {
    Object* self = *(Object**)args[0];
    *(unsigned*)result = (unsigned)(self->references += *(int*)step);
}

int main(void) {
    const convoke_type* self = convoke_scalar(CONVOKE_POINTER);
    const convoke_signature signature = {
        .convention = COM_CONVENTION, .result = convoke_scalar(CONVOKE_U32), .params = &self, .count = 1};
    const convoke_details details = {.role = CONVOKE_METHOD};
    int steps[] = {+1, -1};
    convoke_plan* plan = NULL;
    convoke_callback* callbacks[2] = {NULL, NULL};
    union {
        void (*slots[2])(void);
        CountedMethods methods;
    } table;

    convoke_status status = convoke_plan_with(&signature, &details, &plan);
    for (int slot = 0; slot < 2 && status == CONVOKE_OK; ++slot) {
        status = convoke_callback_new(plan, count, &steps[slot], &callbacks[slot]);
        table.slots[slot] = convoke_callback_address(callbacks[slot]);
    }
    Object object = {{&table.methods}, 1};
    if (status != CONVOKE_OK) {
        fprintf(stderr, "%s\n", convoke_status_text(status));
        return 1;
    }

    Counted* counted = &object.base;
    printf("%u\n", counted->methods->AddRef(counted));
    printf("%u\n", counted->methods->Release(counted));

    for (int slot = 0; slot < 2; ++slot) convoke_callback_free(callbacks[slot]);
    convoke_plan_free(plan);
    return 0;
}
