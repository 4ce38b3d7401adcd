/* mlockall counts all of a process's address space against its limit, which is usually 8 MiB. */

#include <sys/mman.h>
#include <unistd.h>

#include "both.h"

int main(void) {
    REQUIRE(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    ffi_type* params[9] = {&ffi_type_sint};
    ffi_cif cif;
    for (unsigned number = 0; number < 256; ++number) {
        for (unsigned bit = 0; bit < 8; ++bit)
            params[bit + 1] = (number >> bit & 1) != 0 ? &ffi_type_float : &ffi_type_uchar;
        REQUIRE(ffi_prep_cif(&cif, FFI_DEFAULT_ABI, 9, &ffi_type_sint, params) == FFI_OK);
        unary* closure = negating_closure(&cif);
        for (int i = 0; i < 300; ++i) {
            ffi_sarg result = 0;
            ffi_call(&cif, FFI_FN(closure), &result, (void*[]){&i, &i, &i, &i, &i, &i, &i, &i, &i});
            REQUIRE(result == -i);
        }
    }
    for (int i = 0; i < 1000; ++i) REQUIRE(negating_closure(&cif) != NULL);

    /* A privileged process has no limit, so this is what the kernel would have counted. */
    char pages[32] = "";
    FILE* sizes = fopen("/proc/self/statm", "r");
    REQUIRE(sizes != NULL && fgets(pages, sizeof pages, sizes) != NULL);
    const long bytes = strtol(pages, NULL, 10) * getpagesize();
    printf("%ld KiB\n", bytes >> 10);
    REQUIRE(bytes > 0 && bytes < 5 << 20);
}
