// What C++ cannot say: loading and storing registers around a call. isa/gates.hpp has the contracts.

#include "isa/x86/object.inc"

.intel_syntax noprefix

#ifdef __x86_64__
#define R(name) r##name
#define WORD qword ptr
#define LAND endbr64
#define VECTORS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#ifdef _WIN64
#define KEPT rbx, rsi, rdi, r12, r13, r14, r15
#else
#define KEPT rbx, r12, r13, r14, r15
#endif
#else
#define R(name) e##name
#define WORD dword ptr
#define LAND endbr32
#define VECTORS 0, 1, 2, 3, 4, 5, 6, 7
#define KEPT ebx, esi, edi
#endif
#define AX R(ax)
#define CX R(cx)
#define DX R(dx)
#define BX R(bx)
#define SP R(sp)
#define BP R(bp)
#define SI R(si)
#define DI R(di)

#define INTEGER(number) CONVOKE_INTEGER_AT + W * number
#define VECTOR(number) CONVOKE_VECTOR_AT + CONVOKE_VECTOR_STRIDE * number

// Windows counts the places of saved registers upwards, from `saves` bytes below the frame pointer.
.macro enter_frame saves:vararg
    push BP
    SEH(.seh_pushreg BP)
    .cfi_def_cfa_offset 2 * W
    .cfi_offset BP, -2 * W
    mov BP, SP
    .cfi_def_cfa_register BP
    SEH(.seh_stackalloc \saves)
    SEH(.seh_setframe BP, \saves)
.endm

.macro leave_frame
    leave
    .cfi_def_cfa SP, W
    .cfi_restore BP
    ret
.endm

.macro move direction, instruction, register, base, offset:vararg
    .ifc \direction, load
        \instruction \register, [\base + \offset]
    .else
        \instruction [\base + \offset], \register
    .endif
.endm

// All but ax, sp and bp.
.macro move_integers direction, base
    move \direction, mov, CX, \base, INTEGER(1)
    move \direction, mov, DX, \base, INTEGER(2)
    move \direction, mov, BX, \base, INTEGER(3)
    move \direction, mov, SI, \base, INTEGER(6)
    move \direction, mov, DI, \base, INTEGER(7)
#ifdef __x86_64__
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
        move \direction, mov, r\n, \base, INTEGER(\n)
    .endr
#endif
.endm

.macro move_bank direction, instruction, bank, base
    .irp n, VECTORS
        move \direction, \instruction, \bank\()\n, \base, VECTOR(\n)
    .endr
.endm

// Each width runs only for signatures that have it, so only where the processor does.
.macro move_vectors direction, base
    cmp byte ptr [\base + CONVOKE_VECTOR_WIDTH_AT], 0
    je 4f
    cmp byte ptr [\base + CONVOKE_VECTOR_WIDTH_AT], 32
    jae 1f
    move_bank \direction, movups, xmm, \base
    jmp 4f
1:  ja 2f
    move_bank \direction, vmovups, ymm, \base
    jmp 3f
2:  move_bank \direction, vmovups, zmm, \base
3:
    .ifc \direction, store
        vzeroupper
    .endif
4:
.endm

// `use` has MmxUse's bits.
.macro move_mmx direction, base, use
#ifdef __i386__
    test byte ptr [\base + CONVOKE_MMX_USE_AT], \use
    jz 1f
    .irp n, 0, 1, 2
        move \direction, movq, mm\n, \base, CONVOKE_MMX_AT + 8 * \n
    .endr
    .ifc \direction, store
        emms
    .endif
1:
#endif
.endm

.text

// The call gate's frame, below the registers that it keeps. A guarded stub has the same.
#define DEPARTURE (-W * CONVOKE_WARY_DEPARTURE)
#define FUNCTION (DEPARTURE - W)
#define BOTTOM (DEPARTURE - 4 * W)
#define RETURN (DEPARTURE - 5 * W)
#define EXPECTED_SP (DEPARTURE - 6 * W)
#define EXPECTED_X87 (DEPARTURE - 7 * W)
#define SELF (DEPARTURE - 8 * W)
#define MARK (-W * CONVOKE_WARY_WORDS)
// A callee that has popped up to this much too many still leaves our frame alone.
#define STEP_DOWN 2048

.macro mark_frame register
    lea \register, [BP + SELF]
    mov [\register], \register
    mov WORD [BP + MARK], CONVOKE_FRAME_MARK
.endm

// Follows a call that may have broken anything. It finds the marked frame and notes what the callee left in the
// Departure, which ax then points to. The callee's ax is in the FUNCTION slot.
.macro recover
    sub SP, STEP_DOWN
    push AX
    // Only read through a frame pointer that points into our own frames, or just below them.
    mov AX, BP
    sub AX, SP
    cmp AX, STEP_DOWN + 768
    jae 1f
    lea AX, [BP + SELF]
    cmp [AX], AX
    jne 1f
    cmp WORD [AX - W], CONVOKE_FRAME_MARK
    je 3f
1:  lea AX, [SP + STEP_DOWN]
    and AX, -W
2:  add AX, W
    cmp [AX], AX
    jne 2b
    cmp WORD [AX - W], CONVOKE_FRAME_MARK
    jne 2b
3:  push BP
    lea BP, [AX - SELF]
    mov WORD [BP + MARK], 0
    mov AX, [BP + DEPARTURE]
    move_integers store, AX
    pop CX
    mov [AX + INTEGER(5)], CX
    pop CX
    mov [BP + FUNCTION], CX
    lea CX, [SP + STEP_DOWN]
    mov SP, [BP + BOTTOM]
    sub CX, SP
    mov [AX + CONVOKE_POPS_AT], ecx
    pushf
    pop CX
    mov [AX + CONVOKE_FLAGS_AT], ecx
    test ch, 4
    jz 1f
    cld
    // MMX instructions fill the x87 stack. Its top, bits 11 to 13 of the status word, falls with each push.
1:  cmp byte ptr [AX + CONVOKE_MMX_USE_AT], 0
    jne 4f
    mov DX, AX
    fnstsw ax
    movzx ecx, ax
    mov AX, DX
    shr ecx, 11
    add cl, [AX + CONVOKE_X87_COUNT_AT]
    test cl, 7
    jz 4f
    // An empty stack's top need not be 0, so count the registers whose two bits of the tag word are not both set.
    sub SP, 32
    fnstenv [SP]
    fldcw [SP]
    movzx edx, word ptr [SP + 8]
    xor edx, 0xffff
    xor ecx, ecx
1:  test dl, 3
    setnz bl
    add cl, bl
    shr edx, 2
    jnz 1b
    mov [AX + CONVOKE_X87_COUNT_AT], cl
4:
.endm

.macro store_x87
    // Past the second, values are only there by a callee's mistake.
    movzx ecx, byte ptr [AX + CONVOKE_X87_COUNT_AT]
    lea DX, [AX + CONVOKE_X87_AT]
    jmp 2f
1:  fstp tbyte ptr [DX]
    lea DX, [AX + CONVOKE_X87_AT + 16]
2:  sub ecx, 1
    jae 1b
.endm

#define SAVES (-DEPARTURE - W)

.macro move_kept_vectors direction
#ifdef _WIN64
    .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        move \direction, movaps, xmm\n, BP, 16 * (\n - 6) - SAVES
        .ifc \direction, store
            .seh_savexmm xmm\n, 16 * (\n - 6)
        .endif
    .endr
#endif
.endm

.p2align 4
begin convoke_call_gate
    .cfi_startproc
    SEH(.seh_proc convoke_call_gate)
    LAND
    enter_frame SAVES
    .set .Lkept, -2 * W
    .irp register, KEPT
        push \register
        .set .Lkept, .Lkept - W
        .cfi_offset \register, .Lkept
        SEH(.seh_savereg \register, SAVES + 2 * W + .Lkept)
    .endr
    lea SP, [BP + MARK]
    move_kept_vectors store
    SEH(.seh_endprologue)
#if defined(_WIN64)
    mov rbx, rcx
#elif defined(__x86_64__)
    mov rbx, rdi
#else
    mov ebx, [ebp + 8]
#endif
    mov [BP + DEPARTURE], BX
    mov [BX + INTEGER(5)], BP

    // Go down a page at a time, so that a large frame cannot step over the stack's guard.
    mov AX, SP
    sub AX, [BX + CONVOKE_FRAME_SIZE_AT]
    mov CX, [BX + CONVOKE_FRAME_ALIGN_AT]
    neg CX
    and AX, CX
    and AX, -16
    jmp 2f
1:  mov SP, CX
    or WORD [SP], 0
2:  lea CX, [SP - 4096]
    cmp CX, AX
    ja 1b
    mov SP, AX
    test [SP], al
    mov [BP + BOTTOM], SP

#if defined(_WIN64)
    mov rcx, rbx
    mov rdx, rsp
    sub rsp, 32
    call [rbx + CONVOKE_FILL_AT]
    add rsp, 32
#elif defined(__x86_64__)
    mov rdi, rbx
    mov rsi, rsp
    call [rbx + CONVOKE_FILL_AT]
#else
    sub esp, 8
    push eax
    push ebx
    call [ebx + CONVOKE_FILL_AT]
    add esp, 16
#endif

    mov AX, [BX + CONVOKE_FUNCTION_AT]
    mov [BP + FUNCTION], AX
    mov AX, BX
    move_vectors load, AX
    move_mmx load, AX, 1
    move_integers load, AX
    cmp byte ptr [AX + CONVOKE_IS_WARY_AT], 0
    jne .Lwary
    mov AX, [AX + INTEGER(0)]
    call [BP + FUNCTION]
    mov [BP + FUNCTION], AX
    mov AX, [BP + DEPARTURE]
    move_integers store, AX

.Lstored:
    mov CX, [BP + FUNCTION]
    mov [AX + INTEGER(0)], CX
    move_vectors store, AX
    store_x87
    move_mmx store, AX, 3
    move_kept_vectors load
    .set .Lkept, 0
    .irp register, KEPT
        .set .Lkept, .Lkept - W
        mov \register, [BP + .Lkept]
    .endr
    .cfi_remember_state
    leave_frame
    .cfi_restore_state

.Lwary:
    mark_frame CX
    mov CX, [AX + INTEGER(1)]
#ifdef __i386__
    cmp ebp, [eax + INTEGER(5)]
    jne .Lloads_frame_pointer
#endif
    mov AX, [AX + INTEGER(0)]
    call [BP + FUNCTION]
.Lreturned:
    recover
    jmp .Lstored

#ifdef __i386__
    // With no register left to call through, return to the function. No unwinder can pass.
.Lloads_frame_pointer:
    .cfi_undefined eip
    call 1f
    jmp .Lreturned
1:  push dword ptr [ebp + FUNCTION]
    mov ebp, [eax + INTEGER(5)]
    mov eax, [eax + INTEGER(0)]
    ret
#endif
    SEH(.seh_endproc)
    .cfi_endproc
finish convoke_call_gate

#ifdef __x86_64__
#define SPARE r12
#define SPARE32 r12d
#define SPARE_VECTOR xmm15
#else
#define SPARE esi
#define SPARE32 esi
#define SPARE_VECTOR xmm7
#endif

// The preserved registers but bx and bp.
.macro each_canary action
#ifdef __x86_64__
    .irp n, 12, 13, 14, 15
        \action r\n, \n
    .endr
#endif
#if defined(__i386__) || defined(_WIN64)
    \action SI, 6
    \action DI, 7
#endif
.endm
.macro each_vector_canary action
#ifdef _WIN64
    .irp n, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        \action \n
    .endr
#endif
.endm
.macro plant_vector number
    movaps xmm\number, [rip + .Lvector_canaries + 16 * (\number - 6)]
.endm
// xmm5 gathers the bits that have changed.
.macro compare_vector number
    movaps xmm4, [rip + .Lvector_canaries + 16 * (\number - 6)]
    xorps xmm4, xmm\number
    orps xmm5, xmm4
.endm
.macro store_vector number
    movups [rax + VECTOR(\number)], xmm\number
.endm
.macro define_vector_canary number
    .quad CONVOKE_CANARY + 64 + \number, CONVOKE_CANARY + 64 + \number
.endm
.macro plant register, number
    mov \register, CONVOKE_CANARY + \number
.endm
.macro check register, number
    cmp \register, CONVOKE_CANARY + \number
    jne .Lviolated
.endm

// It takes its return address off the stack, where the arguments start, and lives in the stub's frame.
.p2align 4
begin convoke_wary_call
    .cfi_startproc
    LAND
    // On Win64 this spans the offsets at which the stub's unwind entry is in mid-prologue.
    pop WORD [BP + RETURN]
    .cfi_def_cfa BP, MARK
    .cfi_offset R(ip), RETURN - MARK
    mov [BP + BOTTOM], SP
    mov BX, [BP + DEPARTURE]
    mov [BX + CONVOKE_FRAME_SIZE_AT], BP
    mov SPARE32, [BX + CONVOKE_POPS_AT]
    add SPARE, SP
    mov [BP + EXPECTED_SP], SPARE
    movzx ebx, byte ptr [BX + CONVOKE_X87_COUNT_AT]
    shl ebx, 11
    mov [BP + EXPECTED_X87], ebx
    xorps SPARE_VECTOR, SPARE_VECTOR
    .set .Lzeroed, 0
    .rept CONVOKE_WARY_MARGIN / 16
        .set .Lzeroed, .Lzeroed + 16
        movups [BP + MARK - .Lzeroed], SPARE_VECTOR
    .endr
    mark_frame BX
    mov BX, BP
    not BX
    each_canary plant
    each_vector_canary plant_vector
    call [BP + FUNCTION]

    not BX
    cmp BX, BP
    not BX
    jne .Lviolated
    each_canary check
#ifdef _WIN64
    xorps xmm5, xmm5
    each_vector_canary compare_vector
    xorps xmm4, xmm4
    pcmpeqb xmm5, xmm4
    pmovmskb ecx, xmm5
    cmp ecx, 0xffff
    jne .Lviolated
#endif
    cmp SP, [BP + EXPECTED_SP]
    jne .Lviolated
    mov [BP + FUNCTION], AX
    fnstsw ax
    add eax, [BP + EXPECTED_X87]
    test ah, 0x38
    mov AX, [BP + FUNCTION]
    jnz .Lviolated
    pushf
    test byte ptr [SP + 1], 4
    lea SP, [SP + W]
    jnz .Lviolated
    mov WORD [BP + MARK], 0
    push WORD [BP + RETURN]
    ret

.Lviolated:
    recover
    each_vector_canary store_vector
    store_x87
    mov byte ptr [AX + CONVOKE_IS_WARY_AT], 1
    cmp dword ptr [BP + EXPECTED_X87], 0
    je 1f
    fld tbyte ptr [AX + CONVOKE_X87_AT]
1:  mov DX, [AX + INTEGER(2)]
    mov AX, [BP + FUNCTION]
    mov SP, [BP + EXPECTED_SP]
    push WORD [BP + RETURN]
    ret
    .cfi_endproc
finish convoke_wary_call

#ifdef _WIN64
.Lwary_call_end:
// It unwinds as the stub does whose frame it is in.
.section .pdata
.p2align 2
    .rva convoke_wary_call, .Lwary_call_end, convoke_saving_unwind_entry

CONSTANTS
.p2align 4
.Lvector_canaries:
    each_vector_canary define_vector_canary
.text
#endif

// On x86-64, r10 is the record and r11 the Port. On x86-32 the trampoline has made the frame:
//
//     [ebp - 4] the caller's eax    [ebp - 8] the record    eax: the Port
//
// unless it was entered quickly, and leaves the record in eax and the Port in edx.
.p2align 4
#ifdef __i386__
begin convoke_quick_callback_gate
    .cfi_startproc
    LAND
    enter_frame 0
    push eax
    push eax
    mov eax, edx
    .cfi_endproc
finish convoke_quick_callback_gate
#endif
begin convoke_callback_gate
    .cfi_startproc
#ifdef __x86_64__
    SEH(.seh_proc convoke_callback_gate)
    LAND
    enter_frame 0
    SEH(.seh_endprologue)
    push rax
    push r10
    mov rax, r11
#else
    .cfi_def_cfa ebp, 8
    .cfi_offset ebp, -8
#endif
    sub SP, CONVOKE_REGISTERS_SIZE
    and SP, -16
    move_integers store, SP
    mov CX, [BP - W]
    mov [SP + INTEGER(0)], CX
    mov CX, [BP]
    mov [SP + INTEGER(5)], CX
    movzx ecx, word ptr [AX + CONVOKE_PORT_VECTOR_WIDTH_AT]
    mov [SP + CONVOKE_VECTOR_WIDTH_AT], ecx
    move_vectors store, SP
    move_mmx store, SP, 1

#if defined(_WIN64)
    mov rcx, rsp
    lea rdx, [rbp + 16]
    mov r8, rax
    mov r9, [rbp - 16]
    sub rsp, 32
    call [rax + CONVOKE_PORT_RECEIVE_AT]
    add rsp, 32
#elif defined(__x86_64__)
    mov rdi, rsp
    lea rsi, [rbp + 16]
    mov rdx, rax
    mov rcx, [rbp - 16]
    call [rax + CONVOKE_PORT_RECEIVE_AT]
#else
    mov ecx, esp
    lea edx, [ebp + 8]
    push dword ptr [ebp - 8]
    push eax
    push edx
    push ecx
    call [eax + CONVOKE_PORT_RECEIVE_AT]
    add esp, 16
#endif

    move_vectors load, SP
    move_mmx load, SP, 2
    cmp byte ptr [SP + CONVOKE_X87_COUNT_AT], 1
    jb 2f
    je 1f
    fld tbyte ptr [SP + CONVOKE_X87_AT + 16]
1:  fld tbyte ptr [SP + CONVOKE_X87_AT]
    // To pop, move the frame's two words up over the arguments.
2:  mov eax, [SP + CONVOKE_POPS_AT]
    add AX, BP
    mov CX, [BP + W]
    mov [AX + W], CX
    mov CX, [SP + INTEGER(5)]
    mov [AX], CX
    mov BP, AX
    move_integers load, SP
    mov AX, [SP + INTEGER(0)]
    leave_frame
    SEH(.seh_endproc)
    .cfi_endproc
finish convoke_callback_gate

.macro load_record slot
    // A call to the next instruction is not predicted, and is not on a shadow stack.
    call 1f
1:  pop eax
    .att_syntax
    {disp32} movl \slot - 1b(%eax), %eax
    .intel_syntax noprefix
.endm

.macro trampoline slot, has_unwind_entry=1
    LAND
#ifdef __x86_64__
    mov r10, [rip + \slot]
    mov r11, [r10 + CONVOKE_RECORD_PORT_AT]
    jmp [r11]
#else
    push ebp
    .if \has_unwind_entry
        .cfi_def_cfa_offset 8
        .cfi_offset ebp, -8
    .endif
    mov ebp, esp
    .if \has_unwind_entry
        .cfi_def_cfa_register ebp
    .endif
    push eax
    load_record \slot
    push eax
    mov eax, [eax + CONVOKE_RECORD_PORT_AT]
    notrack jmp [eax]
    .if \has_unwind_entry
        .cfi_def_cfa esp, 4
        .cfi_restore ebp
    .endif
    // CONVOKE_QUICK_ENTRY
    LAND
    load_record \slot
    mov edx, [eax + CONVOKE_RECORD_PORT_AT]
    jmp [edx]
#endif
    .p2align 3, 0xcc
.endm

CONSTANTS
.p2align 3
begin convoke_model_trampoline, object
.Lmodel:
    trampoline .Lmodel, 0
finish convoke_model_trampoline

OWN_TEXT(convoke_fixed_trampolines)
.p2align 6
begin convoke_fixed_trampolines
    .cfi_startproc
    .set .Lslot, 0
    .rept CONVOKE_FIXED_TRAMPOLINES
        trampoline .Lfixed_slots+.Lslot
        .set .Lslot, .Lslot + CONVOKE_SLOT_SIZE
    .endr
    .cfi_endproc
finish convoke_fixed_trampolines

.bss
.p2align 6
begin convoke_fixed_slots, object
.Lfixed_slots:
    .skip CONVOKE_FIXED_TRAMPOLINES * CONVOKE_SLOT_SIZE
finish convoke_fixed_slots
