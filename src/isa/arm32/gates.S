// What C++ cannot say: loading and storing registers around a call. isa/gates.hpp has the contracts.
// On Linux this is A32 for ARMv5TE, and on a Cortex-M the same text is Thumb-2.

#include "isa/gates.inc"

.syntax unified
#ifdef __linux__
.arm
// The gates only touch registers that the processor has, so the object must not claim to need them.
.fpu vfpv3
#ifdef __ARM_FP
.eabi_attribute Tag_FP_arch, 4
#else
.eabi_attribute Tag_FP_arch, 0
#endif
// A callee that has popped up to this much too many still leaves the call gate's frame alone.
#define STEP_DOWN 2048
#else
.thumb
#define STEP_DOWN 256
#endif

#if defined(__linux__) || defined(__ARM_FP)
#define MAY_HAVE_VFP 1
#else
#define MAY_HAVE_VFP 0
#endif

// Exceptions use EHABI's tables, and debuggers DWARF's. In firmware, the former would link an unwinder and a heap.
.cfi_sections .debug_frame
.macro EHABI directive:vararg
#ifdef __linux__
    \directive
#endif
.endm

.macro open_function
    EHABI .fnstart
    .cfi_startproc
.endm

.macro close_function
    .cfi_endproc
    EHABI .fnend
.endm

// The registers come highest first.
.macro describe_pushed bytes, registers:vararg
    .cfi_def_cfa_offset \bytes
    .set .Lpushed, 0
    .irp register, \registers
        .set .Lpushed, .Lpushed - 4
        .cfi_offset \register, .Lpushed
    .endr
.endm

// Changes r0 and r1.
.macro move_vectors instruction, base
#if MAY_HAVE_VFP
    ldrb r0, [\base, #CONVOKE_VECTOR_WIDTH_AT]
    cmp r0, #0
    beq 9f
    add r0, \base, #VECTOR(0)
    \instruction r0!, {d0-d15}
#ifdef __linux__
    ldr r1, 8f
7:  ldrb r1, [pc, r1]
    cmp r1, #0
    \instruction\()ne r0, {d16-d31}
    b 9f
8:  .word convoke_has_32_doubles - (7b + 8)
#endif
9:
#endif
.endm

// The call gate's frame, below the registers that it keeps.
#define KEPT -28
#define DEPARTURE -32
#define BOTTOM -36
#define FUNCTION -40
#define SELF -44
#define MARK -48

.macro set_mark register
    ldr \register, =CONVOKE_FRAME_MARK
.endm

// Sets the flags to "equal" if r2 is a wary gate's frame. Changes r0 and r1.
.macro test_frame
    ldr r0, [r2, #MARK]
    set_mark r1
    cmp r0, r1
    itt eq
    ldreq r0, [r2, #SELF]
    cmpeq r0, r2
.endm

.section .text.convoke_call_gate, "ax", %progbits
.balign 4
begin convoke_call_gate
#if MAY_HAVE_VFP
    // This is a function of its own, because its unwind entry would make the unwinder use VFP.
    open_function
#ifndef __ARM_FP
    ldrb r1, [r0, #CONVOKE_VECTOR_WIDTH_AT]
    cmp r1, #0
    beq call_gate
#endif
    push {r4, lr}
    EHABI .save {r4, lr}
    describe_pushed 8, lr, r4
    vpush {d8-d15}
    EHABI .vsave {d8-d15}
    .cfi_def_cfa_offset 72
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
        .cfi_offset d\n, 8 * \n - 136
    .endr
    bl call_gate
    vpop {d8-d15}
    .cfi_def_cfa_offset 8
    pop {r4, pc}
    close_function
#endif

.type call_gate, %function
call_gate:
    open_function
    push {r4-r11, lr}
    EHABI .save {r4-r11, lr}
    describe_pushed 36, lr, r11, r10, r9, r8, r7, r6, r5, r4
    add r11, sp, #-KEPT
    EHABI .setfp r11, sp, #-KEPT
    .cfi_def_cfa r11, 8
    sub sp, sp, #KEPT - MARK
    mov r4, r0
    str r4, [r11, #DEPARTURE]
    str r11, [r4, #INTEGER(11)]

    // Go down a page at a time, so that a large frame cannot step over the stack's guard.
    ldr r1, [r4, #CONVOKE_FRAME_SIZE_AT]
    ldr r2, [r4, #CONVOKE_FRAME_ALIGN_AT]
    sub r1, sp, r1
    rsb r2, r2, #0
    and r1, r1, r2
    bic r1, r1, #7
    b 2f
1:  mov sp, r2
    str r2, [sp]
2:  sub r2, sp, #PAGE
    cmp r2, r1
    bhi 1b
    mov sp, r1
    ldr r2, [sp]
    str r1, [r11, #BOTTOM]
    ldr r2, [r4, #CONVOKE_FILL_AT]
    blx r2

    move_vectors vldmia, r4
    ldr lr, [r4, #CONVOKE_FUNCTION_AT]
    ldrb r0, [r4, #CONVOKE_IS_WARY_AT]
    add r12, r4, #INTEGER(0)
    cmp r0, #0
    bne .Lwary
    ldmia r12, {r0-r12}
    blx lr
    ldr lr, [r11, #DEPARTURE]
    add lr, lr, #INTEGER(0)
    stmia lr, {r0-r12}
.Lstored:
    ldr r4, [r11, #DEPARTURE]
    move_vectors vstmia, r4
    add r0, r11, #KEPT
    mov sp, r0
    pop {r4-r11, pc}

.Lwary:
    str r11, [r11, #SELF]
    set_mark r0
    str r0, [r11, #MARK]
    ldmia r12, {r0-r12}
    blx lr
    mov lr, sp
    sub sp, sp, #STEP_DOWN
#ifdef __linux__
    // A Cortex-M has no such bits.
    bic sp, sp, #3
#endif
    push {r0-r12}
    mov r2, r11
    mov r0, sp
    sub r0, r2, r0
    cmp r0, #STEP_DOWN + NEAR
    bhs 1f
    tst r2, #3
    bne 1f
    test_frame
    beq 3f
1:  bic r2, lr, #3
2:  add r2, r2, #4
    test_frame
    bne 2b
3:  mov r11, r2
    mov r0, #0
    str r0, [r11, #MARK]
    ldr r4, [r11, #DEPARTURE]
    ldr r5, [r11, #BOTTOM]
    sub r3, lr, r5
    str r3, [r4, #CONVOKE_POPS_AT]
    add r4, r4, #INTEGER(0)
    pop {r0-r3, r6-r8}
    stmia r4!, {r0-r3, r6-r8}
    pop {r0-r3, r6-r7}
    stmia r4, {r0-r3, r6-r7}
    mov sp, r5
    b .Lstored
    .ltorg
    close_function
end convoke_call_gate

// No register is free on the way in, so a trampoline makes the frame, and leaves the Port in lr:
//
//     | the record | unused | r11 | lr | the arguments' area
//     ^ sp                  ^ r11
.macro describe_frame
    EHABI .save {r11, lr}
    EHABI .setfp r11, sp
.endm

// A variadic callback stores r0 to r3 just below the arguments' area, so the gate moves that frame down.
#define VARIADIC_ROOM 16

.section .text.convoke_callback_gate, "ax", %progbits
.balign 4
begin convoke_callback_gate
    open_function
    EHABI .pad #VARIADIC_ROOM
    describe_frame
    describe_pushed 8, lr, r11
    .cfi_def_cfa_register r11
    sub sp, sp, #VARIADIC_ROOM + CONVOKE_REGISTERS_SIZE - INTEGER(13)
    push {r0-r12}
    sub sp, sp, #INTEGER(0)
    ldr r3, [r11, #-8]
    ldmia r11, {r0, r1}
    str r0, [sp, #INTEGER(11)]
    sub r2, r11, #VARIADIC_ROOM
    stmia r2, {r0, r1}
    mov r11, r2
    .cfi_def_cfa_offset 8 + VARIADIC_ROOM
    .cfi_offset lr, -4 - VARIADIC_ROOM
    .cfi_offset r11, -8 - VARIADIC_ROOM
    ldrh r0, [lr, #CONVOKE_PORT_VECTOR_WIDTH_AT]
    str r0, [sp, #CONVOKE_VECTOR_WIDTH_AT]
    move_vectors vstmia, sp

    mov r0, sp
    add r1, r11, #8 + VARIADIC_ROOM
    mov r2, lr
    ldr lr, [lr, #CONVOKE_PORT_RECEIVE_AT]
    blx lr

    move_vectors vldmia, sp
    ldr lr, [r11, #4]
    add sp, sp, #INTEGER(0)
    pop {r0-r12}
    .cfi_def_cfa sp, 2 * VARIADIC_ROOM + CONVOKE_REGISTERS_SIZE - INTEGER(13)
    .cfi_restore lr
    .cfi_restore r11
    add sp, sp, #2 * VARIADIC_ROOM + CONVOKE_REGISTERS_SIZE - INTEGER(13)
    .cfi_def_cfa_offset 0
    bx lr
    close_function
end convoke_callback_gate

// lr is the record.
.macro go_to_port
    str lr, [sp, #-8]!
    ldr lr, [lr, #CONVOKE_RECORD_PORT_AT]
    ldr pc, [lr]
.endm

#ifdef __linux__
.macro trampoline slot
    push {r11, lr}
    mov r11, sp
    ldr lr, 2f
1:  ldr lr, [pc, lr]
    go_to_port
2:  .word \slot - (1b + 8)
.endm

.section .rodata
.balign 4
begin convoke_model_trampoline, %object
.Lmodel:
    trampoline .Lmodel
end convoke_model_trampoline
#else
.macro trampoline slot
    push {r11, lr}
    movw lr, #:lower16:\slot
    movt lr, #:upper16:\slot
    b.w .Lfrom_slot
.endm
#endif

.section .text.convoke_fixed_trampolines, "ax", %progbits
.balign 4
begin convoke_fixed_trampolines
    EHABI .fnstart
    describe_frame
    fixed_trampolines
#ifndef __linux__
.Lfrom_slot:
    mov r11, sp
    ldr lr, [lr]
    go_to_port
#endif
    EHABI .fnend
end convoke_fixed_trampolines

fixed_slots

#ifdef __linux__
.macro open_entry
    .fnstart
.endm

.macro close_entry
    .fnend
.endm

.macro describe_saved gap
    .pad #8 + \gap
    .save {r4-r10}
#ifdef __ARM_PCS_VFP
    .pad #4
    .vsave {d8-d15}
#endif
.endm

.macro describe_relay
    describe_frame
.endm

.macro relay
    str lr, [r11, #-16]
    ldr lr, [r11, #-12]
    blx lr
    ldr lr, [r11, #-16]
    bx lr
.endm

arenas
#endif
