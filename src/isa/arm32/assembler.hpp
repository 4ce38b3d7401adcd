#pragma once

#include "isa/assembler.hpp"

namespace convoke::isa {

/// A32 for ARMv5TE and VFPv2, in forms that Thumb-2 and a Cortex-M4's FPU have too. Inside a frame, it has lr to
/// itself.
class Arm32Assembler : public Assembler {
public:
    Arm32Assembler(std::span<std::byte> buffer, std::uint32_t word);

    void load(Gpr to, Memory from, std::uint32_t size, Extension extension) override;
    void store(Memory to, Gpr from, std::uint32_t size) override;
    void extend(Gpr to, Gpr from, std::uint32_t size, Extension extension) override;
    void address(Gpr to, Memory of) override;
    void set(Gpr to, std::uint32_t value) override;
    void add(Gpr to, Memory word) override;
    void shift_left(Gpr reg, std::uint32_t bits) override;
    void shift_right(Gpr reg, std::uint32_t bits) override;
    void bitwise_or(Gpr to, Gpr from) override;

    [[nodiscard]] std::uint32_t vector_size_for(Register reg, std::uint32_t size) const override;
    void load_vector(Register to, Memory from, std::uint32_t size) override;
    void store_vector(Memory to, Register from, std::uint32_t size) override;
    void move_vector(Register to, Register from) override;

    void land(bool from_trampoline) override;
    void enter(bool from_trampoline) override;
    void leave(std::uint32_t pops) override;
    void drop_frame() override;
    void align_stack(std::uint32_t align) override;

    void call(Gpr target) override;
    void call(Memory target) override;
    void jump(Gpr target) override;
    void jump(Memory target) override;
    void call_symbol() override;
    void jump_symbol() override;
    void loop(Gpr counter, std::size_t target) override;

private:
    /// The offsets that an instruction holds in both A32 and Thumb-2.
    struct Range {
        std::int32_t lowest;
        std::int32_t highest;
        std::int32_t step = 1;
    };

    void emit(std::uint32_t instruction);
    void operate(std::uint32_t operation, Gpr to, Gpr first, std::uint32_t second);
    void operate_in_steps(std::uint32_t operation, Gpr to, Gpr first, std::uint32_t value);
    void add_offset(Gpr to, Memory of);
    void shift(std::uint32_t kind, Gpr to, Gpr from, std::uint32_t bits);
    Gpr scratch();
    /// The same place, with an offset in the range. It may change `spare`, or else takes the scratch register.
    Memory reach(Memory memory, Range range, std::optional<Gpr> spare = std::nullopt);
    void access(std::uint32_t form, Gpr reg, Memory memory, std::optional<Gpr> spare);
    void access_vector(std::uint32_t form, Register reg, Memory memory);

    /// Where the code stood after `enter`, and how far the stack pointer then was below the frame pointer.
    struct Entered {
        std::size_t position;
        std::int32_t depth;
    };
    std::optional<Entered> entered_;
};

}  // namespace convoke::isa
