#pragma once

// What isa/gates.hpp asks of a port. Assembly includes it.

#define CONVOKE_INTEGER_COUNT 16
#define CONVOKE_VECTOR_STRIDE 8
#define CONVOKE_PACKS_VECTORS 1
#define CONVOKE_FRAME_POINTER 11
#define CONVOKE_TRAMPOLINE_REGISTERS 0
#define CONVOKE_UNLOADED_REGISTERS 0
#define CONVOKE_RECORD_PORT_WORD 2

#ifdef __linux__
#define CONVOKE_VECTOR_COUNT 32
#define CONVOKE_VECTORS_PRESENT convoke::isa::count_doubles()
#define CONVOKE_TRAMPOLINE_SIZE 32
#else
#define CONVOKE_VECTOR_COUNT 16
#define CONVOKE_TRAMPOLINE_SIZE 16
#endif

#ifndef __ASSEMBLER__
#include "isa/arm32/assembler.hpp"
namespace convoke::isa {
using HostAssembler = Arm32Assembler;
/// How many `d` registers the processor has: 0, 16 or 32.
int count_doubles();
}  // namespace convoke::isa
#endif
