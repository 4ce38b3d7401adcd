// The unwind entry that follows each arena on Windows. isa/stubs.hpp draws the frames.

#include "isa/x86/object.inc"

.macro entry name
    .p2align 2
    begin \name, object
    .set .Lentry, .
.endm

.macro end_entry
    .org .Lentry + CONVOKE_UNWIND_ENTRY_SIZE
.endm

CONSTANTS

#ifdef _WIN64

// An UNWIND_INFO (Microsoft's "x64 exception handling") for `endbr64; push rbp; mov rbp, rsp`.
#define AFTER_PUSH 5
#define AFTER_PROLOGUE 8
#define RBP 5
#define PUSH_NONVOL 0
#define ALLOC_LARGE 1
#define SET_FPREG 3
#define SAVE_NONVOL 4
#define SAVE_XMM128 8
// Saved registers are counted up from this far below rbp.
#define SAVES 224

.macro code position, operation, detail=0
    .byte \position, \operation | \detail << 4
.endm

// A function with no frame needs no entry, but this says so.
entry convoke_leaf_unwind_entry
    .byte 1, 0, 0, 0
end_entry

entry convoke_framed_unwind_entry
    .byte 1, AFTER_PROLOGUE, 2, RBP
    code AFTER_PROLOGUE, SET_FPREG
    code AFTER_PUSH, PUSH_NONVOL, RBP
end_entry

entry convoke_saving_unwind_entry
    .byte 1, AFTER_PROLOGUE, (2f - 1f) / 2, RBP | SAVES
1:  .set .Lplace, SAVES
    .irp number, 15, 14, 13, 12, 7, 6, 3
        .set .Lplace, .Lplace - 8
        code AFTER_PROLOGUE, SAVE_NONVOL, \number
        .short .Lplace / 8
    .endr
    .set .Lplace, .Lplace & -16
    .irp number, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6
        .set .Lplace, .Lplace - 16
        code AFTER_PROLOGUE, SAVE_XMM128, \number
        .short .Lplace / 16
    .endr
    code AFTER_PROLOGUE, SET_FPREG
    code AFTER_PROLOGUE, ALLOC_LARGE
    .short SAVES / 8
    code AFTER_PUSH, PUSH_NONVOL, RBP
2:
end_entry

#else

// An .eh_frame section (DWARF 5, 6.4) for GCC's exceptions, which only ever meet a stub at its call.
#define EBP 5
#define EIP 8
#define DEF_CFA 0x0c
#define SAVED(number, words_down) 0x80 | number, words_down
#define RELATIVE_ADDRESSES 0x1b

.macro frames size, saves:vararg
    .long 2f - 1f
1:  .long 0
    .byte 1
    .asciz "zR"
    .byte 1
    .sleb128 -W
    .byte EIP, 1, RELATIVE_ADDRESSES
    .p2align 2, 0
2:  .long 4f - 3f
3:  .long . - .Lentry
    .long .Lentry - . - \size
    .long \size
    .byte 0, DEF_CFA, EBP, 2 * W, SAVED(EIP, 1), SAVED(EBP, 2), \saves
    .p2align 2, 0
4:  .long 0
.endm

// Only calls can throw, and a leaf makes none.
entry convoke_leaf_unwind_entry
    .long 0
end_entry

entry convoke_framed_unwind_entry
    frames CONVOKE_FRAMED_ARENA_SIZE, 0
end_entry

// edi, esi and ebx, below the two words of the header.
entry convoke_saving_unwind_entry
    frames CONVOKE_SAVING_ARENA_SIZE, SAVED(7, 5), SAVED(6, 6), SAVED(3, 7)
end_entry

#endif
