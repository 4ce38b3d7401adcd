/* The probe for 64-bit RISC-V. It knows no convention: it loads and stores every register.
   ra points at the image meanwhile. */
#include "protocol.h"

#define NUMBERS 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

.macro each_register move, image
    lla ra, shared_ + \image
    .irp number, NUMBERS
        \move x\number, IMAGE_INTEGER + 8 * \number(ra)
    .endr
    .irp number, 0, 1, 2, 3, 4, NUMBERS
        f\move f\number, IMAGE_VECTOR + 8 * \number(ra)
    .endr
    \move sp, IMAGE_SP(ra)
.endm

.macro each_saved move
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        \move s\number, 8 * \number(sp)
    .endr
    \move ra, 96(sp)
.endm

    .text
    .globl probe_entry, probe_call, probe_receive

/* With an engine, the C library starts the program, and engine/ has its input and output. */
#ifndef WITH_ENGINE
    .globl _start, probe_read, probe_write

_start:
    call agent_run
    li a0, 0
    li a7, 93
    ecall

probe_read:
    li a7, 63
    j 1f
probe_write:
    li a7, 64
1:  mv a2, a1
    mv a1, a0
    /* Standard input for read, standard output for write. */
    addi a0, a7, -63
    ecall
    ret
#endif

probe_entry:
    ld t1, shared_ + SHARED_TARGET
    jr t1

probe_call:
    addi sp, sp, -112
    each_saved sd
    sd sp, shared_ + SHARED_PRIVATE, t1
    each_register ld, SHARED_BEFORE
    ld ra, SHARED_FUNCTION - SHARED_BEFORE(ra)
    jalr ra
    each_register sd, SHARED_AFTER
    ld sp, shared_ + SHARED_PRIVATE
    each_saved ld
    addi sp, sp, 112
    ret

probe_receive:
    sd ra, shared_ + SHARED_RECEIVED + IMAGE_RETURN, t1
    each_register sd, SHARED_RECEIVED
    call agent_run
    each_register ld, SHARED_RECEIVED
    ld ra, IMAGE_RETURN(ra)
    ret

    .section .note.GNU-stack, "", @progbits
