// Assembly that the gates of the Arm and RISC-V ports share.

#include "isa/gates.hpp"

#define INTEGER(number) (CONVOKE_INTEGER_AT + CONVOKE_WORD * number)
#define VECTOR(number) (CONVOKE_VECTOR_AT + CONVOKE_VECTOR_STRIDE * number)

#define PAGE 4096
#ifdef __riscv
#define LARGEST_PAGE PAGE
#else
#define LARGEST_PAGE 0x10000
#endif
// A wary gate reads through a frame pointer only this far up the stack, which its callers' frames surely fill.
#define NEAR (128 * CONVOKE_WORD)

.macro begin name, type=%function
    .globl \name
    .hidden \name
    .type \name, \type
\name:
.endm

.macro end name
    .size \name, . - \name
.endm

// Each fixed trampoline is the port's macro `trampoline`, which takes its slot.
.macro fixed_trampolines
    .set .Lslot, 0
    .rept CONVOKE_FIXED_TRAMPOLINES
        trampoline convoke_fixed_slots+.Lslot
        .set .Lslot, .Lslot + CONVOKE_SLOT_SIZE
    .endr
.endm

.macro fixed_slots
    .section .bss.convoke_fixed_slots, "aw", %nobits
    .balign CONVOKE_SLOT_SIZE
    begin convoke_fixed_slots, %object
        .skip CONVOKE_FIXED_TRAMPOLINES * CONVOKE_SLOT_SIZE
    end convoke_fixed_slots
.endm

// The port supplies the macros `open_entry`, `describe_frame`, `describe_saved` and `close_entry`, and for the
// relays, `describe_relay` and `relay`.
.macro arenas
    .section .text.convoke_relays, "ax", %progbits
    .irp name, convoke_relay, convoke_saving_relay
        .balign 4
        begin \name
            open_entry
            describe_relay
            .ifc \name, convoke_saving_relay
                describe_saved (2*CONVOKE_WORD)
            .endif
            relay
            close_entry
        end \name
    .endr

    .section .bss.convoke_arenas, "aw", %nobits
    .balign LARGEST_PAGE
    begin convoke_generated_leaf_code
        open_entry
        .skip CONVOKE_LEAF_ARENA_SIZE
        close_entry
    end convoke_generated_leaf_code

    begin convoke_generated_code
        open_entry
        describe_frame
        .skip CONVOKE_FRAMED_ARENA_SIZE
        close_entry
    end convoke_generated_code

    begin convoke_generated_saving_code
        open_entry
        describe_frame
        describe_saved 0
        .skip CONVOKE_SAVING_ARENA_SIZE
        close_entry
    end convoke_generated_saving_code
.endm

// DWARF expressions (DWARF 5, 2.5 and 6.4.2). Valgrind has neither their branches nor `dup`.
#define REGISTER(number) 0x70+number, 0
#define NUMBER(n) 0x08, n
#define LOAD 0x06
#define AND 0x1a
#define MINUS 0x1c
#define TIMES 0x1e
#define PLUS 0x22
#define SHIFT_LEFT 0x24
#define SHIFT_RIGHT 0x25
#define EQUAL 0x29
#define IS_ZERO NUMBER(0), EQUAL
// `base` with the value before it taking its place if `condition` is 1.
#define IF_ELSE(condition, base) REGISTER(base), MINUS, condition, TIMES, REGISTER(base), PLUS
// No frame is larger than 1 << 31.
#define IS_IN_REACH NUMBER(31), SHIFT_RIGHT, IS_ZERO

.macro with_length bytes:vararg
    .set .Llength, 0
    .irp byte, \bytes
        .set .Llength, .Llength + 1
    .endr
    .cfi_escape (.Llength & 127) + 128, .Llength >> 7, \bytes
.endm

.macro frame_address_is bytes:vararg
    .cfi_escape 0x0f
    with_length \bytes
.endm

// The expression starts with the frame's address on its stack.
.macro register_was number, bytes:vararg
    .cfi_escape 0x16, \number
    with_length \bytes
.endm

#ifdef __aarch64__
// GNU_PROPERTY_AARCH64_FEATURE_1_AND, with BTI, PAC and GCS. A linker drops each that one object lacks.
.section .note.gnu.property, "a", %note
.balign 8
    .long 4, 16, 5
    .asciz "GNU"
    .long 0xc0000000, 4, 7, 0
#endif

#ifdef __linux__
.section .note.GNU-stack, "", %progbits
#endif
