// The ways into a callback that only libffi has. isa/arm64/gates.S says what its callback gate expects.

#include "isa/gates.inc"
#include "libffi/gates/layout.hpp"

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

// Goes on to the Port of the row of the closure's cif. None of libffi's ABIs has a use for x9.
begin convoke_row_gate
    .cfi_startproc
    bti c
    ldr x16, [x17, CONVOKE_CLOSURE_CIF_AT]
    ldr w16, [x16, CONVOKE_CIF_FLAGS_AT]
    adrp x9, convoke_rows
    add x9, x9, :lo12:convoke_rows
    ldr x16, [x9, x16, lsl 3]
    ldr x16, [x16]
    br x16
    .cfi_endproc
end convoke_row_gate

// A trampoline to copy, which takes its own address for the record. Like libffi's, it is no landing pad.
.section .rodata
.balign 4
begin convoke_embedded_trampoline, %object
    adr x17, .
    ldr x16, [x17, CONVOKE_RECORD_PORT_AT]
    ldr x16, [x16]
    br x16
end convoke_embedded_trampoline
