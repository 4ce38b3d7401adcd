#pragma once

// What isa/gates.hpp asks of a port. Assembly includes it.

#ifdef __x86_64__
#define CONVOKE_INTEGER_COUNT 16
#define CONVOKE_TRAMPOLINE_SIZE 24
// r10 and r11
#define CONVOKE_TRAMPOLINE_REGISTERS 0x0c00
// rbp: with a shadow stack, there is no way to call once every register is loaded.
#define CONVOKE_UNLOADED_REGISTERS 0x0020
#else
#define CONVOKE_INTEGER_COUNT 8
#define CONVOKE_TRAMPOLINE_SIZE 48
#define CONVOKE_QUICK_ENTRY 27
// eax and edx
#define CONVOKE_QUICK_REGISTERS 0x05
#define CONVOKE_TRAMPOLINE_REGISTERS 0
#define CONVOKE_UNLOADED_REGISTERS 0
#endif

#define CONVOKE_FRAME_POINTER 5
#define CONVOKE_VECTOR_COUNT CONVOKE_INTEGER_COUNT
#define CONVOKE_VECTOR_STRIDE 64
#define CONVOKE_HAS_X87 1
#define CONVOKE_RECORD_PORT_WORD 3

// Words below the frame pointer, past a relay's and the saved registers.
#ifdef _WIN64
#define CONVOKE_WARY_DEPARTURE 29
#else
#define CONVOKE_WARY_DEPARTURE 8
#endif
#define CONVOKE_HAS_WARY_CALL 1
#define CONVOKE_WARY_WORDS (CONVOKE_WARY_DEPARTURE + 9)

#ifndef __ASSEMBLER__
#include "isa/x86/assembler.hpp"
namespace convoke::isa {
using HostAssembler = X86Assembler;
}
#endif
