// Each instruction form, with each register, against LLVM's disassembler.

#include <bit>

#include "isa/forms.hpp"
#include "isa/riscv64/assembler.hpp"

namespace convoke::isa {
namespace {

template <typename Code>
class Riscv64 : public Forms<Code> {
protected:
    Riscv64() : Forms<Code>({"-triple=riscv64", "-mattr=+d", "-M", "numeric", "-M", "no-aliases"}) {}
};
using Riscv64Forms = Riscv64<Riscv64Assembler>;
using Riscv64MarkingForms = Riscv64<MarkingRiscv64Assembler>;

constexpr Gpr sp = 2;

TEST_F(Riscv64Forms, LoadsAndStores) {
    for (Gpr reg = 0; reg < 32; ++reg) {
        const auto base = static_cast<Gpr>(31 - reg);
        for (std::uint32_t size = 1; size <= 8; size *= 2) {
            const char width = "bhwd"[std::countr_zero(size)];
            for (const int offset : {0, 31, 32, 2047, -1, -2048}) {
                const std::string operands = fmt::format("{}, {}(x{})", reg, offset, base);
                code.load(reg, {base, offset}, size, Extension::sign);
                code.load(reg, {base, offset}, size, Extension::zero);
                code.store({base, offset}, reg, size);
                expect("l{0} x{2}; l{0}{1} x{2}; s{0} x{2}", width, size == 8 ? "" : "u", operands);
                if (size < 4) continue;
                code.load_vector({Bank::vector, reg}, {base, offset}, size);
                code.store_vector({base, offset}, {Bank::vector, reg}, size);
                expect("fl{0} f{1}; fs{0} f{1}", width, operands);
            }
        }
    }
}

TEST_F(Riscv64Forms, AHalfIsBoxed) {
    code.load_vector({Bank::vector, 10}, {11, 2}, 2);
    expect("lhu x6, 2(x11); xori x6, x6, -1; slli x6, x6, 48; srli x6, x6, 48; xori x6, x6, -1; fmv.d.x f10, x6");
    code.store_vector({11, 2}, {Bank::vector, 10}, 2);
    expect("fmv.x.d x6, f10; sh x6, 2(x11)");
    code.store_vector({sp, 4096}, {Bank::vector, 10}, 2);
    expect("fmv.x.d x1, f10; lui x6, 1; add x6, x2, x6; sh x1, 0(x6)");
}

TEST_F(Riscv64Forms, FarOffsets) {
    code.load(10, {sp, 2048}, 8, {});
    expect("lui x6, 1; addiw x6, x6, -2048; add x6, x2, x6; ld x10, 0(x6)");
    code.store({11, -2049}, 12, 4);
    expect("lui x6, 1048575; addiw x6, x6, 2047; add x6, x11, x6; sw x12, 0(x6)");
    code.address(sp, {sp, -4096});
    expect("lui x6, 1048575; add x2, x2, x6");
    code.set(13, 0x7fffffff);
    expect("lui x13, 524288; addiw x13, x13, -1");
    code.set(13, 0xffffffff);
    expect("addi x13, x0, -1; slli x13, x13, 32; srli x13, x13, 32");
}

TEST_F(Riscv64Forms, Arithmetic) {
    for (Gpr to = 0; to < 32; ++to) {
        const auto from = static_cast<Gpr>((to + 7) % 32);
        code.address(to, {to});
        code.address(to, {from, -2048});
        code.set(to, 2047);
        code.add(to, {from, 8});
        expect("addi x{0}, x{1}, -2048; addi x{0}, x0, 2047; ld x6, 8(x{1}); add x{0}, x{0}, x6", to, from);
        code.extend(to, from, 4, Extension::sign);
        code.extend(to, from, 1, Extension::zero);
        code.extend(to, from, 1, Extension::sign);
        expect("addiw x{0}, x{1}, 0; andi x{0}, x{1}, 255; slli x{0}, x{1}, 56; srai x{0}, x{0}, 56", to, from);
        code.shift_left(to, 56);
        code.shift_right(to, 8);
        code.bitwise_or(to, from);
        code.move_vector({Bank::vector, to}, {Bank::vector, from});
        expect("slli x{0}, x{0}, 56; srli x{0}, x{0}, 8; or x{0}, x{0}, x{1}; fsgnj.d f{0}, f{1}, f{1}", to, from);
    }
}

TEST_F(Riscv64Forms, FramesAndBranches) {
    code.land(false);
    code.enter(false);
    expect("addi x2, x2, -16; sd x1, 8(x2); sd x8, 0(x2); addi x8, x2, 16");
    code.align_stack(2048);
    code.align_stack(4096);
    expect("andi x2, x2, -2048; lui x6, 1048575; and x2, x2, x6");
    code.call(Gpr{31});
    code.call(Memory{7, 8});
    code.jump(Memory{7, 8});
    code.jump(Gpr{5});
    expect(
        "jalr x1, 0(x31); ld x6, 8(x7); jalr x1, 0(x6); ld x6, 8(x7); jalr x0, 0(x6); addi x6, x5, 0; jalr x0, 0(x6)");
    code.call_symbol();
    code.jump_symbol();
    code.leave(0);
    expect("jal x1, 0; jal x0, 0; ld x1, -8(x8); addi x2, x8, -16; ld x8, 0(x2); addi x2, x2, 16; jalr x0, 0(x1)");
}

TEST_F(Riscv64Forms, LoopsOfEveryLength) {
    while (code.position() < 20'000) {
        const std::size_t length = code.position() + 4;
        code.loop(9, 0);
        length <= 4096 ? expect("addi x9, x9, -1; bne x9, x0, -{}", length)
                       : expect("addi x9, x9, -1; beq x9, x0, 8; jal x0, -{}", length + 4);
    }
}

TEST_F(Riscv64MarkingForms, Frame) {
    code.enter(true);
    expect("addi x2, x2, -24; sd x1, 16(x2); sd x8, 8(x2); addi x8, x2, 24; sd x8, 0(x2)");
    code.leave(0);
    expect("ld x1, -8(x8); addi x2, x8, -24; sd x0, 0(x2); ld x8, 8(x2); addi x2, x2, 24; jalr x0, 0(x1)");
}

}  // namespace
}  // namespace convoke::isa
