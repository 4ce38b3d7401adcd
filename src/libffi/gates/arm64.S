// The ways into a callback that only libffi has. isa/arm64/gates.S says what its callback gate expects.

#include "isa/gates.inc"

// For a caller that passes the record as its static chain.
.text
.balign 4
begin convoke_chain_gate
    .cfi_startproc
    bti c
    mov x17, x18
    adrp x16, convoke_chain_port
    add x16, x16, :lo12:convoke_chain_port
    b convoke_callback_gate_with_port
    .cfi_endproc
end convoke_chain_gate

// A trampoline to copy, which takes its own address for the record. Like libffi's, it is no landing pad.
.section .rodata
.balign 4
begin convoke_embedded_trampoline, %object
    adr x17, .
    ldr x16, [x17, CONVOKE_RECORD_PORT_AT]
    ldr x16, [x16]
    br x16
end convoke_embedded_trampoline

// GNU_PROPERTY_AARCH64_FEATURE_1_AND, with BTI and PAC. A linker drops both if one object lacks it.
.section .note.gnu.property, "a", %note
.balign 8
    .long 4, 16, 5
    .asciz "GNU"
    .long 0xc0000000, 4, 3, 0

.section .note.GNU-stack, "", %progbits
