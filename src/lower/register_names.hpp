#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "model/custom.hpp"
#include "model/target.hpp"

namespace convoke {

struct RegisterName {
    /// Ends in a zero.
    std::array<char, 8> text{};

    [[nodiscard]] constexpr std::string_view view() const { return text.data(); }
};

/// The full name, whatever part of the register is used: `eax`, `rdi`, `ymm0`, `s1`, `v0`, `fa0`.
RegisterName name_of(Register reg, Architecture architecture);

/// A register or a pair, in any case: `esi`, `AL`, `r8d`, `edx:eax`, `xmm1`, `st0`, `w0`.
std::optional<CustomPlace> parse_place(std::string_view text, Architecture architecture);

/// A list with commas or spaces, which may be empty. A part stands for its whole register. Flags
/// and x87 registers, which no call preserves, are accepted and left out.
std::optional<RegisterSet> parse_registers(std::string_view text, Architecture architecture);

constexpr RegisterSet operator|(RegisterSet a, RegisterSet b) { return {a.integer | b.integer, a.vector | b.vector}; }
constexpr RegisterSet operator-(RegisterSet a, RegisterSet b) { return {a.integer & ~b.integer, a.vector & ~b.vector}; }

/// The set of the registers that `reg` is, or is part of, or spans.
constexpr RegisterSet set_of(Register reg, Architecture architecture) {
    if (reg.bank == Bank::integer) return {.integer = 1U << reg.number};
    if (reg.bank != Bank::vector) return {};
    if (architecture != Architecture::arm32) return {.vector = 1U << reg.number};
    return {.vector = (reg.width > 8 ? 3U : 1U) << (reg.number * reg.width / 8)};
}

}  // namespace convoke
