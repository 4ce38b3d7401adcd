// What C++ cannot say: loading and storing registers around a call. isa/gates.hpp has the contracts.

#include "isa/gates.inc"

// s0 points `gap` bytes below the arguments' area.
.macro enter_frame size, gap=0
    addi sp, sp, -\size - \gap
    .cfi_def_cfa_offset \size + \gap
    sd ra, \size - 8(sp)
    sd s0, \size - 16(sp)
    .cfi_offset ra, -8 - \gap
    .cfi_offset s0, -16 - \gap
    addi s0, sp, \size
    .cfi_def_cfa s0, \gap
.endm

.macro leave_frame gap=0
    addi sp, s0, -16
    .cfi_def_cfa sp, 16 + \gap
    ld ra, 8(sp)
    ld s0, (sp)
    addi sp, sp, 16 + \gap
    .cfi_def_cfa_offset 0
    .cfi_restore ra
    .cfi_restore s0
    ret
.endm

#define FROM_10 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
// Highest first, as a stub saves them. Among the floats, 8 follows.
#define KEPT 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 9

// All but zero, ra, sp, gp, tp, t1 and s0.
.macro move_integers instruction, base
    .irp n, 5, 7, 9, FROM_10
        \instruction x\n, INTEGER(\n)(\base)
    .endr
.endm

// Changes a0.
.macro move_vectors instruction, base
    lbu a0, CONVOKE_VECTOR_WIDTH_AT(\base)
    beqz a0, 9f
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, FROM_10
        \instruction f\n, VECTOR(\n)(\base)
    .endr
9:
.endm

// Does `action` to each preserved register but s0, with its offset from s0.
.macro for_kept action, gap=0
    .set .Lkept, -24 - \gap
    .irp n, KEPT
        .set .Lkept, .Lkept - 8
        \action , x\n, .Lkept
    .endr
    .irp n, KEPT, 8
        .set .Lkept, .Lkept - 8
        \action f, f\n, .Lkept
    .endr
.endm

.macro describe prefix, register, at
    .cfi_offset \register, \at
.endm

.macro keep prefix, register, at
    \prefix\()sd \register, \at(s0)
    .cfi_offset \register, \at
.endm

.macro give_back prefix, register, at
    \prefix\()ld \register, \at(s0)
.endm

// The call gate's frame, below the registers that it keeps.
#define DEPARTURE -216
#define BOTTOM -224
#define SELF -232
#define MARK -240
// A callee that has popped up to this much too many still leaves our frame alone.
#define STEP_DOWN 2048

// Goes to `label` unless t1 is a wary gate's frame. Changes a0 and a1.
.macro unless_frame label
    ld a0, SELF(t1)
    bne a0, t1, \label
    ld a0, MARK(t1)
    li a1, CONVOKE_FRAME_MARK
    bne a0, a1, \label
.endm

.text

.balign 4
begin convoke_call_gate
    .cfi_startproc
    enter_frame 240
    for_kept keep
    // Generated code must not take this frame for one of its own.
    sd zero, -24(s0)
    mv s1, a0
    sd s1, DEPARTURE(s0)
    sd s0, INTEGER(8)(s1)

    // Go down a page at a time, so that a large frame cannot step over the stack's guard.
    ld a1, CONVOKE_FRAME_SIZE_AT(s1)
    ld a2, CONVOKE_FRAME_ALIGN_AT(s1)
    sub a1, sp, a1
    neg a2, a2
    and a1, a1, a2
    andi a1, a1, -16
    li a3, PAGE
    j 2f
1:  mv sp, a2
    sd zero, (sp)
2:  sub a2, sp, a3
    bgtu a2, a1, 1b
    mv sp, a1
    ld a2, (sp)
    sd a1, BOTTOM(s0)
    ld t1, CONVOKE_FILL_AT(s1)
    jalr t1

    mv t1, s1
    move_vectors fld, t1
    move_integers ld, t1
    lbu ra, CONVOKE_IS_WARY_AT(t1)
    bnez ra, .Lwary
    ld t1, CONVOKE_FUNCTION_AT(t1)
    jalr t1
    ld t1, DEPARTURE(s0)
.Lfound:
    move_integers sd, t1
    move_vectors fsd, t1
    for_kept give_back
    .cfi_remember_state
    leave_frame
    .cfi_restore_state

.Lwary:
    sd s0, SELF(s0)
    li ra, CONVOKE_FRAME_MARK
    sd ra, MARK(s0)
    ld s0, INTEGER(8)(t1)
    ld t1, CONVOKE_FUNCTION_AT(t1)
    jalr t1
    mv ra, sp
    addi t1, sp, -STEP_DOWN
    andi sp, t1, -16
    sd a0, (sp)
    sd a1, 8(sp)
    mv t1, s0
    sub a0, s0, sp
    li a1, STEP_DOWN + NEAR
    bgeu a0, a1, 1f
    unless_frame 1f
    j 3f
1:  andi t1, ra, -16
2:  addi t1, t1, 16
    unless_frame 2b
3:  mv a0, s0
    mv s0, t1
    sd zero, MARK(s0)
    ld t1, DEPARTURE(s0)
    sd a0, INTEGER(8)(t1)
    ld a0, BOTTOM(s0)
    sub ra, ra, a0
    sw ra, CONVOKE_POPS_AT(t1)
    mv ra, a0
    ld a0, (sp)
    ld a1, 8(sp)
    mv sp, ra
    j .Lfound
    .cfi_endproc
end convoke_call_gate

// A variadic callback stores a0 to a7 just below the arguments' area, as a compiled one would.
#define VARIADIC_ROOM 64

// t2 is the record. For a record that names no Port, the second entry takes one in t1.
begin convoke_callback_gate
    .cfi_startproc
    ld t1, CONVOKE_RECORD_PORT_AT(t2)
begin convoke_callback_gate_with_port
    enter_frame (CONVOKE_REGISTERS_SIZE+16), VARIADIC_ROOM
    move_integers sd, sp
    ld a0, -16(s0)
    sd a0, INTEGER(8)(sp)
    lhu a0, CONVOKE_PORT_VECTOR_WIDTH_AT(t1)
    sw a0, CONVOKE_VECTOR_WIDTH_AT(sp)
    move_vectors fsd, sp

    mv a0, sp
    addi a1, s0, VARIADIC_ROOM
    mv a2, t1
    mv a3, t2
    ld t1, CONVOKE_PORT_RECEIVE_AT(t1)
    jalr t1

    move_vectors fld, sp
    ld a0, INTEGER(8)(sp)
    sd a0, -16(s0)
    move_integers ld, sp
    leave_frame VARIADIC_ROOM
    .cfi_endproc
end convoke_callback_gate

// Trampolines have one size, which neither the assembler nor the linker may shrink.
.option norvc
.option norelax

.macro go_to_port
    ld t1, CONVOKE_RECORD_PORT_AT(t2)
    ld t1, (t1)
    jr t1
    ebreak
.endm

.macro trampoline slot
1:  auipc t2, %pcrel_hi(\slot)
    ld t2, %pcrel_lo(1b)(t2)
    go_to_port
.endm

.section .rodata
.balign 8
begin convoke_model_trampoline, %object
    auipc t2, 0
    ld t2, (t2)
    go_to_port
end convoke_model_trampoline

.section .text.convoke_fixed_trampolines, "ax", %progbits
.balign 8
begin convoke_fixed_trampolines
    .cfi_startproc
    fixed_trampolines
    .cfi_endproc
end convoke_fixed_trampolines

fixed_slots

// A profiler's signal may arrive at any instruction of a stub, and unwinders here do not tell an expression
// where that is. So a stub's frame shows its own state:
//
//     | s0, or 0 on the way out | the caller's s0 | ra | the arguments' area
//     ^ HEADER                                         ^ s0
//
// While the stub pushes or pops these three words, and only then, sp is no multiple of 16.
#define RA 1
#define SP 2
#define FP 8
#define IS_HALF_WAY REGISTER(SP), NUMBER(8), AND, NUMBER(8), EQUAL
#define HEADER REGISTER(FP), NUMBER(24), MINUS
#define IS_NEAR HEADER, REGISTER(SP), MINUS, IS_IN_REACH
#define IS_INSIDE IS_NEAR, HEADER, IF_ELSE(IS_NEAR, SP), LOAD, REGISTER(FP), EQUAL, AND, IS_HALF_WAY, IS_ZERO, AND
#define HAS_SET_FP IS_HALF_WAY, HEADER, REGISTER(SP), EQUAL, AND, IS_INSIDE, PLUS

.macro open_entry
    .cfi_startproc
.endm

.macro close_entry
    .cfi_endproc
.endm

.macro describe_frame
    frame_address_is REGISTER(FP), IF_ELSE(IS_INSIDE, SP), IS_HALF_WAY, NUMBER(24), TIMES, PLUS
    register_was FP, NUMBER(16), MINUS, LOAD, IF_ELSE(HAS_SET_FP, FP)
    register_was RA, NUMBER(8), MINUS, LOAD, IF_ELSE(IS_INSIDE, RA)
.endm

.macro describe_saved gap
    for_kept describe, \gap
.endm

.macro describe_relay
    .cfi_def_cfa s0, 0
    .cfi_offset ra, -8
    .cfi_offset s0, -16
.endm

.macro relay
    sd ra, -40(s0)
    ld t1, -32(s0)
    jalr t1
    ld ra, -40(s0)
    ret
.endm

arenas
