/* Keeps the shared libraries free of libgcc_s, as the C library keeps itself: whoever throws has loaded it. */

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

static void* unwinder_function(const char* name) {
    void* library = dlopen("libgcc_s.so.1", RTLD_NOW);
    void* function = library != NULL ? dlsym(library, name) : NULL;
    if (function == NULL) abort();
    return function;
}

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the compiler calls these by name. */

/* Arm's personality routines take three words, and the others five. */
typedef int personality(uintptr_t, uintptr_t, uint64_t, void*, void*);

int __gcc_personality_v0(uintptr_t a, uintptr_t b, uint64_t c, void* d, void* e) {
    return ((personality*)unwinder_function("__gcc_personality_v0"))(a, b, c, d, e);
}

/* Not declared as never returning, so that this is a tail call, and leaves no frame. */
void convoke_resume(void* exception) __asm__("_Unwind_Resume");
void convoke_resume(void* exception) { ((void (*)(void*))unwinder_function("_Unwind_Resume"))(exception); }

#ifdef __arm__
/* Arm's unwind tables name these only to link an unwinder. The one that runs uses its own. */
void __aeabi_unwind_cpp_pr0(void) {}
void __aeabi_unwind_cpp_pr1(void) {}
#endif

/* NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming) */
