/* Start-up, with RAM that cannot be executed. Semihosting carries the verdict. */

#include "board.h"

#include <string.h>

extern char data_start[], data_end[], data_image[], bss_start[], bss_end[], stack_top[];
int main(void);

enum { sys_write0 = 0x04, sys_exit = 0x18, run_time_error = 0x20023, application_exit = 0x20026 };

static void ask_host(int operation, uintptr_t argument) {
    __asm__ volatile("mov r0, %0\n mov r1, %1\n bkpt 0xab" : : "r"(operation), "r"(argument) : "r0", "r1", "memory");
}

void fail(const char* why) {
    ask_host(sys_write0, (uintptr_t)why);
    for (;;) ask_host(sys_exit, run_time_error);
}

static void fault(void) { fail("the processor faulted\n"); }

static void forbid_code_in_ram(void) {
    enum { is_valid = 1 << 4, never_execute = 1 << 28, read_write = 3 << 24, cacheable = 1 << 17, megabyte = 19 << 1 };
    enum { enable = 1, default_map_elsewhere = 4 };
    MPU_RBAR = 0x20000000 | is_valid;
    MPU_RASR = never_execute | read_write | cacheable | megabyte | enable;
    MPU_CTRL = default_map_elsewhere | enable;
}

void reset(void) {
#ifdef __ARM_FP
    CPACR = 0xf << 20;
#endif
    forbid_code_in_ram();
    __asm__ volatile("dsb\n isb" : : : "memory");
    memcpy(data_start, data_image, (size_t)(data_end - data_start));
    memset(bss_start, 0, (size_t)(bss_end - bss_start));
    EXPECT(main() == 0);
    ask_host(sys_exit, application_exit);
}

/* Each fault that is not enabled becomes the fourth entry's. */
__attribute__((section(".vectors"))) void (*const vectors[vector_count])(void) = {(void (*)(void))stack_top, reset,
                                                                                  fault, fault};
