#pragma once

// What C++ and each port's gates.S agree on. A port's layout.hpp defines:
//
//     CONVOKE_INTEGER_COUNT         integer registers
//     CONVOKE_VECTOR_COUNT          vector registers, as a RegisterSet counts them
//     CONVOKE_VECTOR_STRIDE         bytes for each of those in `Registers`
//     CONVOKE_FRAME_POINTER         the number of the register that holds a gate's frame
//     CONVOKE_TRAMPOLINE_SIZE
//     CONVOKE_TRAMPOLINE_REGISTERS  those that the way into a callback changes, as bits
//     CONVOKE_UNLOADED_REGISTERS    those that the call gate does not load with a value
//     CONVOKE_RECORD_PORT_WORD      2 or 3: which word of a record points to its Port
//     HostAssembler                 made from a buffer and the word's size
//
// and, where it differs, what has a default below.

#if defined(__i386__) || (defined(__x86_64__) && !defined(__ILP32__))
#include "isa/x86/layout.hpp"
#elif defined(__aarch64__)
#include "isa/arm64/layout.hpp"
#elif defined(__arm__)
#include "isa/arm32/layout.hpp"
#elif defined(__riscv) && __riscv_xlen == 64
#include "isa/riscv64/layout.hpp"
#else
#error "Convoke's runtime has no port to this processor."
#endif

#ifndef CONVOKE_HAS_X87
#define CONVOKE_HAS_X87 0
#endif
// Vector registers count in units of their width, and overlap.
#ifndef CONVOKE_PACKS_VECTORS
#define CONVOKE_PACKS_VECTORS 0
#endif
// How many of them this processor has. Only C++ reads it.
#ifndef CONVOKE_VECTORS_PRESENT
#define CONVOKE_VECTORS_PRESENT CONVOKE_VECTOR_COUNT
#endif
// What stands above a float in a wider register.
#ifndef CONVOKE_VECTOR_FILL
#define CONVOKE_VECTOR_FILL 0
#endif
// The port has convoke_wary_call. A stub that uses it leaves CONVOKE_WARY_WORDS below its frame pointer, and
// then the margin. Its own four slots there start CONVOKE_WARY_DEPARTURE words down.
#ifndef CONVOKE_HAS_WARY_CALL
#define CONVOKE_HAS_WARY_CALL 0
#endif
// Where a trampoline has a second, quicker entry, for conventions that leave CONVOKE_QUICK_REGISTERS free.
#ifndef CONVOKE_QUICK_ENTRY
#define CONVOKE_QUICK_ENTRY 0
#define CONVOKE_QUICK_REGISTERS 0
#endif
#ifndef CONVOKE_FIXED_TRAMPOLINES
#define CONVOKE_FIXED_TRAMPOLINES 512
#endif

#define CONVOKE_WORD __SIZEOF_POINTER__

#define CONVOKE_VECTOR_WIDTH_AT 0
#define CONVOKE_MMX_USE_AT 1
#define CONVOKE_X87_COUNT_AT 2
#define CONVOKE_IS_WARY_AT 3
#define CONVOKE_FLAGS_AT 4
#define CONVOKE_POPS_AT 8
#define CONVOKE_INTEGER_AT 16
#define CONVOKE_VECTOR_AT (CONVOKE_INTEGER_AT + CONVOKE_INTEGER_COUNT * CONVOKE_WORD)
#define CONVOKE_X87_AT (CONVOKE_VECTOR_AT + CONVOKE_VECTOR_COUNT * CONVOKE_VECTOR_STRIDE)
#define CONVOKE_MMX_AT (CONVOKE_X87_AT + 32)
#define CONVOKE_REGISTERS_SIZE (CONVOKE_X87_AT + 64 * CONVOKE_HAS_X87)

#define CONVOKE_FUNCTION_AT CONVOKE_REGISTERS_SIZE
#define CONVOKE_FRAME_SIZE_AT (CONVOKE_FUNCTION_AT + CONVOKE_WORD)
#define CONVOKE_FRAME_ALIGN_AT (CONVOKE_FUNCTION_AT + 2 * CONVOKE_WORD)
#define CONVOKE_FILL_AT (CONVOKE_FUNCTION_AT + 3 * CONVOKE_WORD)

#define CONVOKE_PORT_RECEIVE_AT CONVOKE_WORD
#define CONVOKE_PORT_VECTOR_WIDTH_AT (2 * CONVOKE_WORD)
#define CONVOKE_RECORD_PORT_AT (CONVOKE_RECORD_PORT_WORD * CONVOKE_WORD)
#define CONVOKE_SLOT_SIZE (4 * CONVOKE_WORD)

// A wary call gate finds its frame by this number, beside a word that holds its own address.
#define CONVOKE_FRAME_MARK 0x5afe6a7e
// Zeroed room above a wary call's arguments. A callee that takes it for more of them harms nothing.
#define CONVOKE_WARY_MARGIN 256
// A guarded call puts this, plus its number, in each preserved register. No callee hits on it by chance.
#define CONVOKE_CANARY (-0x21d2b100)

#ifdef _WIN32
#define CONVOKE_LEAF_ARENA_SIZE 0x100000
#define CONVOKE_FRAMED_ARENA_SIZE 0x700000
#define CONVOKE_SAVING_ARENA_SIZE 0x400000
#define CONVOKE_UNWIND_ENTRY_SIZE 128
#else
// Multiples of the largest page.
#define CONVOKE_LEAF_ARENA_SIZE 0x10000
#define CONVOKE_FRAMED_ARENA_SIZE 0x60000
#define CONVOKE_SAVING_ARENA_SIZE 0x20000
#endif

#ifndef __ASSEMBLER__

#include <array>
#include <atomic>
#include <cstddef>

#include "model/registers.hpp"

namespace convoke::isa {

using Word = std::uintptr_t;

/// The registers as a gate loads or stores them.
struct Registers {
    /// How much of every vector register the gate moves, at least. With 0 it touches none.
    std::uint8_t vector_width;
    std::uint8_t mmx_use;
    /// Values on the x87 stack. A wary call gate replaces it with how many it found.
    std::uint8_t x87_count;
    /// The call gate trusts neither the stack pointer nor any register that the callee gives back.
    bool is_wary;
    /// x86's flags after a wary call.
    std::uint32_t flags;
    /// What a wary call's callee has popped, or what a callback is to pop.
    alignas(8) std::int32_t pops;
    alignas(8) Word integer[CONVOKE_INTEGER_COUNT];
    std::byte vector[CONVOKE_VECTOR_COUNT * CONVOKE_VECTOR_STRIDE];
#if CONVOKE_HAS_X87
    std::byte x87[2][16];
    std::byte mmx[4][8];
#endif

    std::byte* operator[](Register reg) {
        if (reg.bank == Bank::integer) return reinterpret_cast<std::byte*>(&integer[reg.number]);
#if CONVOKE_HAS_X87
        if (reg.bank != Bank::vector) return reg.bank == Bank::x87 ? x87[reg.number] : mmx[reg.number];
#endif
        return &vector[std::size_t{reg.number} * (CONVOKE_PACKS_VECTORS ? reg.width : CONVOKE_VECTOR_STRIDE)];
    }
};
static_assert(offsetof(Registers, flags) == CONVOKE_FLAGS_AT && offsetof(Registers, pops) == CONVOKE_POPS_AT &&
              offsetof(Registers, integer) == CONVOKE_INTEGER_AT && sizeof(Registers) == CONVOKE_REGISTERS_SIZE);

/// One call through the gate.
struct Departure {
    Registers registers;
    void (*function)();
    std::size_t frame_size;
    std::size_t frame_align;
    /// Writes the frame and the registers. By then the gate has put its own frame pointer among those.
    void (*fill)(Departure& departure, std::byte* frame);
};

/// Where callbacks of one signature arrive. A trampoline finds its record, reads the Port's address
/// from it, and jumps to `entry`; so compiling a signature changes one word for all its callbacks.
struct Port {
    /// Generated code, or the callback gate.
    std::atomic<const void*> entry;
    /// What the gate calls. `stack` is the start of the arguments' area.
    void (*receive)(Registers& registers, std::byte* stack, Port& port, void* record);
    /// The gate copies both to its Registers.
    std::uint8_t vector_width;
    std::uint8_t mmx_use;
    /// Its callbacks enter their trampolines at CONVOKE_QUICK_ENTRY.
    bool is_quick = false;
};

#pragma GCC visibility push(hidden)
extern "C" {

/// Makes room for a frame, a page at a time, and has it filled. Then loads every register, calls, and
/// stores every register. When wary, a frame is zeroed, and the gate searches up the stack for its mark
/// if the frame pointer does not lead there.
void convoke_call_gate(Departure& departure);

/// Code that a guarded stub calls in its function's stead. It plants canaries in the registers that C preserves, with
/// the frame pointer's complement in the first, and compares them, `pops` and `x87_count` after the call. If all is
/// not well, it sets `is_wary` and stores the integer registers, with the right frame pointer in `frame_size`.
extern const std::byte convoke_wary_call[];

/// Code that a trampoline enters. It stores every register, calls the Port's `receive`, loads every
/// register again, and returns, popping what it is told to.
extern const std::byte convoke_callback_gate[];
extern const std::byte convoke_quick_callback_gate[];

/// Trampolines that need no new executable memory. Each reads its record from its own slot's first word.
extern const std::byte convoke_fixed_trampolines[CONVOKE_FIXED_TRAMPOLINES][CONVOKE_TRAMPOLINE_SIZE];
extern std::byte convoke_fixed_slots[CONVOKE_FIXED_TRAMPOLINES][CONVOKE_SLOT_SIZE];

#ifdef _WIN32
/// An image's pages cannot be replaced there, so each arena is mapped elsewhere, with one of these after it.
extern const std::byte convoke_leaf_unwind_entry[CONVOKE_UNWIND_ENTRY_SIZE];
extern const std::byte convoke_framed_unwind_entry[CONVOKE_UNWIND_ENTRY_SIZE];
extern const std::byte convoke_saving_unwind_entry[CONVOKE_UNWIND_ENTRY_SIZE];
#else
/// Generated code is mapped over these. They lie inside the library's image, so unwinders and debuggers
/// find their entries as they find any function's, and nothing is registered. Each starts a page.
extern std::byte convoke_generated_leaf_code[CONVOKE_LEAF_ARENA_SIZE];
extern std::byte convoke_generated_code[CONVOKE_FRAMED_ARENA_SIZE];
extern std::byte convoke_generated_saving_code[CONVOKE_SAVING_ARENA_SIZE];
/// They make the calls of stubs that lie elsewhere. isa/stubs.hpp has the contract.
extern const std::byte convoke_relay[], convoke_saving_relay[];
#endif
}
#pragma GCC visibility pop

/// A Port's `entry` until it is compiled.
inline const void* callback_gate([[maybe_unused]] bool is_quick) {
#if CONVOKE_QUICK_ENTRY
    if (is_quick) return convoke_quick_callback_gate;
#endif
    return convoke_callback_gate;
}

// These are in the port's host.cpp.

using Trampoline = std::array<std::byte, CONVOKE_TRAMPOLINE_SIZE>;
/// A trampoline whose slot lies `distance` bytes past its own start, less than 512 KiB.
Trampoline trampoline_for(std::int32_t distance);

/// Whether this processor and its system have vector registers of that many bytes.
bool has_vectors_of(std::uint32_t width);
/// Whether it has all that HostAssembler takes for granted.
bool runs_generated_code();
/// Whether this process's unwinder can use the arenas' entries.
bool unwinds_arenas();

}  // namespace convoke::isa

#endif
