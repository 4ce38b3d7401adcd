/* Keeps the DLL free of libgcc's. GCC's exceptions can only leave a module through that one, which the program
   has then loaded. */

#include <stdint.h>
#include <windows.h>

typedef void any_function(void);

static any_function* unwinder_function(const char* name) {
    HMODULE library = GetModuleHandleW(L"libgcc_s_dw2-1.dll");
    return library != NULL ? (any_function*)GetProcAddress(library, name) : NULL;
}

void __register_frame(void* frames) {
    any_function* function = unwinder_function("__register_frame");
    if (function != NULL) ((void (*)(void*))function)(frames);
}

typedef int personality(int, int, uint64_t, void*, void*);

int __gcc_personality_v0(int version, int actions, uint64_t kind, void* exception, void* context) {
    return ((personality*)unwinder_function("__gcc_personality_v0"))(version, actions, kind, exception, context);
}

/* Not declared as never returning, so that this is a tail call, and leaves no frame. */
void convoke_resume(void* exception) __asm__("__Unwind_Resume");
void convoke_resume(void* exception) { ((void (*)(void*))unwinder_function("_Unwind_Resume"))(exception); }
