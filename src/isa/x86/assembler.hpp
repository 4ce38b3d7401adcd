#pragma once

#include <initializer_list>

#include "isa/assembler.hpp"

namespace convoke::isa {

/// For both widths of x86, with SSE2.
class X86Assembler final : public Assembler {
public:
    X86Assembler(std::span<std::byte> buffer, std::uint32_t word);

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
    void join_words(Register low, Register high) override;
    void settle_vectors(std::uint32_t widest, bool used_mmx) override;

    void land(bool from_trampoline) override;
    void enter(bool from_trampoline) override;
    void leave(std::uint32_t pops) override;
    void drop_frame() override;
    void check_port(Memory leading, PortCheck check) override;
    void align_stack(std::uint32_t align) override;

    void call(Gpr target) override;
    void call(Memory target) override;
    void enter_relay(Gpr target) override;
    void jump(Gpr target) override;
    void jump(Memory target) override;
    void call_symbol() override;
    void jump_symbol() override;
    void loop(Gpr counter, std::size_t target) override;

private:
    struct Form {
        /// 0x0fXX for the two-byte opcodes.
        std::uint16_t opcode;
        /// It works on a whole word.
        bool wide = false;
        std::uint8_t prefix = 0;
        /// Without a REX prefix, byte registers 4 to 7 are ah to bh.
        bool byte_register = false;
    };

    [[nodiscard]] bool is_64() const { return processor.word == 8; }
    [[nodiscard]] Form load_form(std::uint32_t size, Extension extension) const;
    void emit(std::initializer_list<unsigned> bytes);
    void start(Form form, unsigned reg, unsigned other);
    void start_wide_vector(unsigned opcode, unsigned reg, unsigned other, std::uint32_t size);
    void operand(unsigned reg, Memory memory, bool allows_short_offset = true);
    void encode(Form form, unsigned reg, Memory memory);
    void encode(Form form, unsigned reg, unsigned other);
    void encode_immediate(unsigned operation, Gpr reg, std::int32_t value);
    void encode_vector(bool is_store, Register reg, Memory memory, std::uint32_t size);

    /// A check's jump ends here, and leads past the return, so that a call that passes takes no branch.
    struct Detour {
        std::size_t from;
        Memory way_out;
    };
    std::optional<Detour> detour_;
};

}  // namespace convoke::isa
