// Each instruction form, with each register, against LLVM's disassembler for ARMv5TE.

#include "isa/arm32/assembler.hpp"
#include "isa/forms.hpp"

namespace convoke::isa {
namespace {

class Arm32Forms : public Forms<Arm32Assembler> {
protected:
    Arm32Forms() : Forms({"-triple=armv5te", "-mattr=+vfp3"}) {
        code.land(false);
        code.enter(false);
        expect("push {{r11, lr}}; mov r11, sp");
    }
};

constexpr Gpr fp = 11, sp = 13;

std::string place(Gpr base, int offset) {
    return "[" + (base == sp ? "sp" : fmt::format("r{}", base)) + (offset != 0 ? fmt::format(", #{}]", offset) : "]");
}

Register vfp(unsigned number, unsigned width) {
    return {Bank::vector, static_cast<std::uint8_t>(number), static_cast<std::uint8_t>(width)};
}

TEST_F(Arm32Forms, LoadsAndStores) {
    for (Gpr reg = 0; reg < sp; ++reg) {
        const auto base = static_cast<Gpr>(sp - reg);
        for (const std::uint32_t size : {1U, 2U, 4U}) {
            const std::string width = size == 1 ? "b" : size == 2 ? "h" : "";
            for (const int offset : {0, 15, 16, 255, -1, -255, size == 4 ? 4095 : 1}) {
                code.load(reg, {base, offset}, size, Extension::zero);
                code.load(reg, {base, offset}, size, Extension::sign);
                code.store({base, offset}, reg, size);
                expect("ldr{0} r{2}, {3}; ldr{1}{0} r{2}, {3}; str{0} r{2}, {3}", width, size == 4 ? "" : "s", reg,
                       place(base, offset));
            }
        }
    }
}

TEST_F(Arm32Forms, Vectors) {
    for (unsigned number = 0; number < 32; ++number) {
        const auto base = static_cast<Gpr>(number % 14);
        for (const int offset : {0, 1012, -1020}) {
            code.load_vector(vfp(number, 4), {base, offset}, 4);
            code.store_vector({base, offset}, vfp(number, 8), 8);
            expect("vldr s{0}, {1}; vstr d{0}, {1}", number, place(base, offset));
            code.load_vector(vfp(number / 2, 16), {base, offset}, 16);
            expect("vldr d{}, {}; vldr d{}, {}", number & ~1U, place(base, offset), number | 1,
                   place(base, offset + 8));
        }
        code.move_vector(vfp(number, 4), vfp(31 - number, 4));
        code.move_vector(vfp(number, 8), vfp(31 - number, 8));
        expect("vmov.f32 s{0}, s{1}; vmov.f64 d{0}, d{1}", number, 31 - number);
    }
    code.move_vector(vfp(15, 8), vfp(1, 8));
    expect("vmov.f32 s30, s2; vmov.f32 s31, s3");
    code.move_vector(vfp(8, 16), vfp(1, 16));
    expect("vmov.f64 d16, d2; vmov.f64 d17, d3");
}

TEST_F(Arm32Forms, FarOffsets) {
    code.load(1, {2, 4100}, 4, {});
    expect("add r1, r2, #4096; ldr r1, [r1, #4]");
    code.load(1, {fp, -256}, 4, {});
    expect("sub r1, r11, #256; ldr r1, [r1]");
    code.store({sp, 0x12346}, 3, 2);
    expect("add lr, sp, #8960; add lr, lr, #65536; strh r3, [lr, #70]");
    code.store_vector({4, 1016}, vfp(0, 8), 8);
    expect("add lr, r4, #768; vstr d0, [lr, #248]");
    code.load_vector(vfp(0, 4), {4, 6}, 4);
    expect("add lr, r4, #2; vldr s0, [lr, #4]");
    code.jump(Memory{5, 8196});
    expect("add r5, r5, #8192; ldr pc, [r5, #4]");
    code.set(6, 0x12345678);
    expect("mov r6, #632; orr r6, r6, #21504; orr r6, r6, #36962304; orr r6, r6, #268435456");
}

TEST_F(Arm32Forms, Arithmetic) {
    for (Gpr to = 0; to < sp; ++to) {
        const auto from = static_cast<Gpr>((to + 7) % sp);
        code.address(to, {to});
        code.address(to, {from});
        code.address(to, {from, -255});
        code.address(to, {sp, 1020});
        code.set(to, 0);
        expect("mov r{0}, r{1}; sub r{0}, r{1}, #255; add r{0}, sp, #1020; mov r{0}, #0", to, from);
        code.extend(to, from, 1, Extension::sign);
        code.extend(to, from, 2, Extension::zero);
        expect("lsl r{0}, r{1}, #24; asr r{0}, r{0}, #24; lsl r{0}, r{1}, #16; lsr r{0}, r{0}, #16", to, from);
        code.add(to, {from, 8});
        expect("ldr lr, [r{1}, #8]; add r{0}, r{0}, lr", to, from);
        code.shift_left(to, 24);
        code.shift_right(to, 8);
        code.bitwise_or(to, from);
        expect("lsl r{0}, r{0}, #24; lsr r{0}, r{0}, #8; orr r{0}, r{0}, r{1}", to, from);
    }
}

TEST_F(Arm32Forms, FramesAndBranches) {
    code.address(sp, {fp, -24});
    code.address(sp, {fp, -32});
    expect("sub sp, sp, #24; sub lr, r11, #32; mov sp, lr");
    code.align_stack(1024);
    expect("mov lr, sp; bic lr, lr, #255; bic lr, lr, #768; mov sp, lr");
    code.call(Gpr{12});
    code.call(Memory{sp, 8});
    code.jump(Gpr{12});
    expect("blx r12; ldr lr, [sp, #8]; blx lr; bx r12");
    // Branches count from 8 bytes on.
    code.call_symbol();
    code.jump_symbol();
    code.loop(4, code.position());
    code.leave(0);
    expect("bl #-8; b #-8; subs r4, r4, #1; bne #-12; mov sp, r11; pop {{r11, pc}}");
    code.land(true);
    code.enter(true);
    code.address(sp, {fp, -24});
    code.drop_frame();
    expect("sub sp, sp, #16; mov sp, r11; pop {{r11, lr}}");
}

TEST(Arm32Leaf, GivesUpRatherThanLoseItsReturnAddress) {
    std::array<std::byte, 64> buffer{};
    Arm32Assembler code(buffer, 4);
    code.land(false);
    code.store({0, 8192}, 1, 4);
    EXPECT_TRUE(code.code().empty());
}

}  // namespace
}  // namespace convoke::isa
