/* convoke_finally for the shared libraries, which link no unwinder. A process may have GCC's or LLVM's or both, shared
   or private, and each understands only its own contexts. So the frame has a personality routine of its own, which runs
   the clean-up itself, and asks nothing of any unwinder but the one that called it. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <unwind.h>

struct pending {
    /* Its own address, and the complement, for as long as its frame has not been left. */
    uintptr_t marks[2];
    void (*cleanup)(void*);
    void* context;
};

/* An exception from the clean-up comes back to this frame, and must find it with nothing left to do. */
static void settle(void* record) {
    volatile struct pending* pending = record;
    void (*const cleanup)(void*) = pending->cleanup;
    pending->cleanup = NULL;
    if (cleanup != NULL) cleanup(pending->context);
    pending->marks[0] = pending->marks[1] = 0;
}

/* Settles the first frame above an address on the stack. */
__attribute__((no_sanitize("address", "thread"))) static void settle_above(uintptr_t address) {
    const volatile uintptr_t* word = (const uintptr_t*)address;
    while (word[0] != (uintptr_t)word || word[1] != ~(uintptr_t)word) ++word;
    settle((void*)word);
}

/* Null unless the module that holds `unwinder` exports it. */
static void* function_of(const void* unwinder, const char* name) {
    Dl_info module, owner;
    void* library = dladdr(unwinder, &module) != 0 ? dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void* function = dlsym(library != NULL ? library : RTLD_DEFAULT, name);
    if (library != NULL) dlclose(library);
    return function != NULL && dladdr(function, &owner) != 0 && owner.dli_fbase == module.dli_fbase ? function : NULL;
}

/* The search starts at the frame's stack pointer. A private unwinder cannot be asked for that, but it runs below the
   frames that it unwinds, and those that it has passed have lost their marks. */
#ifdef __arm__

__attribute__((used)) _Unwind_Reason_Code convoke_personality(_Unwind_State state, _Unwind_Control_Block* exception,
                                                              struct _Unwind_Context* context) {
    const void* unwinder = __builtin_return_address(0);
    if ((state & _US_ACTION_MASK) == _US_UNWIND_FRAME_STARTING) {
        __typeof__(_Unwind_VRS_Get)* read_register = function_of(unwinder, "_Unwind_VRS_Get");
        uintptr_t bottom = (uintptr_t)__builtin_frame_address(0);
        if (read_register != NULL) read_register(context, _UVRSC_CORE, 13, _UVRSD_UINT32, &bottom);
        settle_above(bottom);
    }
    /* Here the routine must also step out of the frame. For a private copy of GCC's unwinder, the shared one can. */
    _Unwind_Reason_Code (*step)(_Unwind_Control_Block*, struct _Unwind_Context*) =
        function_of(unwinder, "__gnu_unwind_frame");
    void* shared = step == NULL ? dlopen("libgcc_s.so.1", RTLD_NOW) : NULL;
    if (shared != NULL) step = dlsym(shared, "__gnu_unwind_frame");
    return step != NULL && step(exception, context) == _URC_OK ? _URC_CONTINUE_UNWIND : _URC_FAILURE;
}

/* Arm's unwind tables name these only to link an unwinder. The one that runs uses its own. */
void __aeabi_unwind_cpp_pr0(void) {}
void __aeabi_unwind_cpp_pr1(void) {}

/* Clang lets no directive name the routine inside a C function, so it gets a frame just below. */
void convoke_run_watched(void (*function)(void*), void* context);
__asm__(
    ".pushsection .text\n.syntax unified\n.balign 4\n"
    ".globl convoke_run_watched\n.hidden convoke_run_watched\n.type convoke_run_watched, %function\n"
    "convoke_run_watched:\n"
    ".fnstart\n.personality convoke_personality\n"
    "push {r4, lr}\n.save {r4, lr}\n"
    "mov r2, r0\nmov r0, r1\nblx r2\n"
    "pop {r4, pc}\n"
    ".fnend\n.popsection");

#else

__attribute__((used)) _Unwind_Reason_Code convoke_personality(int version, _Unwind_Action actions,
                                                              _Unwind_Exception_Class kind,
                                                              struct _Unwind_Exception* exception,
                                                              struct _Unwind_Context* context) {
    (void)version, (void)kind, (void)exception;
    if ((actions & _UA_CLEANUP_PHASE) != 0) {
        __typeof__(_Unwind_GetCFA)* bottom_of = function_of(__builtin_return_address(0), "_Unwind_GetCFA");
        settle_above(bottom_of != NULL ? bottom_of(context) : (uintptr_t)__builtin_frame_address(0));
    }
    return _URC_CONTINUE_UNWIND;
}

/* The routine is that of the frame that this is inlined into. Its address is DW_EH_PE_pcrel | DW_EH_PE_sdata4. */
__attribute__((always_inline)) static inline void convoke_run_watched(void (*function)(void*), void* context) {
    __asm__(".cfi_personality 0x1b, convoke_personality");
    function(context);
}

#endif

/* The sanitizers would move `pending` off the stack, or bring a personality routine of their own. */
__attribute__((noinline, no_sanitize("address", "thread"))) void convoke_finally(void (*body)(void*),
                                                                                 void* body_context,
                                                                                 void (*cleanup)(void*),
                                                                                 void* cleanup_context) {
    volatile struct pending pending = {{(uintptr_t)&pending, ~(uintptr_t)&pending}, cleanup, cleanup_context};
    convoke_run_watched(body, body_context);
    convoke_run_watched(settle, (void*)&pending);
}
