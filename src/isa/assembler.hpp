#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "moves/recipe.hpp"

#if defined(__clang__) && defined(__ELF__)
// As GCC makes it, so that a C program links the static library without the C++ one.
asm(".weak __cxa_pure_virtual");
#endif

namespace convoke::isa {

/// An integer register's number.
using Gpr = std::uint8_t;

struct Memory {
    Gpr base;
    std::int32_t offset = 0;

    [[nodiscard]] Memory operator+(std::uint32_t bytes) const {
        return {base, offset + static_cast<std::int32_t>(bytes)};
    }
    friend bool operator==(Memory, Memory) = default;
};

constexpr std::uint32_t magnitude(std::int32_t offset) {
    return offset < 0 ? 0 - static_cast<std::uint32_t>(offset) : static_cast<std::uint32_t>(offset);
}

/// What the writers of stubs must know of an instruction set.
struct Processor {
    std::uint8_t word;
    Gpr stack_pointer;
    Gpr frame_pointer;
    /// The integer registers that a stub may take, as bits. The Assembler has any others to itself.
    std::uint32_t temporaries;
    /// Those that it leaves alone unless a convention names them, because a platform may have its own use.
    std::uint32_t platform_registers = 0;
    /// Those whose low byte has a name.
    std::uint32_t byte_registers = ~0U;
    /// The vector registers that may carry 8 or 16 bytes of a copy.
    std::uint32_t copy_vectors = 0;
    /// All of a register that a RegisterSet's vector bit stands for.
    std::uint8_t vector_bytes = 16;
    /// What the stack pointer is sure to be aligned to at a call, and so the frame pointer too.
    std::uint8_t stack_align;
    /// From the stack pointer at a function's first instruction up to the arguments' area.
    std::uint8_t arguments_from_entry = 0;
    /// The same from the frame pointer.
    std::uint8_t arguments_from_frame;
    /// Bytes below the frame pointer that `enter` uses.
    std::uint8_t frame_header = 0;
    /// Where a trampoline leaves the address of its record. Where no register is free for that, the
    /// trampoline makes the frame itself and uses two words of it, the lower for the record.
    std::optional<Gpr> record;
    /// Loads and stores must be aligned to their size, or to a word.
    bool needs_alignment = false;
    /// Vector registers count in units of their width, and overlap, as on Arm 32.
    bool packs_vectors = false;
};

/// The instruction forms that stubs are made of. Destinations come first, and sizes are in bytes.
/// Any offset and any integer register will do; what has no encoding calls `give_up`.
class Assembler {
public:
    Assembler(const Processor& described, std::span<std::byte> buffer) : processor(described), buffer_(buffer) {}
    Assembler(const Assembler&) = delete;
    Assembler& operator=(const Assembler&) = delete;

    /// Empty once the buffer has overflowed or `give_up` was called.
    [[nodiscard]] std::span<const std::byte> code() const { return buffer_.first(failed_ ? 0 : size_); }
    [[nodiscard]] std::size_t position() const { return size_; }
    void give_up() { failed_ = true; }
    void rewind() {
        size_ = 0;
        failed_ = false;
    }

    /// `size` is a power of two, up to a word. A load fills the register.
    virtual void load(Gpr to, Memory from, std::uint32_t size, Extension extension) = 0;
    virtual void store(Memory to, Gpr from, std::uint32_t size) = 0;
    virtual void extend(Gpr to, Gpr from, std::uint32_t size, Extension extension) = 0;
    /// Also a move, and an addition. Either register may be the stack pointer.
    virtual void address(Gpr to, Memory of) = 0;
    virtual void set(Gpr to, std::uint32_t value) = 0;
    virtual void add(Gpr to, Memory word) = 0;
    virtual void shift_left(Gpr reg, std::uint32_t bits) = 0;
    virtual void shift_right(Gpr reg, std::uint32_t bits) = 0;
    virtual void bitwise_or(Gpr to, Gpr from) = 0;

    /// How many bytes the instruction moves that carries `size` of them to or from a register outside
    /// the integer bank. The next three take only such sizes.
    [[nodiscard]] virtual std::uint32_t vector_size_for(Register reg, std::uint32_t size) const = 0;
    virtual void load_vector(Register to, Memory from, std::uint32_t size) = 0;
    virtual void store_vector(Memory to, Register from, std::uint32_t size) = 0;
    virtual void move_vector(Register to, Register from) = 0;
    /// Only where words are narrower than `copy_vectors`' 8 bytes: puts the low word of `high` above that of `low`.
    virtual void join_words(Register /*low*/, Register /*high*/) { give_up(); }
    /// Leaves the processor fit for ordinary code, once no such register holds a value.
    virtual void settle_vectors(std::uint32_t /*widest*/, bool /*used_mmx*/) {}

    /// Starts code that an indirect branch may reach.
    virtual void land(bool from_trampoline) = 0;
    /// Saves the frame pointer and the return address, and sets the frame pointer. The arenas' unwind
    /// entries describe this frame.
    virtual void enter(bool from_trampoline) = 0;
    /// Undoes that, wherever the stack pointer is, and returns.
    virtual void leave(std::uint32_t pops) = 0;
    /// Only for a frame that a trampoline has made: undoes it before a tail call.
    virtual void drop_frame() { give_up(); }
    /// Only where a trampoline leaves its Port in a register, and another is sure to be free: makes a PortCheck.
    virtual void check_port(Memory /*leading*/, PortCheck /*check*/) { give_up(); }
    virtual void align_stack(std::uint32_t align) = 0;

    virtual void call(Gpr target) = 0;
    virtual void call(Memory target) = 0;
    /// Enters a relay, and leaves the address of what follows where a call would. Unwinders see one frame for a relay
    /// and its stub, and pop a shadow stack by their count. So where there may be one, this must not push on it.
    virtual void enter_relay(Gpr target) { call(target); }
    /// A tail call, from code without a frame.
    virtual void jump(Gpr target) = 0;
    virtual void jump(Memory target) = 0;
    /// For listings: one instruction, whose target is left for a linker.
    virtual void call_symbol() = 0;
    virtual void jump_symbol() = 0;
    /// Takes 1 from `counter`, and goes back to the position `target` unless that leaves 0.
    virtual void loop(Gpr counter, std::size_t target) = 0;

    const Processor& processor;

protected:
    ~Assembler() = default;

    [[nodiscard]] std::int32_t distance_to(std::size_t target) const {
        return static_cast<std::int32_t>(target - size_);
    }

    /// The low `size` bytes of `bits`, lowest first.
    void put(std::uint32_t bits, std::size_t size) {
        if (buffer_.size() - size_ < size) return give_up();
        for (; size != 0; --size, bits >>= 8) buffer_[size_++] = static_cast<std::byte>(bits);
    }

    /// The same, over what is there.
    void put_at(std::size_t position, std::uint32_t bits, std::size_t size) {
        const std::size_t end = std::exchange(size_, position);
        put(bits, size);
        size_ = end;
    }

private:
    std::span<std::byte> buffer_;
    std::size_t size_ = 0;
    bool failed_ = false;
};

}  // namespace convoke::isa
