// The other side of custom_test.cpp's conventions. Alone in its file, because it changes the section.
//
// `custom_subtract` returns its register argument less its stack argument, and then ruins that
// register and one more that C would keep.
//
// `custom_drive` is a C function. It calls its argument in the same way, with 50 and 8, while a register
// that C would not keep holds 1000. It returns the sum of that register, the argument's and the result.

#define ENTRY(name) ".globl " #name "\n.p2align 4\n" TYPE(name) #name ":\n"
#ifdef __arm__
#define TYPE(name) ".type " #name ", %function\n"
#else
#define TYPE(name) ""
#endif
#ifdef _WIN64
#define SHADOW "32"
#else
#define SHADOW "0"
#endif

// clang-format off
asm(".text\n"
#if defined(__i386__)
    ENTRY(custom_subtract) R"(
        mov %esi, %ebx; sub 4(%esp), %ebx; not %esi; not %edi; ret $4
    )" ENTRY(custom_double_ebp) R"(
        lea (%ebp,%ebp), %eax; xor %ebp, %ebp; ret
    )" ENTRY(custom_drive) R"(
        push %ebx; push %esi; push %edi; sub $12, %esp
        mov $50, %esi; mov $1000, %ecx; push $8
        call *32(%esp)
        lea (%ebx,%esi), %eax; add %ecx, %eax
        add $12, %esp; pop %edi; pop %esi; pop %ebx; ret
    )"
#elif defined(__x86_64__)
    ENTRY(custom_subtract) R"(
        mov %r12d, %ebx; sub 8+)" SHADOW R"((%rsp), %ebx; not %r12; not %r13; ret
    )" ENTRY(custom_drive) R"(
        push %rbx; push %r12; push %r13; sub $48, %rsp
        mov $50, %r12d; mov $1000, %r8d; movq $8, )" SHADOW R"((%rsp)
        call *%rdi
        lea (%rbx,%r12), %eax; add %r8d, %eax
        add $48, %rsp; pop %r13; pop %r12; pop %rbx; ret
    )"
#elif defined(__arm__)
    ".syntax unified\n" ENTRY(custom_subtract) R"(
        ldr r5, [sp]; sub r5, r4, r5; mvn r4, r4; mvn r6, r6; bx lr
    )" ENTRY(custom_drive) R"(
        mov r2, #8; push {r2-r6, lr}
        mov r4, #50; mov r2, #1000
        blx r0
        add r0, r4, r5; add r0, r0, r2
        pop {r2-r6, pc}
    )"
#elif defined(__aarch64__)
    ENTRY(custom_subtract) R"(
        ldr w20, [sp]; sub w20, w19, w20; mvn x19, x19; mvn x21, x21; ret
    )" ENTRY(custom_drive) R"(
        sub sp, sp, #48; stp x19, x20, [sp, #16]; stp x21, x30, [sp, #32]
        mov x9, #8; str x9, [sp]; mov x19, #50; mov x9, #1000
        blr x0
        add w0, w19, w20; add w0, w0, w9
        ldp x19, x20, [sp, #16]; ldp x21, x30, [sp, #32]; add sp, sp, #48; ret
    )"
#else
    ENTRY(custom_subtract) R"(
        lw s2, 0(sp); subw s2, s1, s2; not s1, s1; not s3, s3; ret
    )" ENTRY(custom_drive) R"(
        addi sp, sp, -48; sd s1, 16(sp); sd s2, 24(sp); sd s3, 32(sp); sd ra, 40(sp)
        li a5, 8; sd a5, 0(sp); li s1, 50; li a5, 1000
        jalr a0
        addw a0, s1, s2; addw a0, a0, a5
        ld s1, 16(sp); ld s2, 24(sp); ld s3, 32(sp); ld ra, 40(sp); addi sp, sp, 48; ret
    )"
#endif
);
// clang-format on
