#pragma once

#include "isa/assembler.hpp"

namespace convoke::isa {

/// For RV64G, without compressed instructions. It has t1 to itself.
class Riscv64Assembler : public Assembler {
public:
    Riscv64Assembler(std::span<std::byte> buffer, std::uint32_t word);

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
    void jump(Gpr target) override;
    void jump(Memory target) override;
    void call_symbol() override;
    void jump_symbol() override;
    void loop(Gpr counter, std::size_t target) override;

protected:
    Riscv64Assembler(const Processor& described, std::span<std::byte> buffer) : Assembler(described, buffer) {}

    /// Pops the frame's header, once the stack pointer is at its lower end and ra is back.
    void finish(std::uint32_t pops);

private:
    void emit(std::uint32_t instruction) { put(instruction, 4); }
    void immediate_form(std::uint32_t form, Gpr to, Gpr from, std::int32_t value);
    void register_form(std::uint32_t form, Gpr to, Gpr first, Gpr second);
    void load_form(std::uint32_t form, Gpr to, Memory from);
    void store_form(std::uint32_t form, Memory to, Gpr from);
    void branch(std::uint32_t form, Gpr compared_with_zero, std::int32_t distance);
    void set_signed(Gpr to, std::int32_t value);
    /// The same place, with an offset that an instruction can hold.
    Memory reach(Memory memory);
    void transfer(Gpr link, Gpr target);
};

/// Makes the frames that the arenas' unwind entries recognise. gates.S draws them.
class MarkingRiscv64Assembler final : public Riscv64Assembler {
public:
    MarkingRiscv64Assembler(std::span<std::byte> buffer, std::uint32_t word);

    void enter(bool from_trampoline) override;
    void leave(std::uint32_t pops) override;
};

}  // namespace convoke::isa
