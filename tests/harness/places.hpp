#pragma once

#include "harness/batch.hpp"
#include "harness/target/protocol.h"

namespace convoke::harness {

/// An image of the registers, and the stack above its stack pointer.
class Places {
public:
    /// With junk everywhere. An answer has other junk than a call, so that a register which is lost shows.
    enum class Junk : std::uint8_t { of_call, of_answer };
    Places(const Row& row, const Plan& plan, std::uint32_t stack_size, Junk kind = Junk::of_call);
    Places(const Row& row, const Plan& plan, ByteSpan image, ByteSpan stack = {});

    [[nodiscard]] ByteSpan image() const { return ByteSpan(bytes_).first(IMAGE_SIZE); }
    [[nodiscard]] ByteSpan stack() const { return ByteSpan(bytes_).subspan(IMAGE_SIZE); }

    /// In the image, where the stack starts at IMAGE_SIZE.
    [[nodiscard]] std::uint32_t offset_of(Register reg) const;
    [[nodiscard]] std::uint32_t offset_of(const Piece& piece) const;
    [[nodiscard]] ByteSpan at(Register reg) const { return ByteSpan(bytes_).subspan(offset_of(reg), reg.width); }
    /// A little-endian number of `size` bytes, or a pointer.
    [[nodiscard]] std::uint64_t number(std::uint32_t offset, std::uint32_t size = 0) const;

    void put(Register reg, ByteSpan bytes);
    /// Sets one of the image's counts and flags.
    void put(std::uint32_t offset, std::uint8_t number) { bytes_[offset] = number; }
    /// Does what the sender of a direct value must do.
    void put(const Value& value, const Datum& datum);
    /// What is wrong with a direct value that compiled code has sent, or nothing.
    [[nodiscard]] std::string check(const Value& value, const Datum& datum) const;

    /// The members of a set, with `vector_bytes` as the width of the vector registers.
    [[nodiscard]] std::vector<Register> registers_in(RegisterSet set, std::uint8_t vector_bytes) const;

private:
    const Row& row_;
    const Plan& plan_;
    Bytes bytes_;
};

inline bool is_x86(const Target& target) {
    return target.architecture == Architecture::x86_32 || target.architecture == Architecture::x86_64;
}
/// How many values a callee leaves on the x87 stack.
unsigned x87_count(const Plan& plan);

/// Bytes that no value has: from 0x40 to 0x7e, and even, so that none is a true `bool`.
Bytes junk(std::size_t size, std::size_t start = 0);
std::uint64_t little_endian(ByteSpan bytes);
std::string hex(ByteSpan bytes);

}  // namespace convoke::harness
