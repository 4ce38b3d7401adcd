// The ways into a callback that only libffi has. isa/x86/gates.S says what its callback gate expects.

#include <cet.h>

#include "libffi/gates/layout.hpp"

.intel_syntax noprefix

.macro begin name
    .globl \name
    .hidden \name
\name:
.endm

#ifdef __x86_64__

// For a caller that passes the record as its static chain.
.text
begin convoke_chain_gate
    .cfi_startproc
    endbr64
    lea r11, [rip + convoke_chain_port]
    jmp convoke_callback_gate
    .cfi_endproc

// Goes on to the Port of the row of the closure's cif. No closure reads rax.
.p2align 5
begin convoke_row_gate
    .cfi_startproc
    endbr64
    mov r11, [r10 + CONVOKE_CLOSURE_CIF_AT]
    mov r11d, [r11 + CONVOKE_CIF_FLAGS_AT]
    lea rax, [rip + convoke_rows]
    mov r11, [rax + 8 * r11]
    jmp [r11]
    .cfi_endproc

// A trampoline to copy, which takes its own address for the record.
.section .rodata
.p2align 3
begin convoke_embedded_trampoline
1:  endbr64
    lea r10, [rip + 1b]
    mov r11, [r10 + CONVOKE_RECORD_PORT_AT]
    jmp [r11]
    .org 1b + CONVOKE_RECORD_PORT_AT, 0xcc

#else

// For a caller that passes the record as its static chain.
.macro chain_gate name, chain
begin \name
    .cfi_startproc
    endbr32
    push ebp
    .cfi_def_cfa_offset 8
    .cfi_offset ebp, -8
    mov ebp, esp
    .cfi_def_cfa_register ebp
    push eax
    push \chain
    call 1f
1:  pop eax
    .att_syntax
    leal convoke_chain_port - 1b(%eax), %eax
    .intel_syntax noprefix
    jmp convoke_callback_gate
    .cfi_endproc
.endm

.text
chain_gate convoke_chain_gate, ecx
chain_gate convoke_chain_in_eax_gate, eax

// Goes on to the Port of the row of the closure's cif.
.p2align 4
begin convoke_row_gate
    .cfi_startproc
    .cfi_def_cfa ebp, 8
    .cfi_offset ebp, -8
    mov eax, [ebp - 8]
    mov eax, [eax + CONVOKE_CLOSURE_CIF_AT]
    mov eax, [eax + CONVOKE_CIF_FLAGS_AT]
    notrack jmp [eax]
    .cfi_endproc

// Finishes the frame that an embedded trampoline has no room to make. The record has been pushed.
begin convoke_embedded_gate
    .cfi_startproc
    .cfi_def_cfa_offset 8
    push eax
    .cfi_def_cfa_offset 12
    mov eax, [esp + 4]
    mov [esp + 4], ebp
    .cfi_offset ebp, -8
    lea ebp, [esp + 4]
    .cfi_def_cfa ebp, 8
    push eax
    mov eax, [eax + CONVOKE_RECORD_PORT_AT]
    notrack jmp [eax]
    .cfi_endproc

// A trampoline to copy: `push record` and `jmp convoke_embedded_gate`, with both operands left open.
// It has no room for endbr32, which Linux asks of no 32-bit process.
.section .rodata
begin convoke_embedded_trampoline
1:  .byte 0x68, 0, 0, 0, 0
    .byte 0xe9, 0, 0, 0, 0
    .org 1b + CONVOKE_RECORD_PORT_AT, 0xcc

#endif

.section .note.GNU-stack, "", @progbits
