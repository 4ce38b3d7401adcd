/* The probe for 32-bit Arm, in Thumb-2. It knows no convention: it loads and stores every register.
   lr points at the image meanwhile. The system's part is in arm32_linux.S or cortex_m4.S. */
#include "protocol.h"

    .syntax unified
    .thumb
    .fpu vfpv3-d16

.macro function name
    .globl \name
    .thumb_func
\name:
.endm

.macro each_register move
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
        \move r\number, [lr, #IMAGE_INTEGER + 8 * \number]
    .endr
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        v\move d\number, [lr, #IMAGE_VECTOR + 8 * \number]
    .endr
.endm

.macro load image
    ldr lr, =shared_ + \image
    ldr r0, [lr, #IMAGE_SP]
    mov sp, r0
    each_register ldr
.endm

.macro store image
    ldr lr, =shared_ + \image
    each_register str
    mov r0, sp
    str r0, [lr, #IMAGE_SP]
.endm

    .text

function probe_entry
    ldr r12, =shared_
    ldr pc, [r12, #SHARED_TARGET]

function probe_call
    push {r4-r12, lr}
    ldr r0, =shared_
    mov r1, sp
    str r1, [r0, #SHARED_PRIVATE]
    load SHARED_BEFORE
    ldr lr, [lr, #SHARED_FUNCTION - SHARED_BEFORE]
    blx lr
    store SHARED_AFTER
    ldr r0, =shared_
    ldr r1, [r0, #SHARED_PRIVATE]
    mov sp, r1
    pop {r4-r12, pc}
    .ltorg

function probe_receive
    ldr r12, =shared_ + SHARED_RECEIVED
    str lr, [r12, #IMAGE_RETURN]
    store SHARED_RECEIVED
    bl agent_run
    load SHARED_RECEIVED
    ldr pc, [lr, #IMAGE_RETURN]

/* Clang calls these, which come with a C library. */
#ifndef WITH_ENGINE
.irp suffix, , 4, 8
function __aeabi_memcpy\suffix
    b memcpy
function __aeabi_memclr\suffix
    mov r2, r1
    movs r1, #0
    b memset
.endr
#endif

    .section .note.GNU-stack, "", %progbits
