/* The least of a language binding: it looks a header over, and calls often enough to compile. */
#include <convoke/headers.h>
#include <stdio.h>

int run_binding(void) {
    if (convoke_header_open(NULL, "#error on purpose", NULL) != NULL) return 1;
    convoke_header* libm = convoke_header_open("libm.so.6", "#include <math.h>", NULL);
    const convoke_function* function = convoke_header_function(libm, "floor", NULL);
    const convoke_declared* pi = convoke_header_find(libm, CONVOKE_SORT_CONSTANT, "M_PI");
    if (function == NULL || pi == NULL) return puts(convoke_header_error()), 1;

    double sum = 0;
    for (int turn = 0; turn < 1000; ++turn) {
        double result = 0;
        convoke_call(function->plan, function->address, &result, (void*[]){(void*)pi->value});
        sum += result;
    }
    printf("%g %d\n", sum, convoke_plan_is_compiled(function->plan));
    convoke_header_free(libm);
    return 0;
}
