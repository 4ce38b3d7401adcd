// How ELF and PE name symbols and describe frames.

#include "isa/gates.hpp"

#define W CONVOKE_WORD

#ifdef __ELF__
#include <cet.h>
#define CONSTANTS .section .rodata
#define OWN_TEXT(name) .section .text.name, "ax", @progbits
.section .note.GNU-stack, "", @progbits
#else
#define CONSTANTS .section .rdata, "dr"
#define OWN_TEXT(name) .text
#endif

// 64-bit Windows unwinds by its own tables, and leaves DWARF's to debuggers.
#ifdef _WIN64
#define SEH(...) __VA_ARGS__
.cfi_sections .debug_frame
#else
#define SEH(...)
#endif

.macro begin name, type=function
#if defined(__ELF__)
    .globl \name
    .hidden \name
    .type \name, @\type
\name:
#elif defined(_WIN64)
    .globl \name
\name:
#else
    .globl _\name
_\name:
#endif
.endm

.macro finish name
#ifdef __ELF__
    .size \name, . - \name
#endif
.endm
