#pragma once

// One move, interpreted.

#include <cstring>

#include "isa/gates.hpp"
#include "moves/recipe.hpp"

namespace convoke::interpreted {

using isa::Word;

template <typename T>
T read(const void* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <typename T>
void write(void* to, T value) {
    std::memcpy(to, &value, sizeof value);
}

/// The common sizes skip the call to memcpy.
inline void copy_bytes(void* to, const void* from, std::uint32_t size) {
    if (size == 8) return write(to, read<std::uint64_t>(from));
    if (size == 4) return write(to, read<std::uint32_t>(from));
    std::memcpy(to, from, size);
}

inline Word widen(const std::byte* from, const Move& move) {
    const bool is_signed = move.extension == Extension::sign;
    switch (move.size) {
    case 1: return is_signed ? static_cast<Word>(read<std::int8_t>(from)) : read<std::uint8_t>(from);
    case 2: return is_signed ? static_cast<Word>(read<std::int16_t>(from)) : read<std::uint16_t>(from);
    default: return is_signed ? static_cast<Word>(read<std::int32_t>(from)) : read<std::uint32_t>(from);
    }
}

constexpr bool is_x87(const Move& move) { return CONVOKE_HAS_X87 && move.reg.bank == Bank::x87; }

/// The rest of a long double is padding, which would show what the stack held before.
inline constexpr std::uint32_t x87_bytes = 10;

inline void to_x87(std::byte* reg, const std::byte* from, std::uint32_t size) {
    if (size >= x87_bytes) return copy_bytes(reg, from, x87_bytes);
    write(reg, size == 4 ? static_cast<long double>(read<float>(from)) : read<double>(from));
}

inline void from_x87(std::byte* to, const std::byte* reg, std::uint32_t size) {
    if (size >= x87_bytes) return copy_bytes(to, reg, x87_bytes);
    const auto value = read<long double>(reg);
    size == 4 ? write(to, static_cast<float>(value)) : write(to, static_cast<double>(value));
}

/// The registers and the arguments' area of one call.
struct Places {
    isa::Registers& registers;
    std::byte* stack;

    std::byte* operator[](const Move& move) const { return move.reg ? registers[move.reg] : stack + move.stack; }

    void scatter(const Move& move, const void* value) const {
        const std::byte* from = static_cast<const std::byte*>(value) + move.offset;
        std::byte* place = (*this)[move];
        if (move.extension != Extension::none) return write(place, widen(from, move));
        if (is_x87(move)) return to_x87(place, from, move.size);
        // Callees that were declared with a wider type find zeros, as after compiled moves.
        if (move.reg) write(place, move.reg.bank == Bank::vector ? static_cast<Word>(CONVOKE_VECTOR_FILL) : 0);
        copy_bytes(place, from, move.size);
    }

    void gather(const Move& move, void* value, std::uint32_t size) const {
        std::byte* to = static_cast<std::byte*>(value) + move.offset;
        is_x87(move) ? from_x87(to, (*this)[move], size) : copy_bytes(to, (*this)[move], size);
    }

    /// After a call. With `widens`, a narrow integer fills a word.
    void take_result(const ResultMoves& moves, void* result, bool widens) const {
        for (const Move& move : moves.moves()) {
            if (widens && move.extension != Extension::none) return write(result, widen((*this)[move], move));
            gather(move, result, move.size);
        }
    }

    /// After a callback's handler.
    void give_result(const ResultMoves& moves, void* result) const {
        if (!moves.is_indirect()) {
            for (const Move& move : moves.moves()) scatter(move, result);
        } else if (moves.returned_pointer) {
            write(registers[moves.returned_pointer], result);
        }
    }
};

}  // namespace convoke::interpreted
