// Each instruction form, with each register, against LLVM's disassembler.

#include <bit>

#include "isa/listing.hpp"
#include "isa/x86/assembler.hpp"

namespace convoke::isa {
namespace {

class X86Forms : public ::testing::TestWithParam<std::uint32_t> {
protected:
    [[nodiscard]] std::string name(unsigned number, std::uint32_t size = 0) const {
        static const std::string words[] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
        if (size == 0) size = word;
        if (number >= 8)
            return "r" + std::to_string(number) + (size == 8 ? "" : size == 4 ? "d" : size == 2 ? "w" : "b");
        if (size == 1) return words[number].substr(0, number < 4 ? 1 : 2) + "l";
        return (size == 8 ? "r" : size == 4 ? "e" : "") + words[number];
    }

    [[nodiscard]] std::string address(Memory memory) const {
        const std::string offset = (memory.offset < 0 ? " - " : " + ") + std::to_string(std::abs(memory.offset));
        return "[" + name(memory.base) + (memory.offset != 0 ? offset : "") + "]";
    }

    [[nodiscard]] std::string name(Memory memory, std::uint32_t size) const {
        static const std::string widths[] = {"byte", "word", "dword", "qword", "xmmword", "ymmword", "zmmword"};
        return (size == 10 ? "tbyte" : widths[std::countr_zero(size)]) + " ptr " + address(memory);
    }

    static std::string vector(unsigned number, std::uint32_t size) {
        return (size == 64 ? "zmm" : size == 32 ? "ymm" : "xmm") + std::to_string(number);
    }

    void expect(const std::string& mnemonic, const std::string& first = "", const std::string& second = "") {
        listing.expect(mnemonic + (first.empty() ? "" : " " + first) + (second.empty() ? "" : ", " + second));
    }

    void add_memory_forms(Gpr reg, Memory memory) {
        for (std::uint32_t size = 1; size <= word; size *= 2) {
            code.load(reg, memory, size, Extension::zero);
            expect(size < 4 ? "movzx" : "mov", name(reg, std::max(size, 4U)), name(memory, size));
            code.load(reg, memory, size, Extension::sign);
            expect(size == word ? "mov" : size == 4 ? "movsxd" : "movsx", name(reg), name(memory, size));
            if (size == 1 && (code.processor.byte_registers >> reg & 1) == 0) continue;
            code.store(memory, reg, size);
            expect("mov", name(memory, size), name(reg, size));
        }
        for (const std::uint32_t size : {4U, 8U, 16U, 32U, 64U}) {
            const std::string mnemonic = size == 4 ? "movss" : size == 8 ? "movsd" : size == 16 ? "movups" : "vmovups";
            code.load_vector({Bank::vector, reg}, memory, size);
            expect(mnemonic, vector(reg, size), name(memory, size));
            code.store_vector(memory, {Bank::vector, reg}, size);
            expect(mnemonic, name(memory, size), vector(reg, size));
        }
        code.add(reg, memory);
        expect("add", name(reg), name(memory, word));
        if (memory.offset == 0) return;
        code.address(reg, memory);
        expect("lea", name(reg), address(memory));
    }

    void add_pair_forms(Gpr reg, Gpr other) {
        for (const int offset : {0, -128, 128}) add_memory_forms(reg, {other, offset});
        // clang-format off
        code.bitwise_or(reg, other);                  expect("or", name(reg), name(other));
        code.extend(reg, other, 2, Extension::sign);  expect("movsx", name(reg), name(other, 2));
        for (const std::uint8_t width : {std::uint8_t{16}, std::uint8_t{32}, std::uint8_t{64}}) {
            code.move_vector({Bank::vector, reg, width}, {Bank::vector, other, width});
            expect(width == 16 ? "movaps" : "vmovaps", vector(reg, width), vector(other, width));
        }
        if (reg != other) { code.address(reg, {other}); expect("mov", name(reg), name(other)); }
        if ((code.processor.byte_registers >> other & 1) == 0) return;
        code.extend(reg, other, 1, Extension::zero);  expect("movzx", name(reg, 4), name(other, 1));
        // clang-format on
    }

    const std::uint32_t word = GetParam();
    ExpectedListing listing;
    X86Assembler code{listing.buffer, word};
};

INSTANTIATE_TEST_SUITE_P(, X86Forms, ::testing::Values(4U, 8U));

TEST_P(X86Forms, AgreeWithLlvm) {
    // clang-format off
    for (Gpr reg = 0; reg < 2 * word; ++reg) {
        for (Gpr other = 0; other < 2 * word; ++other) add_pair_forms(reg, other);
        const Memory memory{reg, 127};
        code.set(reg, 0);           expect("xor", name(reg, 4), name(reg, 4));
        code.set(reg, 70'000);      expect("mov", name(reg, 4), "70000");
        code.shift_left(reg, 24);   expect("shl", name(reg), "24");
        code.shift_right(reg, 16);  expect("shr", name(reg), "16");
        code.call(reg);             expect("call", name(reg));
        code.jump(reg);             expect("jmp", name(reg));
        code.call(memory);          expect("call", name(memory, word));
        code.jump(memory);          expect("jmp", name(memory, word));
        for (const std::uint32_t size : {4U, 8U, 10U}) {
            code.load_vector({Bank::x87}, memory, size);  expect("fld", name(memory, size));
            code.store_vector(memory, {Bank::x87}, size); expect("fstp", name(memory, size));
        }
        code.load_vector({Bank::mmx, 2}, memory, 8);  expect("movq", "mm2", name(memory, 8));
        code.store_vector(memory, {Bank::mmx, 1}, 8); expect("movq", name(memory, 8), "mm1");
    }
    const int subtraction = word == 8 ? 4 : 3;
    code.loop(x86::cx, code.position() - 10);  expect("sub", name(x86::cx), "1"); expect("jne", std::to_string(-12 - subtraction));
    code.loop(x86::cx, code.position() - 500); expect("sub", name(x86::cx), "1"); expect("jne", std::to_string(-506 - subtraction));
    code.settle_vectors(32, true); expect("vzeroupper"); expect("emms");
    code.join_words({Bank::vector, 3}, {Bank::vector, 6}); expect("unpcklps", "xmm3", "xmm6");
    code.land(false);      expect(word == 8 ? "endbr64" : "endbr32");
    code.enter(false);     expect("push", name(x86::bp)); expect("mov", name(x86::bp), name(x86::sp));
    code.align_stack(64);  expect("and", name(x86::sp), "-64");
    code.align_stack(512); expect("and", name(x86::sp), word == 8 ? "-512" : "4294966784");
    code.drop_frame();     expect("leave");
    code.leave(0);         expect("leave"); expect("ret");
    code.leave(300);       expect("leave"); expect("ret", "300");
    code.call_symbol();    expect("call", "0");
    code.jump_symbol();    expect("jmp", "0");
    // clang-format on
    listing.check(code, {word == 8 ? "-triple=x86_64" : "-triple=i686", "-output-asm-variant=1"});
}

}  // namespace
}  // namespace convoke::isa
