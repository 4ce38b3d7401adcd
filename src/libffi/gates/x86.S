// The ways into a callback that only libffi has.

#include <cet.h>

#include "isa/gates.hpp"

.intel_syntax noprefix

// For a caller that passes the record as its static chain.
.text
.globl convoke_chain_gate
.hidden convoke_chain_gate
convoke_chain_gate:
    .cfi_startproc
    endbr64
    lea r11, [rip + convoke_chain_port]
    jmp convoke_callback_gate
    .cfi_endproc

// A trampoline to copy, which takes its own address for the record.
.section .rodata
.p2align 3
.globl convoke_embedded_trampoline
.hidden convoke_embedded_trampoline
convoke_embedded_trampoline:
1:  endbr64
    lea r10, [rip + 1b]
    mov r11, [r10 + CONVOKE_RECORD_PORT_AT]
    jmp [r11]
    .p2align 3, 0xcc

.section .note.GNU-stack, "", @progbits
