/* The probe for 32-bit x86. It knows no convention: it loads and stores every register.
   The MMX registers are the x87's under other names, and share their room in an image. */
#include "protocol.h"

#define DIRECTION_FLAG 0x400
#define AT(offset) shared_ + offset

.macro each_register action, image
    .set number, 0
    .irp name, eax, ecx, edx, ebx, esp, ebp, esi, edi
        .ifnc \name, esp
            \action mov, %\name, (\image + IMAGE_INTEGER + 8 * number)
        .endif
        .set number, number + 1
    .endr
    .irp index, 0, 1, 2, 3, 4, 5, 6, 7
        \action vmovups, %ymm\index, (\image + IMAGE_VECTOR + 64 * \index)
    .endr
    \action mov, %esp, (\image + IMAGE_SP)
.endm

.macro each_mmx action, image
    .irp index, 0, 1, 2
        \action movq, %mm\index, (\image + IMAGE_X87 + 8 * \index)
    .endr
    emms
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
    mov $1, %eax
    xor %ebx, %ebx
    int $0x80

probe_read:
    mov $3, %eax
    jmp 1f
probe_write:
    mov $4, %eax
1:  push %ebx
    /* Standard input for read, standard output for write. */
    lea -3(%eax), %ebx
    mov 8(%esp), %ecx
    mov 12(%esp), %edx
    int $0x80
    pop %ebx
    ret
#endif

probe_entry:
    jmp *AT(SHARED_TARGET)

probe_call:
    pusha
    mov %esp, AT(SHARED_PRIVATE)
    each_mmx load, SHARED_BEFORE
    each_register load, SHARED_BEFORE
    call *AT(SHARED_FUNCTION)
    each_register store, SHARED_AFTER

    /* The x87 stack's top counts down from 0, and is 0 while the MMX registers are in use. */
    fnstsw %ax
    shr $11, %eax
    neg %eax
    and $7, %eax
    mov %eax, AT(SHARED_AFTER + IMAGE_X87_COUNT)
    jz 1f
    fstpt AT(SHARED_AFTER + IMAGE_X87)
    jmp 2f
1:  each_mmx store, SHARED_AFTER
2:  fninit
    mov AT(SHARED_PRIVATE), %esp
    pushf
    pop %eax
    and $(DIRECTION_FLAG), %eax
    mov %eax, AT(SHARED_AFTER + IMAGE_DIRECTION)
    cld
    popa
    ret

probe_receive:
    popl AT(SHARED_RECEIVED + IMAGE_RETURN)
    each_register store, SHARED_RECEIVED
    each_mmx store, SHARED_RECEIVED
    and $-16, %esp
    call agent_run

    each_mmx load, SHARED_RECEIVED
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
