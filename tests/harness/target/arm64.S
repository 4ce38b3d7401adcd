/* The probe for 64-bit Arm. It knows no convention: it loads and stores every register.
   x30 points at the image meanwhile. */
#include "protocol.h"

#define NUMBERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29

.macro each_register move
    .irp number, NUMBERS
        \move x\number, [x30, #IMAGE_INTEGER + 8 * \number]
    .endr
    .irp number, NUMBERS, 30, 31
        \move q\number, [x30, #IMAGE_VECTOR + 16 * \number]
    .endr
.endm

.macro load image
    ldr x30, =shared_ + \image
    ldr x0, [x30, #IMAGE_SP]
    mov sp, x0
    each_register ldr
.endm

.macro store image
    ldr x30, =shared_ + \image
    each_register str
    mov x0, sp
    str x0, [x30, #IMAGE_SP]
.endm

.macro each_saved move
    .irp number, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
        \move x\number, [sp, #8 * (\number - 19)]
    .endr
.endm

    .text
    .globl probe_entry, probe_call, probe_receive

/* With an engine, the C library starts the program, and engine/ has its input and output. */
#ifndef WITH_ENGINE
    .globl _start, probe_read, probe_write

_start:
    bl agent_run
    mov x0, #0
    mov x8, #93
    svc #0

probe_read:
    mov x8, #63
    b 1f
probe_write:
    mov x8, #64
1:  mov x2, x1
    mov x1, x0
    /* Standard input for read, standard output for write. */
    sub x0, x8, #63
    svc #0
    ret
#endif

probe_entry:
    ldr x16, =shared_
    ldr x16, [x16, #SHARED_TARGET]
    br x16

probe_call:
    sub sp, sp, #96
    each_saved str
    ldr x0, =shared_
    mov x1, sp
    str x1, [x0, #SHARED_PRIVATE]
    load SHARED_BEFORE
    ldur x30, [x30, #SHARED_FUNCTION - SHARED_BEFORE]
    blr x30
    store SHARED_AFTER
    ldr x0, =shared_
    ldr x1, [x0, #SHARED_PRIVATE]
    mov sp, x1
    each_saved ldr
    add sp, sp, #96
    ret

probe_receive:
    ldr x16, =shared_ + SHARED_RECEIVED
    str x30, [x16, #IMAGE_RETURN]
    store SHARED_RECEIVED
    bl agent_run
    load SHARED_RECEIVED
    ldr x30, [x30, #IMAGE_RETURN]
    ret

    .section .note.GNU-stack, "", %progbits
