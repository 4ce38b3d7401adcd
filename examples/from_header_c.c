/* Goes from a header and a library to a call, without describing a type. */
#include <convoke/headers.h>
#include <stdio.h>

int main(void) {
    convoke_header* libm = convoke_header_open("libm.so.6", "#include <math.h>", NULL);
    const convoke_function* function = libm != NULL ? convoke_header_function(libm, "hypot", NULL) : NULL;
    if (function == NULL) {
        fprintf(stderr, "%s\n", convoke_header_error());
        return 1;
    }

    double x = 3, y = 4, length = 0;
    void* args[] = {&x, &y};
    convoke_call(function->plan, function->address, &length, args);
    printf("%g\n", length);
    convoke_header_free(libm);
    return 0;
}
