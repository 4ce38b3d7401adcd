// The ways into a callback that only libffi has. isa/arm32/gates.S says what its callback gate expects.

#include "isa/gates.inc"
#include "libffi/gates/layout.hpp"

.syntax unified
.arm

// Makes a trampoline's frame, for the record in ip.
.macro open_gate name
    .balign 4
    begin \name
    .fnstart
    push {r11, lr}
    .save {r11, lr}
    mov r11, sp
    .setfp r11, sp
    str ip, [sp, #-8]!
.endm

// For a caller that passes the record as its static chain.
.text
open_gate convoke_chain_gate
    ldr lr, 2f
1:  add lr, pc, lr
    ldr pc, [lr]
2:  .word convoke_chain_port - (1b + 8)
    .fnend
end convoke_chain_gate

// Both go on to the Port of the row of the closure's cif. The second starts with a trampoline's frame.
open_gate convoke_embedded_gate
begin convoke_row_gate
    ldr lr, [sp]
    ldr lr, [lr, #CONVOKE_CLOSURE_CIF_AT]
    ldr lr, [lr, #CONVOKE_CIF_FLAGS_AT]
    ldr pc, [lr]
    .fnend
end convoke_embedded_gate

// A trampoline to copy, which takes its own address for the record. That of the gate follows it.
.section .rodata
.balign 4
begin convoke_embedded_trampoline, %object
    sub ip, pc, #8
    ldr pc, [ip, #CONVOKE_RECORD_PORT_AT]
end convoke_embedded_trampoline

.section .note.GNU-stack, "", %progbits
