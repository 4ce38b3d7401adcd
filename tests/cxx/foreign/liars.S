/* Functions of the type `int (void)` that return 7, and each break the C convention in one way. */

#if defined(_WIN32) && defined(__i386__)
#define LIAR(name) .globl _##name; .balign 4; _##name:
#elif defined(_WIN32)
#define LIAR(name) .globl name; name:
#else
#define LIAR(name) .globl name; .hidden name; .type name, %function; .balign 4; name:
    .section .note.GNU-stack, "", %progbits
#endif
    .text

#if defined(__i386__) || defined(__x86_64__)

LIAR(pops_too_much)
    mov $7, %eax
    ret $16
LIAR(spoils_an_integer)
    mov $7, %eax
    mov %eax, %ebx
    ret
LIAR(spoils_the_frame_pointer)
    mov $7, %eax
    mov %eax, %ebp
    ret
/* Only Win64 preserves it. */
LIAR(spoils_a_vector)
    mov $7, %eax
    xorps %xmm6, %xmm6
    ret
LIAR(sets_the_direction_flag)
    mov $7, %eax
    std
    ret
LIAR(leaves_a_float)
    mov $7, %eax
    fld1
    ret

#elif defined(__aarch64__)

LIAR(pops_too_much)
    mov w0, #7
    add sp, sp, #16
    ret
LIAR(spoils_an_integer)
    mov w0, #7
    mov x20, x0
    ret
LIAR(spoils_the_frame_pointer)
    mov w0, #7
    mov x29, x0
    ret
LIAR(spoils_a_vector)
    mov w0, #7
    fmov d9, x0
    ret

#elif defined(__arm__)

    .syntax unified
    .arm
LIAR(pops_too_much)
    mov r0, #7
    add sp, sp, #16
    bx lr
LIAR(spoils_an_integer)
    mov r0, #7
    mov r5, r0
    bx lr
LIAR(spoils_the_frame_pointer)
    mov r0, #7
    mov r11, r0
    bx lr
#ifdef __ARM_FP
LIAR(spoils_a_vector)
    mov r0, #7
    vmov d9, r0, r0
    bx lr
#endif

#elif defined(__riscv)

LIAR(pops_too_much)
    li a0, 7
    addi sp, sp, 16
    ret
LIAR(spoils_an_integer)
    li a0, 7
    mv s2, a0
    ret
LIAR(spoils_the_frame_pointer)
    li a0, 7
    mv s0, a0
    ret
LIAR(spoils_a_vector)
    li a0, 7
    fmv.d.x fs1, a0
    ret

#endif
