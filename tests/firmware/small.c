/* Builds a type, calls a function and makes a callback. Its image must fit in 16 KB of flash. */

#include <convoke/convoke.h>

#include "board.h"

struct reading {
    int32_t value;
    uint8_t channel;
};

static int32_t scale(struct reading reading, int32_t factor) { return reading.value * factor + reading.channel; }

static void add_offset(void* result, void* const* args, void* user) {
    *(int32_t*)result = scale(*(struct reading*)args[0], *(int32_t*)args[1]) + *(int32_t*)user;
}

int main(void) {
    const convoke_type* integer = convoke_scalar(CONVOKE_I32);
    const convoke_type* fields[] = {integer, convoke_scalar(CONVOKE_U8)};
    convoke_type* reading_type;
    EXPECT(convoke_struct_new(fields, 2, &reading_type) == CONVOKE_OK);
    const convoke_type* params[] = {reading_type, integer};
    convoke_plan* plan;
    EXPECT(convoke_plan_new(CONVOKE_DEFAULT, integer, params, 2, &plan) == CONVOKE_OK);
    convoke_type_free(reading_type);

    struct reading reading = {20, 3};
    int32_t factor = 5;
    int32_t result = 0;
    void* args[] = {&reading, &factor};
    convoke_call(plan, (void (*)(void))scale, &result, args);
    EXPECT(result == 103);

    int32_t offset = 1000;
    convoke_callback* callback;
    EXPECT(convoke_callback_new(plan, add_offset, &offset, &callback) == CONVOKE_OK);
    EXPECT(((int32_t (*)(struct reading, int32_t))convoke_callback_address(callback))(reading, 2) == 1043);
    convoke_callback_free(callback);
    convoke_plan_free(plan);
    return 0;
}
