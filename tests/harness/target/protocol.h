/* What the harness, the agent, the probes and the generated code agree on. Assembly includes it.

   They all work on one block of memory, `shared_`, aligned to 64 bytes. The harness writes a script
   of steps over that block; the agent carries them out and reports parts of the block back. */
#pragma once

/* Offsets in the block. A word is as wide as a pointer. */
#define SHARED_TARGET 0      /* word: where `probe_entry` jumps */
#define SHARED_FUNCTION 8    /* word: what `probe_call` calls */
#define SHARED_BASE 16       /* word: the block's own address */
#define SHARED_KEPT_SIZE 24  /* 32 bits: how many bytes the generated code has kept */
#define SHARED_DESTROYED 28  /* 32 bits: how many destructors have run */
#define SHARED_PRIVATE 32    /* 32 bytes for the probe's own use */
#define SHARED_BEFORE 64     /* an image: the registers that `probe_call` loads */
#define SHARED_AFTER 1408    /* an image: the registers when that call has returned */
#define SHARED_RECEIVED 2752 /* an image: what `probe_receive` finds, and then what it returns with */
#define SHARED_GIVEN 4096    /* the values to send */
#define SHARED_KEPT 12288    /* the values that arrived in the generated code, end to end */
#define SHARED_FETCHED 45056 /* what the agent fetched through pointers */
#define SHARED_STACK 131072  /* calls run on a stack that grows down from about here */
#define SHARED_RESULT 147456 /* room for results */
#define SHARED_ENGINE 163840 /* see engine/orders.h */
#define SHARED_SIZE 184320

/* Offsets in an image of the registers. */
#define IMAGE_INTEGER 0     /* 8 bytes for each register number; a narrower one fills the low end */
#define IMAGE_SP 256        /* word: the stack pointer outside the call, without a return address */
#define IMAGE_X87_COUNT 264 /* 32 bits: how many values the x87 stack holds */
#define IMAGE_DIRECTION 268 /* 32 bits: not 0 when x86's direction flag is set */
#define IMAGE_X87 272       /* st0 and st1, 16 bytes each */
#define IMAGE_RETURN 304    /* word: where `probe_receive` returns to */
#define IMAGE_VECTOR 320    /* 1024 bytes; see Machine::vector_stride */
#define IMAGE_SIZE 1344

/* A step is four 32-bit numbers: one of these, `to`, `from` and `size`. */
#define STEP_WRITE 0   /* the next `size` bytes of the script go to `to` */
#define STEP_ADDRESS 1 /* the word at `to` becomes the address of `from` */
#define STEP_SYMBOL 2  /* the word at `to` becomes `symbols_[from]` */
#define STEP_ADD 3     /* `size`, which has a sign, is added to the word at `to` */
#define STEP_COPY 4    /* `size` bytes go from `from` to `to` */
#define STEP_FETCH 5   /* the same, from where the word at `from` points */
#define STEP_STORE 6   /* the same, to where the word at `to` points */
#define STEP_CALL 7    /* runs `probe_call` */
#define STEP_RESUME 8  /* lets `probe_receive` return */
#define STEP_REPORT 9  /* `size` bytes at `from` go to the log */
#define STEP_ENGINE 10 /* the engine carries out the order `to`, if the program has one */

#ifndef __ASSEMBLER__
/* The probes' names and calls are the same on every system. */
#define PLAIN_NAME(name) __asm__(#name)
#ifdef _WIN64
#define PROBE_CALL __attribute__((sysv_abi))
#else
#define PROBE_CALL
#endif
#endif
