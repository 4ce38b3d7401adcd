// A termination handler, which GCC cannot write. Every unwind runs it: GCC's exceptions, Microsoft's and longjmp.

.intel_syntax noprefix

// The last two parameters, in their homes above the frame.
#define CLEANUP 64
#define CLEANUP_CONTEXT 72

.text
.globl convoke_finally
.seh_proc convoke_finally
convoke_finally:
    sub rsp, 40
    .seh_stackalloc 40
    .seh_endprologue
    .seh_handler when_unwound, @unwind
    mov [rsp + CLEANUP], r8
    mov [rsp + CLEANUP_CONTEXT], r9
    mov rax, rcx
    mov rcx, rdx
    call rax
    // A tail call, so that a clean-up which throws is not run again.
    mov rax, [rsp + CLEANUP]
    mov rcx, [rsp + CLEANUP_CONTEXT]
    add rsp, 40
    rex.W jmp rax
.seh_endproc

// rdx is the frame, and r9 a DISPATCHER_CONTEXT. If the clean-up throws, the next unwind gets the same ScopeIndex.
#define SCOPE_INDEX 72
#define CONTINUE_SEARCH 1

.seh_proc when_unwound
when_unwound:
    sub rsp, 40
    .seh_stackalloc 40
    .seh_endprologue
    bts dword ptr [r9 + SCOPE_INDEX], 0
    jc 1f
    mov rcx, [rdx + CLEANUP_CONTEXT]
    call [rdx + CLEANUP]
1:  mov eax, CONTINUE_SEARCH
    add rsp, 40
    ret
.seh_endproc
