/* A printf-style callback that reads its own arguments, and a va_list made of run-time values. */
#include <convoke/variadic.h>
#include <stdio.h>
#include <stdlib.h>

static void check(convoke_status status) {
    if (status == CONVOKE_OK) return;
    fprintf(stderr, "%s\n", convoke_status_text(status));
    exit(1);
}

/* void log(const char* format, ...), where the first variadic argument is a level. */
static void on_log(void* result, void* const* args, convoke_varargs* rest, void* stream) {
    int level = 0;
    va_list list;
    (void)result;
    check(convoke_varargs_next(rest, convoke_scalar(CONVOKE_I32), &level));
    check(convoke_varargs_to_c(rest, &list));
    fprintf(stream, "[%d] ", level);
    vfprintf(stream, *(const char**)args[0], list);
    va_end(list);
}

static void log_through_a_callback(void) {
    const convoke_type* text = convoke_scalar(CONVOKE_POINTER);
    convoke_plan* plan = NULL;
    convoke_callback* callback = NULL;
    check(convoke_variadic_plan_new(CONVOKE_DEFAULT, convoke_scalar(CONVOKE_VOID), &text, 1, 1, &plan));
    check(convoke_variadic_callback_new(plan, on_log, stdout, &callback));
    ((void (*)(const char*, ...))convoke_callback_address(callback))("%s is %.1f%% full\n", 2, "disk", 93.5);
    convoke_callback_free(callback);
    convoke_plan_free(plan);
}

static void print_a_list(void) {
    const int count = 3;
    const double price = 1.25;
    const convoke_type* types[] = {convoke_scalar(CONVOKE_I32), convoke_scalar(CONVOKE_F64)};
    const void* values[] = {&count, &price};
    convoke_varargs* made = NULL;
    va_list list;
    check(convoke_varargs_new(CONVOKE_DEFAULT, types, values, 2, &made));
    check(convoke_varargs_to_c(made, &list));
    vprintf("%d at %.2f\n", list);
    va_end(list);
    convoke_varargs_free(made);
}

int main(void) {
    log_through_a_callback();
    print_a_list();
    return 0;
}
