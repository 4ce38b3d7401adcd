#pragma once

#include <stdint.h>

/* The registers of the ARMv7-M Architecture Reference Manual, B3.2 to B3.5. */
#define SYSTEM_REGISTER(address) (*(volatile uint32_t*)(address))
#define SYST_CSR SYSTEM_REGISTER(0xe000e010)
#define SYST_RVR SYSTEM_REGISTER(0xe000e014)
#define VTOR SYSTEM_REGISTER(0xe000ed08)
#define CPACR SYSTEM_REGISTER(0xe000ed88)
#define MPU_CTRL SYSTEM_REGISTER(0xe000ed94)
#define MPU_RBAR SYSTEM_REGISTER(0xe000ed9c)
#define MPU_RASR SYSTEM_REGISTER(0xe000eda0)

enum { systick_vector = 15, vector_count = 16 };
extern void (*const vectors[vector_count])(void);

/* Ends the emulator with a failure. */
_Noreturn void fail(const char* why);

#define TEXT(number) #number
#define AT_LINE(number) __FILE_NAME__ ":" TEXT(number) "\n"
#define EXPECT(condition) ((condition) ? (void)0 : fail(AT_LINE(__LINE__)))
