// Each case is a way in which code misleads a reader, with what a person reading it concludes.

#include <fmt/format.h>

#include "binary/built.hpp"
#include "declaration/places.hpp"

namespace convoke::testing {
namespace {

struct Case {
    std::string name;
    /// Instructions, separated by `;`.
    std::string code;
    /// What `describe` says.
    std::string expected;
};

/// `pops 8: ecx +4`, with `/8` for a width over 4 that matters, and `f4` for a float.
std::string describe(const CodeEvidence& code, Architecture architecture) {
    std::string text = code.never_returns ? "noreturn:"
                       : code.callee_pops ? fmt::format("pops {}:", *code.callee_pops)
                                          : "undecided:";
    for (const Read& read : code.reads) {
        text += read.reg ? " " + register_name(read.reg, architecture) : fmt::format(" +{}", read.stack);
        if (read.float_size != 0 || read.size > 4)
            text += fmt::format("/{}{}", read.float_size != 0 ? "f" : "", std::max(read.float_size, read.size));
    }
    for (const std::string& name : register_names(code.possible_registers, architecture)) text += " " + name + "?";
    if (code.saves_variadic_registers) text += " ...";
    if (code.returns_x87 == true) text += " -> st0";
    return text;
}

/// Assembles the cases, and holds each against the object and against the stripped library that `link` makes of it.
void hold(const std::string& triple, const std::string& preamble, const std::string& link,
          const std::vector<Case>& cases) {
    const Workshop shop;
    const bool is_windows = triple.find("windows") != triple.npos;
    std::string source = preamble + "\n.text\n";
    for (const Case& test : cases) {
        const std::string name = (is_windows ? "_" : "") + test.name;
        source += fmt::format(".p2align 4\n.globl {0}\n{1}\n{0}:\n{2}\n", name,
                              is_windows ? "" : ".type " + name + ", %function", test.code);
        if (is_windows) source += fmt::format(".section .drectve\n.ascii \" -export:{}\"\n.text\n", test.name);
    }
    std::ranges::replace(source, ';', '\n');
    shop.write("cases.s", source);
    shop.shell(fmt::format("clang-19 --target={} -c cases.s -o cases.o; {}", triple, link));
    for (const std::string_view file : {"cases.o", "linked"}) {
        const Binary binary = shop.open(file);
        for (const Case& test : cases) {
            const Symbol* symbol = binary.find((is_windows && file == "cases.o" ? "_" : "") + test.name);
            ASSERT_NE(symbol, nullptr) << test.name;
            EXPECT_EQ(describe(binary.evidence(*symbol).code.value(), binary.target()->architecture), test.expected)
                << test.name << " in " << file;
        }
    }
}

const std::string link_elf = "ld.lld-19 -shared -s -z notext cases.o -o linked";

/// Starts a function that only the object knows of.
std::string static_function(std::string_view name) {
    return fmt::format("; .def {0}; .scl 3; .type 32; .endef; {0}: ", name);
}

TEST(Code, X86OnWindows) {
    hold(
        "i686-windows-gnu", ".intel_syntax noprefix",
        "i686-w64-mingw32-gcc -shared -nostdlib -s cases.o -o linked -lkernel32 -lmsvcrt; mv linked.exe linked || true",
        {
            {"plain", "mov eax, [esp+8]; add eax, [esp+4]; ret", "pops 0: +0 +4"},
            {"pops_more_than_it_reads", "mov eax, [esp+4]; ret 12", "pops 12: +0"},
            {"registers", "lea eax, [ecx+edx]; ret", "pops 0: ecx edx"},
            {"hot_patch", "mov edi, edi; push ebp; mov ebp, esp; mov eax, [ebp+12]; pop ebp; ret 8", "pops 8: +4"},
            {"zero_idioms", "xor eax, eax; sub ecx, ecx; sbb edx, edx; pxor xmm0, xmm0; ret", "pops 0:"},
            {"constant_idioms", "or eax, -1; and ecx, 0; ret", "pops 0:"},
            {"partial_write", "cmp dword ptr [esp+4], 0; setne cl; and ecx, 1; mov eax, ecx; ret", "pops 0: +0"},
            {"push_for_room", "push ecx; mov dword ptr [esp], 1; mov eax, [esp]; pop ecx; ret", "pops 0:"},
            {"local_filled_by_callee",
             "push ecx; mov eax, esp; push eax; call _rand; add esp, 4; mov eax, [esp]; test eax, eax; pop ecx; ret",
             "pops 0:"},
            {"push_as_argument", "push edx; push ecx; call _plain; add esp, 8; ret", "pops 0: ecx edx"},
            {"push_as_padding", "push eax; push 1; push 2; call _plain; add esp, 12; ret", "pops 0:"},
            {"tail_jump", "inc dword ptr [esp+4]; jmp _pops_more_than_it_reads", "pops 12: +0"},
            {"tail_to_import", "jmp dword ptr [__imp__Sleep@4]", "undecided:"},
            {"after_callee_pops", "push 1; push 2; push 3; call _pops_more_than_it_reads; mov eax, [esp+8]; ret",
             "pops 0: +4"},
            {"after_import_pops",
             "push esi; push 5; call dword ptr [__imp__Sleep@4]; mov eax, [esp+12]; pop esi; ret 8", "pops 8: +4"},
            {"after_pointer_pops", "push 1; push 2; call dword ptr [esp+12]; mov eax, [esp+8]; ret 8", "pops 8: +0 +4"},
            {"fixed_area",
             "sub esp, 28; mov dword ptr [esp], 1; call dword ptr [esp+32]; sub esp, 4; mov eax, [esp+36]; add esp, "
             "28; ret",
             "pops 0: +0 +4"},
            {"known_exit", "push 1; call dword ptr [__imp__ExitProcess@4]; mov eax, ecx; ret 24", "noreturn:"},
            {"exit_through_thunk", "push 1; call _exit; ret 24", "noreturn:"},
            {"exit_through_helper", "call _known_exit; ret 24", "noreturn:"},
            {"one_path_exits",
             "cmp dword ptr [esp+4], 0; je 1f; ret 4; 1: push 1; call _rand; .p2align 4" + static_function("next") +
                 "mov eax, [esp+40]; ret 40",
             "pops 4: +0"},
            {"stray_return",
             "cmp dword ptr [esp+4], 0; je 1f; ret 4; 1: sub esp, 28; call _plain; mov eax, [esp+60]; ret 40",
             "pops 4: +0"},
            {"prologue_follows",
             "cmp dword ptr [esp+4], 0; je 1f; ret 4; 1: call _rand" + static_function("framed") +
                 "push ebp; mov ebp, esp; pop ebp; ret 16",
             "pops 4: +0"},
            {"aligned_loop", "push esi; call _rand; .p2align 4; 1: dec eax; jne 1b; pop esi; ret 20", "pops 20:"},
            {"returns_disagree", "test ecx, ecx; je 1f; ret 4; 1: ret 8", "undecided: ecx"},
            {"breakpoint", "int3; ret 4", "pops 4:"},
            {"table",
             "mov eax, [esp+4]; cmp eax, 1; ja 3f; jmp [4*eax+4f]; 1: mov eax, [esp+8]; ret 12; 2: mov eax, [esp+12]; "
             "ret 12; 3: ud2; 4: .long 1b, 2b",
             "pops 12: +0 +4 +8"},
            {"two_tables",
             "cmp ecx, 3; ja 3f; movzx eax, byte ptr [ecx+5f]; jmp [4*eax+4f]; 1: mov eax, edx; ret 4; 2: mov eax, "
             "[esp+4]; ret 4; 3: ud2; 4: .long 1b, 2b; 5: .byte 0, 0, 1, 0",
             "pops 4: ecx edx +0"},
            {"virtual_call", "mov eax, [ecx]; jmp [eax+8]", "undecided: ecx"},
            {"x87_result", "fld qword ptr [esp+4]; fadd dword ptr [esp+12]; ret", "pops 0: +0/f8 +4 +8/f4 -> st0"},
            {"x87_balanced", "fld dword ptr [esp+4]; fistp dword ptr [esp+4]; ret", "pops 0: +0/f4"},
            {"realigned",
             "lea ecx, [esp+4]; and esp, -16; push dword ptr [ecx-4]; push ebp; mov ebp, esp; push ecx; mov eax, "
             "[ecx+4]; pop ecx; pop ebp; lea esp, [ecx-4]; ret 8",
             "pops 8: +4"},
            {"stray_copy", "push esi; mov esi, ecx; mov si, [esp+8]; movzx eax, si; pop esi; ret 4", "pops 4: +0 ecx?"},
            {"stray_spill", "sub esp, 8; mov [esp], edx; mov eax, [esp+12]; add esp, 8; ret 4", "pops 4: +0 edx?"},
            {"zeroes_its_room", "push ecx; and dword ptr [esp], 0; mov eax, [esp]; pop ecx; ret", "pops 0:"},
            {"frame_by_helpers",
             "push 8; call build; mov eax, [ebp+12]; call remove; ret 8" + static_function("build") +
                 "mov eax, [esp+4]; mov [esp+4], ebp; lea ebp, [esp+4]; sub esp, eax; push ebx; push esi; push dword "
                 "ptr [ebp-4]; ret" +
                 static_function("remove") + "pop ecx; pop esi; pop ebx; leave; push ecx; ret",
             "pops 8: +4"},
            {"pushes_for_a_later_call",
             "push ebp; mov ebp, esp; push 1; push 2; call dword ptr [__imp__rand]; push eax; call _plain; add esp, "
             "12; push eax; call _pops_more_than_it_reads; pop eax; leave; ret",
             "pops 0:"},
            {"guesses_cancel_out",
             "push 1; push 2; call dword ptr [__imp__rand]; push dword ptr [esp+12]; call eax; ret 4", "pops 4:"},
            {"passes_fewer", "push esi; push ecx; push 1; call _reads_third; add esp, 8; pop esi; ret", "pops 0:"},
            {"reads_third", "cmp dword ptr [esp+12], 0; ret", "pops 0: +8"},
            {"checks_cookie", "cmp ecx, 1; jne 1f; ret; 1: xor eax, eax; ret", "pops 0: ecx"},
            {"x87_before_check", "fld1; xor ecx, ecx; call _checks_cookie; ret", "pops 0: -> st0"},
            {"copy_is_returned", "mov eax, ecx; ret", "pops 0: ecx"},
            {"maybe_unset",
             "cmp dword ptr [esp+4], 0; je 1f; mov edx, 1; 1: cmp dword ptr [esp+4], 0; je 2f; mov eax, edx; 2: ret",
             "pops 0: +0 edx?"},
        });
}

TEST(Code, X86OnLinux) {
    hold(
        "i686-linux-gnu",
        ".intel_syntax noprefix; .text; .type own_address, @function; own_address: .cfi_startproc; mov ebx, [esp]; "
        "ret; .cfi_endproc",
        link_elf,
        {
            {"position_independent", "push ebx; call own_address; lea eax, [ecx+edx]; pop ebx; ret", "pops 0: ecx edx"},
            {"call_of_next", "call 1f; 1: pop eax; mov eax, [esp+4]; ret", "pops 0: +0"},
            {"hidden_pointer", "mov eax, [esp+4]; mov dword ptr [eax], 1; ret 4", "pops 4: +0"},
            {"through_plt", "push 0; call hidden_pointer@PLT; mov eax, [esp+8]; ret", "pops 0: +4"},
            {"aborts", "sub esp, 12; call abort@PLT; add esp, 12; ret 8", "noreturn:"},
        });
}

TEST(Code, X86With64Bits) {
    hold(
        "x86_64-linux-gnu", ".intel_syntax noprefix", link_elf,
        {
            {"sum_proves_no_width", "lea eax, [rdi+rsi]; ret", "pops 0: rsi rdi"},
            {"store_proves_width", "mov rbx, rsi; add rbx, 1; mov [rdi], rbx; ret", "pops 0: rsi/8 rdi/8"},
            {"narrow_copy", "mov esi, esi; mov [rdi], rsi; ret", "pops 0: rsi rdi/8"},
            {"spilled", "mov [rsp-8], rdi; mov rax, [rsp-8]; cmp rax, 1; ret", "pops 0: rdi/8"},
            {"floats", "addsd xmm0, xmm1; cvtss2sd xmm3, xmm2; ret", "pops 0: xmm0/f8 xmm1/f8 xmm2/f4"},
            {"false_dependency", "cvtsi2sd xmm0, edi; vcvtsi2ss xmm1, xmm2, esi; sqrtsd xmm3, xmm0; ret",
             "pops 0: rsi rdi"},
            {"push_to_align", "push rcx; call rand@PLT; pop rdx; ret", "pops 0:"},
            {"saves_for_windows",
             "push rdi; sub rsp, 16; movups [rsp], xmm6; mov edi, ecx; movups xmm6, [rsp]; add rsp, 16; pop rdi; ret",
             "pops 0: rcx"},
            {"variadic",
             "sub rsp, 216; mov [rsp+40], rsi; mov [rsp+48], rdx; mov [rsp+56], rcx; mov [rsp+64], r8; mov [rsp+72], "
             "r9; test al, al; je 1f; movaps [rsp+80], xmm0; movaps [rsp+96], xmm1; 1: lea rax, [rsp+224]; mov "
             "[rsp+16], rax; mov eax, [rdi]; add rsp, 216; ret",
             "pops 0: rdi/8 ..."},
            {"calls_variadic", "jmp variadic@PLT", "pops 0:"},
            {"hands_on", "mov edi, 1; jmp sum_proves_no_width@PLT", "pops 0: rsi"},
            {"selected", "test edi, edi; cmove esi, edx; mov eax, esi; ret", "pops 0: rdx rsi rdi"},
            {"relative_table",
             "cmp edi, 1; ja 3f; lea rax, [rip+4f]; mov edi, edi; movsxd r10, dword ptr [rax+4*rdi]; add r10, rax; jmp "
             "r10; 1: mov eax, esi; ret; 2: mov eax, [rsp+8]; 3: ret; .section .rodata; 4: .long 1b-4b, 2b-4b; .text",
             "pops 0: rsi rdi +0"},
            {"saves_for_caller", "sub rsp, 24; movups [rsp], xmm1; call rand@PLT; movups xmm1, [rsp]; add rsp, 24; ret",
             "pops 0: xmm1"},
            {"calls_saver", "push rbx; call saves_for_caller@PLT; pop rbx; ret", "pops 0:"},
            {"unchecked_table",
             "lea rax, [rip+4f]; movsxd r10, dword ptr [rax+4*rdi]; add r10, rax; jmp r10; 1: mov r10d, esi; 2: mov "
             "eax, 0xc3d08990; ret; .size unchecked_table, .-unchecked_table; .section .rodata; 4: .long 1b-4b, "
             "2b+2-4b; .text",
             "pops 0: rsi rdi/8"},
            {"inserts_low_half", "movabs rax, -0x100000000; mov r8, rdx; and rax, r8; mov edi, edi; or rax, rdi; ret",
             "pops 0: rdi rdx?"},
            {"outside_conventions", "imul rax, rbx; add rax, rcx; ret", "pops 0: rax rcx rbx"},
            {"unset_variable",
             "sub rsp, 24; mov [rsp], esi; mov [rsp+8], edi; call rand@PLT; mov esi, [rsp]; cmp dword ptr [rsp+8], 0; "
             "je 1f; mov esi, eax; 1: lea eax, [rsi+1]; add rsp, 24; ret",
             "pops 0: rdi rsi?"},
            {"kept_argument", "sub rsp, 24; mov [rsp], esi; call rand@PLT; mov esi, [rsp]; add rsp, 24; jmp srand@PLT",
             "pops 0: rsi"},
            {"branches_to_its_end", "test edi, edi; je 1f; ret; .p2align 4; 1: .size branches_to_its_end, 16",
             "pops 0: rdi"},
            {"table_after_exit",
             "cmp edi, 1; ja 3f; lea rax, [rip+4f]; mov edi, edi; movsxd r10, dword ptr [rax+4*rdi]; add r10, rax; jmp "
             "r10; 1: ret; 3: push rax; call rand@PLT; .p2align 2; 4: .long 1b-4b, 1b-4b",
             "pops 0: rdi"},
            {"repeats", "xor eax, eax; rep stosb; ret", "pops 0: rcx/8 rdi/8"},
        });
}

TEST(Code, Thumb) {
    hold("thumbv7em-none-eabihf", ".syntax unified; .thumb; .fpu fpv5-d16", link_elf,
         {
             {"stacked", "push {r3, r4, lr}; ldr r0, [sp, #16]; pop {r3, r4, pc}", "pops 0: +4"},
             {"either_way", "cmp r0, #0; ite eq; moveq r3, #1; movne r3, #2; mov r0, r3; bx lr", "pops 0: r0"},
             {"one_way", "cmp r0, #0; it eq; moveq r1, r2; mov r0, r1; bx lr", "pops 0: r0 r1 r2"},
             {"conditional_return", "cmp r0, #0; it eq; bxeq lr; ldr r0, [r1]; bx lr", "pops 0: r0 r1"},
             {"floats", "vadd.f32 s0, s0, s1; vcvt.f32.f64 s0, d1; bx lr", "pops 0: s0/f4 s1/f4 s2/f8 s3"},
             {"inserts", "bfi r3, r0, #0, #8; movw r2, #1; movt r2, #2; bx lr", "pops 0: r0"},
             {"byte_table",
              "cmp r0, #1; bhi 3f; tbb [pc, r0]; 4: .byte (1f-4b)/2, (2f-4b)/2; 1: mov r0, r1; bx lr; 2: mov r0, r2; "
              "3: bx lr",
              "pops 0: r0 r1 r2"},
             {"pool_after_unknown_exit", "ldr r0, 1f; bl rand; .p2align 2; 1: .word 0x47709e9c", "pops 0:"},
             {"pool_after_exit", "push {r4, lr}; bl abort; .word 0x46104618", "noreturn:"},
             {"hands_on", "movs r0, #1; b.w conditional_return", "pops 0: r1"},
             {"copies_in_laps",
              "mov r1, sp; add r2, sp, #12; 1: ldr r3, [r1], #4; str r3, [r0], #4; cmp r1, r2; bne 1b; ldrh r3, [r1]; "
              "bx lr",
              "pops 0: r0 +0 +4 +8 +12"},
             {"laps_never_end", "mov r1, sp; add r2, sp, #2; 1: adds r1, #4; cmp r1, r2; bne 1b; ldr r0, [r0]; bx lr",
              "pops 0: r0"},
         });
}

TEST(Code, Arm) {
    hold(
        "armv7a-linux-gnueabi", ".syntax unified; .arm", link_elf,
        {
            {"stacked",
             "str lr, [sp, #-4]!; sub sp, sp, #1024; ldr r0, [sp, #1028]; add sp, sp, #1024; ldr pc, [sp], #4",
             "pops 0: +0"},
            {"either_way", "cmp r0, #0; moveq r3, #1; add r12, r0, #1; movne r3, #2; mov r0, r3; bx lr", "pops 0: r0"},
            {"row",
             "cmp r0, #1; addls pc, pc, r0, lsl #2; bx lr; b 1f; b 2f; 1: mov r0, r1; bx lr; 2: mov r0, r3; mov pc, lr",
             "pops 0: r0 r1 r3"},
            {"returns_for_caller", "cmp r0, #0; bxeq lr; pop {r4, pc}", "pops 0: r0"},
            {"several", "ldm sp, {r0, r1}; bx lr", "pops 0: +0 +4"},
            {"through_plt", "push {r4, lr}; bl either_way; pop {r4, pc}", "pops 0: r0"},
        });
}

TEST(Code, Arm64) {
    hold("aarch64-linux-gnu", "", link_elf,
         {
             {"stacked", "stp x29, x30, [sp, #-32]!; mov x29, sp; ldr w0, [x29, #40]; ldp x29, x30, [sp], #32; ret",
              "pops 0: +8"},
             {"widths", "cmp w0, #1; str x1, [x2, w3, sxtw #3]; ret", "pops 0: x0 x1/8 x2/8 x3"},
             {"hidden_pointer", "stp xzr, xzr, [x8]; ret", "pops 0: x8/8"},
             {"floats", "fadd s0, s0, s1; fcvt s0, d2; ret", "pops 0: v0/f4 v1/f4 v2/f8"},
             {"inserts", "mov v1.s[1], w0; movk x2, #1; eor v3.16b, v3.16b, v3.16b; ret", "pops 0: x0"},
             {"byte_table",
              "cmp w0, #1; b.hi 3f; adrp x9, 4f; add x9, x9, :lo12:4f; ldrb w9, [x9, w0, uxtw]; adr x10, 2f; add x9, "
              "x10, w9, sxtb #2; br x9; 1: mov w0, w1; ret; 2: mov w0, w2; 3: ret; .section .rodata; 4: .byte "
              "(1b-2b)/4, 0; .text",
              "pops 0: x0 x1 x2"},
             {"masked_table",
              "and x9, x0, #3; adr x10, 4f; ldrb w9, [x10, x9]; adr x10, 1f; add x9, x10, x9, lsl #2; br x9; 1: ret; "
              ".size masked_table, .-masked_table; .type other, %function; other: ldr x0, [x5]; ret; .size other, 8; "
              ".globl other; 4: .byte 0, 0, 1, 1",
              "pops 0: x0"},
             {"through_plt", "b hidden_pointer", "pops 0: x8/8"},
         });
}

}  // namespace
}  // namespace convoke::testing
