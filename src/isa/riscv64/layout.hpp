#pragma once

// What isa/gates.hpp asks of a port. Assembly includes it.

#define CONVOKE_INTEGER_COUNT 32
#define CONVOKE_VECTOR_COUNT 32
#define CONVOKE_VECTOR_STRIDE 8
// Anything else above a float makes it a NaN.
#define CONVOKE_VECTOR_FILL (-1)
#define CONVOKE_FRAME_POINTER 8
#define CONVOKE_TRAMPOLINE_SIZE 24
// t1 and t2
#define CONVOKE_TRAMPOLINE_REGISTERS 0x00c0
// t1
#define CONVOKE_UNLOADED_REGISTERS 0x0040
#define CONVOKE_RECORD_PORT_WORD 2

#ifndef __ASSEMBLER__
#include "isa/riscv64/assembler.hpp"
namespace convoke::isa {
using HostAssembler = MarkingRiscv64Assembler;
}
#endif
