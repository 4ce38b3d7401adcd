/* What a user of libffi does with a cif and a closure: describe a struct, call, and be called back. */
#include <convoke/convoke.h>
#include <stdio.h>
#include <stdlib.h>

static void check(convoke_status status) {
    if (status == CONVOKE_OK) return;
    fprintf(stderr, "%s\n", convoke_status_text(status));
    exit(1);
}

static void compare(void* result, void* const* args, void* user) {
    const int* left = *(const int**)args[0];
    const int* right = *(const int**)args[1];
    *(int*)result = (*left - *right) * *(int*)user;
}

int main(void) {
    const convoke_type* number = convoke_scalar(CONVOKE_I32);
    const convoke_type* two_numbers[] = {number, number};
    convoke_type* div_type = NULL;
    convoke_plan* div_plan = NULL;
    check(convoke_struct_new(two_numbers, 2, &div_type));
    check(convoke_plan_new(CONVOKE_DEFAULT, div_type, two_numbers, 2, &div_plan));
    convoke_type_free(div_type);

    int dividend = 17, divisor = 5;
    void* args[] = {&dividend, &divisor};
    div_t parts;
    convoke_call(div_plan, (void (*)(void))div, &parts, args);
    convoke_plan_free(div_plan);
    printf("%d %d\n", parts.quot, parts.rem);

    const convoke_type* two_pointers[] = {convoke_scalar(CONVOKE_POINTER), convoke_scalar(CONVOKE_POINTER)};
    convoke_plan* order_plan = NULL;
    convoke_callback* order = NULL;
    int direction = -1;
    check(convoke_plan_new(CONVOKE_DEFAULT, number, two_pointers, 2, &order_plan));
    check(convoke_callback_new(order_plan, compare, &direction, &order));
    convoke_plan_free(order_plan);

    int values[] = {2, 3, 1};
    qsort(values, 3, sizeof *values, (int (*)(const void*, const void*))convoke_callback_address(order));
    convoke_callback_free(order);
    printf("%d %d %d\n", values[0], values[1], values[2]);
    return 0;
}
