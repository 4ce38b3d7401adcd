// The ways into a callback that only libffi has. isa/riscv64/gates.S says what its callback gate expects.

#include "isa/gates.inc"
#include "libffi/gates/layout.hpp"

.option norvc
.option norelax

// For a caller that passes the record as its static chain, which is where the gate wants it.
.text
.balign 4
begin convoke_chain_gate
    .cfi_startproc
    lla t1, convoke_chain_port
    jump convoke_callback_gate_with_port, t3
    .cfi_endproc
end convoke_chain_gate

// Goes on to the Port of the row of the closure's cif.
begin convoke_row_gate
    .cfi_startproc
    ld t1, CONVOKE_CLOSURE_CIF_AT(t2)
    lwu t1, CONVOKE_CIF_FLAGS_AT(t1)
    slli t1, t1, 3
    lla t3, convoke_rows
    add t1, t1, t3
    ld t1, (t1)
    ld t1, (t1)
    jr t1
    .cfi_endproc
end convoke_row_gate

// A trampoline to copy, which takes its own address for the record.
.section .rodata
.balign 4
begin convoke_embedded_trampoline, %object
    auipc t2, 0
    ld t1, CONVOKE_RECORD_PORT_AT(t2)
    ld t1, (t1)
    jr t1
end convoke_embedded_trampoline
