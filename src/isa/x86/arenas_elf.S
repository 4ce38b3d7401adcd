// The arenas, in the image and under unwind entries like any function's, and the relays for code outside them.

#include "isa/x86/object.inc"

// A profiler's signal may arrive at any instruction of `endbr; push bp; mov bp, sp; ...; leave; ret`,
// where bp alone could lead it anywhere. So one DWARF expression (DWARF 5, 2.5 and 6.4.2) serves every
// stub by looking at the next instruction. It has no branches, which Valgrind lacks.
#ifdef __x86_64__
#define DWARF_BP 6
#define DWARF_SP 7
#define DWARF_IP 16
// 1 at mov bp, sp.
#define HALF_WAY NEXT_ARE(BYTES(0xff, 0xff, 0xff), BYTES(0x48, 0x8b, 0xec))
#define SAVED r15, r14, r13, r12, rbx
#define HEADER 0
#define BP %rbp
#define LAND endbr64
#else
#define DWARF_BP 5
#define DWARF_SP 4
#define DWARF_IP 8
#define HALF_WAY NEXT_ARE(BYTES(0xff, 0xff, 0), BYTES(0x8b, 0xec, 0))
#define SAVED edi, esi, ebx
#define HEADER 8
#define BP %ebp
#define LAND endbr32
#endif
#define DEF_CFA_EXPRESSION 0x0f
#define VAL_EXPRESSION 0x16
#define BP_PLUS(offset) 0x70 + DWARF_BP, offset
#define SP_PLUS(offset) 0x70 + DWARF_SP, offset
#define NUMBER(n) 0x30 + n
#define BYTES(a, b, c) 0x0d, a, b, c, 0
#define LOAD 0x06
#define AND 0x1a
#define MINUS 0x1c
#define TIMES 0x1e
#define PLUS 0x22
#define EQUAL 0x29
#define NEXT_ARE(mask, bytes) 0x70 + DWARF_IP, 0, LOAD, mask, AND, bytes, EQUAL
// 1 at endbr, push bp, both forms of ret, and the jmp of a tail call, else 0.
#define OUTSIDE                                                                                                 \
    NEXT_ARE(BYTES(0xff, 0xff, 0xff), BYTES(0xf3, 0x0f, 0x1e)), NEXT_ARE(BYTES(0xff, 0, 0), BYTES(0x55, 0, 0)), \
    PLUS, NEXT_ARE(BYTES(0xfe, 0, 0), BYTES(0xc2, 0, 0)), PLUS,                                                \
    NEXT_ARE(BYTES(0xff, 0x38, 0), BYTES(0xff, 0x20, 0)), PLUS
#define LENGTH(bytes) (bytes & 127) + 128, bytes >> 7

.macro describe_frame
    // The frame's address: sp + W outside the frame, sp + 2W half-way in, else bp + 2W.
    .cfi_escape DEF_CFA_EXPRESSION, LENGTH(154), BP_PLUS(2 * W)
    .cfi_escape OUTSIDE, HALF_WAY, PLUS, SP_PLUS(0), BP_PLUS(0), MINUS, TIMES, PLUS
    .cfi_escape OUTSIDE, NUMBER(W), TIMES, MINUS
    // The caller's bp: still or again in bp outside the frame, else 2W below the frame's address.
    .cfi_escape VAL_EXPRESSION, DWARF_BP, LENGTH(136), NUMBER(2 * W), MINUS, LOAD, NUMBER(1), OUTSIDE, MINUS, TIMES
    .cfi_escape OUTSIDE, BP_PLUS(0), TIMES, PLUS
.endm

.macro describe_saved gap
    .set .Lkept, -2 * W - HEADER - \gap
    .irp register, SAVED
        .set .Lkept, .Lkept - W
        .cfi_offset \register, .Lkept
    .endr
.endm

.macro relay name, saves
    .p2align 4
    begin \name
        .cfi_startproc
        .cfi_def_cfa BP, 2 * W
        .cfi_offset BP, -2 * W
        .if \saves
            describe_saved (2*W)
        .endif
        LAND
        pop -HEADER - 2 * W(BP)
        call *-HEADER - W(BP)
        jmp *-HEADER - 2 * W(BP)
        .cfi_endproc
    finish \name
.endm

.text
relay convoke_relay, 0
relay convoke_saving_relay, 1

.section .bss.convoke_arenas, "aw", @nobits
.p2align 12
begin convoke_generated_leaf_code
    .cfi_startproc
    .skip CONVOKE_LEAF_ARENA_SIZE
    .cfi_endproc
finish convoke_generated_leaf_code

begin convoke_generated_code
    .cfi_startproc
    describe_frame
    .skip CONVOKE_FRAMED_ARENA_SIZE
    .cfi_endproc
finish convoke_generated_code

begin convoke_generated_saving_code
    .cfi_startproc
    describe_frame
    describe_saved 0
    .skip CONVOKE_SAVING_ARENA_SIZE
    .cfi_endproc
finish convoke_generated_saving_code
