// Each instruction form, with each register, against LLVM's disassembler.

#include <bit>

#include "isa/arm64/assembler.hpp"
#include "isa/forms.hpp"

namespace convoke::isa {
namespace {

template <typename Code>
class Arm64 : public Forms<Code> {
protected:
    Arm64() : Forms<Code>({"-triple=aarch64", "-mattr=+v8.5a"}) {}
};
using Arm64Forms = Arm64<Arm64Assembler>;
using Arm64MarkingForms = Arm64<MarkingArm64Assembler>;

constexpr Gpr sp = 31;

std::string x(unsigned number) { return number == sp ? "sp" : "x" + std::to_string(number); }

TEST_F(Arm64Forms, LoadsAndStores) {
    for (Gpr reg = 0; reg < sp; ++reg) {
        const auto base = static_cast<Gpr>(sp - reg);
        const std::string w = "w" + std::to_string(reg);
        for (int size = 1; size <= 16; size *= 2) {
            const auto bytes = static_cast<std::uint32_t>(size);
            for (const int offset : {0, size, 4095 * size, -256, -1, 255}) {
                const std::string scale = offset >= 0 && offset % size == 0 ? "r" : "ur";
                const std::string place = "[" + x(base) + (offset != 0 ? ", #" + std::to_string(offset) : "") + "]";
                const std::string vector = "bhsdq"[std::countr_zero(bytes)] + std::to_string(base);
                code.load_vector({Bank::vector, base}, {base, offset}, bytes);
                expect("ld{} {}, {}", scale, vector, place);
                code.store_vector({base, offset}, {Bank::vector, base}, bytes);
                expect("st{} {}, {}", scale, vector, place);
                if (size == 16) continue;
                const std::string suffix = size == 1 ? "b" : size == 2 ? "h" : "";
                code.load(reg, {base, offset}, bytes, Extension::zero);
                expect("ld{}{} {}, {}", scale, suffix, size == 8 ? x(reg) : w, place);
                code.load(reg, {base, offset}, bytes, Extension::sign);
                expect("ld{}{} {}, {}", scale, size == 8 ? "" : size == 4 ? "sw" : "s" + suffix, x(reg), place);
                code.store({base, offset}, reg, bytes);
                expect("st{}{} {}, {}", scale, suffix, size == 8 ? x(reg) : w, place);
            }
        }
    }
}

TEST_F(Arm64Forms, FarOffsets) {
    code.load(1, {sp, 32768}, 8, {});
    expect("mov w16, #32768; ldr x1, [sp, x16]");
    code.store({2, -257}, 3, 1);
    expect("mov x16, #-257; strb w3, [x2, x16]");
    code.load_vector({Bank::vector, 4}, {5, 0x12345}, 16);
    expect("mov w16, #9029; movk w16, #1, lsl #16; ldr q4, [x5, x16]");
    code.address(sp, {29, -0x12340});
    expect("mov x16, #-9024; movk x16, #65534, lsl #16; add sp, x29, x16");
    code.address(6, {7, 4097});
    expect("mov w16, #4097; add x6, x7, x16");
    code.address(sp, {sp, -4096});
    expect("sub sp, sp, #1, lsl #12");
}

TEST_F(Arm64Forms, Arithmetic) {
    for (Gpr to = 0; to < sp; ++to) {
        const auto from = static_cast<Gpr>((to + 7) % sp);
        code.address(to, {to});
        code.address(to, {from});
        code.address(to, {sp});
        code.address(sp, {from, -4095});
        code.address(to, {from, 4095});
        expect("mov {0}, {1}; mov {0}, sp; sub sp, {1}, #4095; add {0}, {1}, #4095", x(to), x(from));
        code.extend(to, from, 1, Extension::sign);
        code.extend(to, from, 4, Extension::sign);
        code.extend(to, from, 2, Extension::zero);
        expect("sxtb x{0}, w{1}; sxtw x{0}, w{1}; ubfx x{0}, x{1}, #0, #16", to, from);
        code.set(to, 0xffff0002);
        code.add(to, {from, 8});
        expect("mov w{0}, #2; movk w{0}, #65535, lsl #16; ldr x16, [x{1}, #8]; add x{0}, x{0}, x16", to, from);
        code.shift_left(to, 56);
        code.shift_right(to, 8);
        code.bitwise_or(to, from);
        code.move_vector({Bank::vector, to}, {Bank::vector, from});
        expect("lsl x{0}, x{0}, #56; lsr x{0}, x{0}, #8; orr x{0}, x{0}, x{1}; mov v{0}.16b, v{1}.16b", to, from);
    }
}

TEST_F(Arm64Forms, FramesAndBranches) {
    code.land(false);
    code.enter(false);
    code.align_stack(64);
    expect("bti c; stp x29, x30, [sp, #-16]!; mov x29, sp; mov x16, sp; and sp, x16, #0xffffffffffffffc0");
    code.call(Gpr{9});
    code.call(Memory{17, 8});
    code.jump(Gpr{9});
    code.jump(Memory{17, 8});
    expect("blr x9; ldr x16, [x17, #8]; blr x16; mov x16, x9; br x16; ldr x16, [x17, #8]; br x16");
    code.call_symbol();
    code.jump_symbol();
    code.loop(19, 4);
    code.leave(0);
    expect("bl #0; b #0; sub x19, x19, #1; cbnz x19, #-56; mov sp, x29; ldp x29, x30, [sp], #16; ret");
}

TEST_F(Arm64MarkingForms, Frame) {
    code.enter(true);
    expect("stp x29, x30, [sp, #-32]!; paciasp; stp x29, x30, [sp, #16]; add x29, sp, #16");
    code.leave(0);
    expect("sub sp, x29, #16; ldp x29, x30, [sp, #16]; autiasp; add sp, sp, #32; ret");
}

}  // namespace
}  // namespace convoke::isa
