// libstdc++'s containers call these when they fail. With them, a host links against libc++abi alone.

#include <stdlib.h>

void too_long(void) __asm__("_ZSt20__throw_length_errorPKc");
void too_many(void) __asm__("_ZSt28__throw_bad_array_new_lengthv");
void no_memory(void) __asm__("_ZSt17__throw_bad_allocv");

void too_long(void) { abort(); }
void too_many(void) { abort(); }
void no_memory(void) { abort(); }
