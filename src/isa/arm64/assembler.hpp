#pragma once

#include "isa/assembler.hpp"

namespace convoke::isa {

/// For ARMv8.0. It has x16 to itself.
class Arm64Assembler : public Assembler {
public:
    Arm64Assembler(std::span<std::byte> buffer, std::uint32_t word);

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
    void align_stack(std::uint32_t align) override;

    void call(Gpr target) override;
    void call(Memory target) override;
    void enter_relay(Gpr target) override;
    void jump(Gpr target) override;
    void jump(Memory target) override;
    void call_symbol() override;
    void jump_symbol() override;
    void loop(Gpr counter, std::size_t target) override;

protected:
    Arm64Assembler(const Processor& described, std::span<std::byte> buffer) : Assembler(described, buffer) {}

    void emit(std::uint32_t instruction) { put(instruction, 4); }
    /// Moves the frame pointer and the link register together.
    void move_frame_record(std::uint32_t form, std::int32_t offset);
    void finish(std::uint32_t pops);

private:
    void set_scratch(std::int32_t value);
    void access(std::uint32_t form, Gpr reg, Memory memory, std::uint32_t size);
};

/// Makes the frames that the arenas' unwind entries recognise. gates.S draws them.
class MarkingArm64Assembler final : public Arm64Assembler {
public:
    MarkingArm64Assembler(std::span<std::byte> buffer, std::uint32_t word);

    void enter(bool from_trampoline) override;
    void leave(std::uint32_t pops) override;
};

}  // namespace convoke::isa
