/* Its filter kills it for any request for executable memory. With an argument, it leaves the switch to its environment.
 */

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "both.h"

static void enter_sandbox(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_memfd_create, 5, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mremap, 4, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 3, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

int main(int count, char** arguments) {
    (void)arguments;
    if (count == 1) {
        convoke_stay_interpreted();
        convoke_libffi_stay_interpreted();
    }
    enter_sandbox();
    const convoke_plan* plan = unary_plan();
    ffi_cif cif;
    prepare_unary(&cif);
    unary* callback = negating_callback(plan);
    unary* closure = negating_closure(&cif);
    for (int i = 0; i < 1000; ++i) {
        int results[2] = {0};
        ffi_sarg wide = 0;
        void* args[] = {&i};
        convoke_call(plan, (void (*)(void))callback, &results[0], args);
        REQUIRE(convoke_guarded_call(plan, (void (*)(void))negate, &results[1], args, NULL) == CONVOKE_OK);
        ffi_call(&cif, FFI_FN(closure), &wide, args);
        REQUIRE(results[0] == -i && results[1] == -i && wide == -i);
    }
    REQUIRE(convoke_plan_compile(plan) == CONVOKE_NO_EXECUTABLE_MEMORY);
    for (int i = 1; i < 512; ++i) REQUIRE(negating_callback(plan)(i) == -i && negating_closure(&cif)(i) == -i);
    REQUIRE(negating_callback(plan) == NULL && negating_closure(&cif) == NULL);
}
