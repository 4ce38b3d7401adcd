// What C++ cannot say: loading and storing registers around a call. isa/gates.hpp has the contracts.

#include "isa/gates.inc"

.macro enter_frame
    // It is a landing pad too.
    paciasp
    .cfi_negate_ra_state
    stp x29, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
.endm

.macro leave_frame
    mov sp, x29
    ldp x29, x30, [sp], 16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    autiasp
    .cfi_negate_ra_state
    ret
.endm

// Moves pairs of registers to or from rising addresses. `from_frame` makes an unwind entry of each.
.macro move_pairs instruction, bank, size, base, at, from_frame, first, second, rest:vararg
    \instruction \bank\first, \bank\second, [\base, \at]
    .if \from_frame
        .cfi_offset \bank\first, \at - 16
        .cfi_offset \bank\second, \at + \size - 16
    .endif
    .ifnb \rest
        move_pairs \instruction, \bank, \size, \base, (\at+2*\size), \from_frame, \rest
    .endif
.endm

#define FIRST_16 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define KEPT 19, 20, 21, 22, 23, 24, 25, 26, 27, 28

// All but x16, x29 and x30.
.macro move_integers instruction, base
    move_pairs \instruction, x, 8, \base, INTEGER(0), 0, FIRST_16
    move_pairs \instruction, x, 8, \base, INTEGER(17), 0, 17, 18, KEPT
.endm

// Changes x0.
.macro move_vectors instruction, base
    ldrb w0, [\base, CONVOKE_VECTOR_WIDTH_AT]
    cbz w0, 9f
    move_pairs \instruction, q, 16, \base, VECTOR(0), 0, FIRST_16
    move_pairs \instruction, q, 16, \base, VECTOR(16), 0, 16, 17, 18, KEPT, 29, 30, 31
9:
.endm

.macro move_kept instruction, from_frame
    move_pairs \instruction, x, 8, x29, -80, \from_frame, KEPT
    move_pairs \instruction, d, 8, x29, -144, \from_frame, 8, 9, 10, 11, 12, 13, 14, 15
.endm

// The call gate's frame, below the registers that it keeps.
#define DEPARTURE -152
#define BOTTOM -160
#define SELF -168
#define MARK -176
// A callee that has popped up to this much too many still leaves our frame alone.
#define STEP_DOWN 2048

.macro set_mark register
    movz \register, CONVOKE_FRAME_MARK & 0xffff
    movk \register, CONVOKE_FRAME_MARK >> 16, lsl 16
.endm

// Sets the flags to "equal" if x16 is a wary gate's frame. Changes x0 and x1.
.macro test_frame
    ldur x0, [x16, MARK]
    set_mark x1
    cmp x0, x1
    ldur x0, [x16, SELF]
    ccmp x0, x16, 0, eq
.endm

.text

.balign 16
begin convoke_call_gate
    .cfi_startproc
    enter_frame
    add sp, sp, MARK
    move_kept stp, 1
    mov x19, x0
    stur x19, [x29, DEPARTURE]
    // Unless a convention names it, x18 stays as it is: it may point to a shadow call stack.
    str x18, [x19, INTEGER(18)]
    str x29, [x19, INTEGER(29)]

    // Go down a page at a time, so that a large frame cannot step over the stack's guard.
    ldr x1, [x19, CONVOKE_FRAME_SIZE_AT]
    ldr x2, [x19, CONVOKE_FRAME_ALIGN_AT]
    sub x1, sp, x1
    neg x2, x2
    and x1, x1, x2
    and x1, x1, -16
    b 2f
1:  mov sp, x2
    str xzr, [sp]
2:  sub x2, sp, PAGE
    cmp x2, x1
    b.hi 1b
    mov sp, x1
    ldr xzr, [sp]
    stur x1, [x29, BOTTOM]
    ldr x2, [x19, CONVOKE_FILL_AT]
    blr x2

    mov x16, x19
    move_vectors ldp, x16
    move_integers ldp, x16
    ldrb w30, [x16, CONVOKE_IS_WARY_AT]
    cbnz w30, .Lwary
    ldr x16, [x16, CONVOKE_FUNCTION_AT]
    blr x16
    ldur x16, [x29, DEPARTURE]
.Lfound:
    move_integers stp, x16
    move_vectors stp, x16
    move_kept ldp, 0
    .cfi_remember_state
    leave_frame
    .cfi_restore_state

.Lwary:
    stur x29, [x29, SELF]
    set_mark x30
    stur x30, [x29, MARK]
    ldr x29, [x16, INTEGER(29)]
    ldr x16, [x16, CONVOKE_FUNCTION_AT]
    blr x16
    mov x30, sp
    sub x16, x30, STEP_DOWN
    and sp, x16, -16
    stp x0, x1, [sp]
    mov x16, x29
    mov x0, sp
    sub x0, x29, x0
    cmp x0, STEP_DOWN + NEAR
    b.hs 1f
    test_frame
    b.eq 3f
1:  and x16, x30, -16
2:  add x16, x16, 16
    test_frame
    b.ne 2b
3:  mov x0, x29
    mov x29, x16
    stur xzr, [x29, MARK]
    ldur x16, [x29, DEPARTURE]
    str x0, [x16, INTEGER(29)]
    ldur x0, [x29, BOTTOM]
    sub x30, x30, x0
    str w30, [x16, CONVOKE_POPS_AT]
    mov x30, x0
    ldp x0, x1, [sp]
    mov sp, x30
    b .Lfound
    .cfi_endproc
end convoke_call_gate

// x17 is the record. For a record that names no Port, the second entry takes one in x16.
.balign 16
begin convoke_callback_gate
    .cfi_startproc
    bti c
    ldr x16, [x17, CONVOKE_RECORD_PORT_AT]
begin convoke_callback_gate_with_port
    enter_frame
    sub sp, sp, CONVOKE_REGISTERS_SIZE
    move_integers stp, sp
    ldr x0, [x29]
    str x0, [sp, INTEGER(29)]
    ldrh w0, [x16, CONVOKE_PORT_VECTOR_WIDTH_AT]
    str w0, [sp, CONVOKE_VECTOR_WIDTH_AT]
    move_vectors stp, sp

    mov x0, sp
    add x1, x29, 16
    mov x2, x16
    mov x3, x17
    ldr x16, [x16, CONVOKE_PORT_RECEIVE_AT]
    blr x16

    move_vectors ldp, sp
    ldr x0, [sp, INTEGER(29)]
    str x0, [x29]
    move_integers ldp, sp
    leave_frame
    .cfi_endproc
end convoke_callback_gate

.macro go_to_port
    ldr x16, [x17, CONVOKE_RECORD_PORT_AT]
    ldr x16, [x16]
    br x16
.endm

.macro trampoline slot
    bti c
    adrp x17, \slot
    ldr x17, [x17, :lo12:\slot]
    go_to_port
.endm

.section .rodata
.balign 8
begin convoke_model_trampoline, %object
    bti c
    ldr x17, .
    go_to_port
    brk 0
end convoke_model_trampoline

.section .text.convoke_fixed_trampolines, "ax", %progbits
.balign 64
begin convoke_fixed_trampolines
    .cfi_startproc
    fixed_trampolines
    .cfi_endproc
end convoke_fixed_trampolines

fixed_slots

// A profiler's signal may arrive at any instruction of a stub, and unwinders here do not tell an expression
// where that is, or let it say whether x30 is signed. So a stub first pushes x29 and x30 as they came:
//
//     | x29 | x30 | x29 | x30, signed | the arguments' area
//     ^ HEADER    ^ x29
//
// It returns through the signed x30. Unwinders read the other, and know the frame by the two pairs' agreement.
#define FP 29
#define LR 30
#define SP 31
#define AT(base, offset) base, NUMBER(offset), PLUS, LOAD
#define LOW_HALVES_AGREE MINUS, NUMBER(32), SHIFT_LEFT, IS_ZERO
// The first pair is pushed, and x29 is the caller's.
#define IS_HALF_WAY \
    AT(REGISTER(SP), 0), REGISTER(FP), EQUAL, AT(REGISTER(SP), 8), REGISTER(LR), LOW_HALVES_AGREE, AND
#define HEADER REGISTER(FP), NUMBER(16), MINUS
#define IS_NEAR HEADER, REGISTER(SP), MINUS, IS_IN_REACH
#define SAFE_HEADER HEADER, IF_ELSE(IS_NEAR, SP)
#define IS_INSIDE                                                                                             \
    IS_NEAR, AT(SAFE_HEADER, 0), AT(SAFE_HEADER, 16), EQUAL, AND, AT(SAFE_HEADER, 8), AT(SAFE_HEADER, 24), \
    LOW_HALVES_AGREE, AND, IS_HALF_WAY, IS_ZERO, AND
#define HAS_HEADER IS_HALF_WAY, IS_INSIDE, PLUS

.macro open_entry
    .cfi_startproc
.endm

.macro close_entry
    .cfi_endproc
.endm

.macro describe_frame
    frame_address_is HEADER, NUMBER(32), PLUS, IF_ELSE(IS_INSIDE, SP), IS_HALF_WAY, NUMBER(32), TIMES, PLUS
    register_was FP, NUMBER(32), MINUS, LOAD, IF_ELSE(IS_INSIDE, FP)
    register_was LR, NUMBER(24), MINUS, LOAD, IF_ELSE(HAS_HEADER, LR)
.endm

.macro describe_saved gap
    .irp n, KEPT
        .cfi_offset x\n, -32 - \gap - 8 * (29 - \n)
    .endr
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
        .cfi_offset d\n, -112 - \gap - 8 * (16 - \n)
    .endr
.endm

.macro describe_relay
    .cfi_def_cfa x29, 16
    .cfi_offset x29, -32
    .cfi_offset x30, -24
.endm

.macro relay
    bti c
    paciasp
    stur x30, [x29, -32]
    ldur x16, [x29, -24]
    blr x16
    ldur x30, [x29, -32]
    autiasp
    br x30
.endm

arenas
