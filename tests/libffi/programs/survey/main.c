#define _GNU_SOURCE
#include <dlfcn.h>

#include "survey.h"

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    Dl_info library;
    if (dladdr(dlsym(RTLD_DEFAULT, "ffi_call"), &library) != 0) fprintf(stderr, "%s\n", library.dli_fname);
    show_header();
    show_calls();
    show_raw_api();
    puts("complete");
    return 0;
}
