/* Functions of the type `int (void)` that return 7, and each break the C convention in one way. */

#if defined(_WIN32) && defined(__i386__)
#define FUNCTION(name) .globl _##name; .balign 4; _##name:
#elif defined(_WIN32)
#define FUNCTION(name) .globl name; name:
#else
#define FUNCTION(name) .globl name; .hidden name; .type name, %function; .balign 4; name:
    .section .note.GNU-stack, "", %progbits
#endif
    .text

#if defined(__i386__) || defined(__x86_64__)

FUNCTION(pops_too_much)
    mov $7, %eax
    ret $16
FUNCTION(spoils_an_integer)
    mov $7, %eax
    mov %eax, %ebx
    ret
FUNCTION(spoils_the_frame_pointer)
    mov $7, %eax
    mov %eax, %ebp
    ret
/* Only Win64 preserves it. */
FUNCTION(spoils_a_vector)
    mov $7, %eax
    xorps %xmm6, %xmm6
    ret
FUNCTION(sets_the_direction_flag)
    mov $7, %eax
    std
    ret
FUNCTION(leaves_a_float)
    mov $7, %eax
    fld1
    ret
/* An honest one. */
FUNCTION(read_flags)
    pushf
#ifdef __x86_64__
    pop %rax
#else
    pop %eax
#endif
    ret

#elif defined(__aarch64__)

FUNCTION(pops_too_much)
    mov w0, #7
    add sp, sp, #16
    ret
FUNCTION(spoils_an_integer)
    mov w0, #7
    mov x20, x0
    ret
FUNCTION(spoils_the_frame_pointer)
    mov w0, #7
    mov x29, x0
    ret
FUNCTION(spoils_a_vector)
    mov w0, #7
    fmov d9, x0
    ret

#elif defined(__arm__)

    .syntax unified
    .arm
FUNCTION(pops_too_much)
    mov r0, #7
    add sp, sp, #16
    bx lr
FUNCTION(spoils_an_integer)
    mov r0, #7
    mov r5, r0
    bx lr
FUNCTION(spoils_the_frame_pointer)
    mov r0, #7
    mov r11, r0
    bx lr
#ifdef __ARM_FP
FUNCTION(spoils_a_vector)
    mov r0, #7
    vmov d9, r0, r0
    bx lr
#endif

#elif defined(__riscv)

FUNCTION(pops_too_much)
    li a0, 7
    addi sp, sp, 16
    ret
FUNCTION(spoils_an_integer)
    li a0, 7
    mv s2, a0
    ret
FUNCTION(spoils_the_frame_pointer)
    li a0, 7
    mv s0, a0
    ret
FUNCTION(spoils_a_vector)
    li a0, 7
    fmv.d.x fs1, a0
    ret

#endif
