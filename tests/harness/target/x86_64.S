/* The probe for x86-64. It knows no convention: it loads and stores every register.
   VECTOR names the widest vector registers of this processor, `ymm` or `zmm`. */
#include "protocol.h"

#define DIRECTION_FLAG 0x400
#define AT(offset) shared_ + offset(%rip)

.macro each_register action, image
    .set number, 0
    .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
        .ifnc \name, rsp
            \action mov, %\name, (\image + IMAGE_INTEGER + 8 * number)
        .endif
        .set number, number + 1
    .endr
    .irp prefix, VECTOR
        .irp index, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
            \action vmovups, %\prefix\index, (\image + IMAGE_VECTOR + 64 * \index)
        .endr
    .endr
    \action mov, %rsp, (\image + IMAGE_SP)
.endm

.macro load move, register, offset
    \move AT(\offset), \register
.endm

.macro store move, register, offset
    \move \register, AT(\offset)
.endm

    .text
    .globl probe_entry, probe_call, probe_receive

/* With an engine, the C library starts the program, and engine/ has its input and output. */
#ifndef WITH_ENGINE
    .globl _start, probe_read, probe_write

_start:
    call agent_run
    xor %edi, %edi
    mov $60, %eax
    syscall

probe_read:
    xor %eax, %eax
    jmp 1f
probe_write:
    mov $1, %eax
    /* The numbers of read and write are those of standard input and output. */
1:  mov %rsi, %rdx
    mov %rdi, %rsi
    mov %eax, %edi
    syscall
    ret
#endif

/* Every generated caller calls this. It must disturb no argument. */
probe_entry:
    jmp *AT(SHARED_TARGET)

/* Calls SHARED_FUNCTION with the image BEFORE, and leaves what comes back in AFTER. */
probe_call:
    .irp name, rbx, rbp, r12, r13, r14, r15
        push %\name
    .endr
    mov %rsp, AT(SHARED_PRIVATE)
    each_register load, SHARED_BEFORE
    call *AT(SHARED_FUNCTION)
    each_register store, SHARED_AFTER

    /* The x87 stack's top counts down from 0. */
    fnstsw %ax
    shr $11, %eax
    neg %eax
    and $7, %eax
    mov %eax, AT(SHARED_AFTER + IMAGE_X87_COUNT)
    fstpt AT(SHARED_AFTER + IMAGE_X87)
    fstpt AT(SHARED_AFTER + IMAGE_X87 + 16)
    fninit

    mov AT(SHARED_PRIVATE), %rsp
    pushf
    pop %rax
    and $(DIRECTION_FLAG), %eax
    mov %eax, AT(SHARED_AFTER + IMAGE_DIRECTION)
    cld
    .irp name, r15, r14, r13, r12, rbp, rbx
        pop %\name
    .endr
    ret

/* Stores a call's registers in RECEIVED, lets the agent change them, and returns with them. */
probe_receive:
    popq AT(SHARED_RECEIVED + IMAGE_RETURN)
    each_register store, SHARED_RECEIVED
    and $-16, %rsp
    call agent_run

    cmpl $1, AT(SHARED_RECEIVED + IMAGE_X87_COUNT)
    jb 2f
    je 1f
    fldt AT(SHARED_RECEIVED + IMAGE_X87 + 16)
1:  fldt AT(SHARED_RECEIVED + IMAGE_X87)
2:  cmpl $0, AT(SHARED_RECEIVED + IMAGE_DIRECTION)
    je 3f
    std
3:  each_register load, SHARED_RECEIVED
    jmp *AT(SHARED_RECEIVED + IMAGE_RETURN)

#ifdef __ELF__
    .section .note.GNU-stack, "", @progbits
#endif
