/* The survey prints what a program can observe of libffi, so that two libraries can be compared. */
#include <ffi.h>
#include <stdio.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define SHOW(value) printf("%s = %lld\n", #value, (long long)(value))

/* Every result is shown at first, and again once Convoke has compiled the signature. */
#define SHOW_COLD_AND_HOT(value)                                  \
    for (int use = 0; use < 400; ++use) {                         \
        const long long found = (long long)(value);               \
        if (use % 399 == 0) printf("%s = %lld\n", #value, found); \
    }

void show_header(void);
void show_calls(void);
void show_raw_api(void);
