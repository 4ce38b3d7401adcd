#pragma once

// What isa/gates.hpp asks of a port. Assembly includes it.

#define CONVOKE_INTEGER_COUNT 32
#define CONVOKE_VECTOR_COUNT 32
#define CONVOKE_VECTOR_STRIDE 16
#define CONVOKE_FRAME_POINTER 29
#define CONVOKE_TRAMPOLINE_SIZE 24
// x16 and x17
#define CONVOKE_TRAMPOLINE_REGISTERS 0x00030000
// x16
#define CONVOKE_UNLOADED_REGISTERS 0x00010000
#define CONVOKE_RECORD_PORT_WORD 2

#ifndef __ASSEMBLER__
#include "isa/arm64/assembler.hpp"
namespace convoke::isa {
using HostAssembler = MarkingArm64Assembler;
}
#endif
