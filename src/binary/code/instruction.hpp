#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace convoke::binary {

/// A register, whatever part of it is meant. On Arm 32 the vector cells are the `s` registers.
using Cell = std::uint8_t;
/// One bit for each cell below 64.
using Cells = std::uint64_t;

namespace cell {
// Every register that can hold an argument is below 32.
constexpr Cell integer(unsigned number) { return static_cast<Cell>(number < 16 ? number : number + 16); }
constexpr Cell vector(unsigned number) { return static_cast<Cell>(number < 16 ? number + 16 : number + 32); }
constexpr bool is_vector(Cell cell) { return cell < 64 && (cell & 16) != 0; }

/// These two live within one instruction.
inline constexpr Cell temporary = 64;
inline constexpr Cell destination = 65;
/// An absent operand, or a zero register.
inline constexpr Cell zero = 66;
/// A register that is not followed.
inline constexpr Cell other = 67;
inline constexpr std::size_t count = 68;
}  // namespace cell

constexpr std::uint64_t bit(unsigned number) { return number < 64 ? std::uint64_t{1} << number : 0; }

/// `base + (index << shift) + offset`.
struct Sum {
    Cell base = cell::zero;
    Cell index = cell::zero;
    std::uint8_t shift = 0;
    std::int64_t offset = 0;
};

enum class Action : std::uint8_t {
    /// Reads `cell`, perhaps only for its low bits.
    touch,
    /// Reads `cell`, and all of `width` matters.
    demand,
    /// Reads `cell` as a scalar float of `width`.
    demand_float,
    /// Names `cell` as a source, though compilers may leave anything there.
    mention,
    /// Gives `cell` a value that is not followed.
    clobber,
    /// `cell = sum`, cut to `width`. Also a copy, and a constant.
    assign,
    /// `cell` gets a value whose low bytes depend on the low bytes of `sum`'s two cells.
    mix,
    /// `cell = sum.base`, or stays as it is.
    select,
    /// Rounds `cell` down, to a multiple that is a power of two.
    align,
    load,
    store,
    /// Sets the flags by a comparison with `sum.offset`.
    compare,
    /// Sets the flags by a comparison of `sum`'s two cells.
    equate,
    /// Leaves a value of at most `sum.offset`, which may index a table.
    limit,
    /// What `cell` has just been given served only to set the flags.
    discard,
    /// Reads `cell` for a bitwise and with `sum.base`.
    mask,
};

/// One small part of what an instruction does.
struct Step {
    Action action = Action::touch;
    Cell cell = cell::other;
    std::uint8_t width = 0;
    Sum sum{};
    /// A load or an assignment that extends the sign.
    bool is_signed = false;
    /// A push or a pop. Compilers also use them on dead registers, just to move the stack pointer.
    bool is_stacking = false;
};

enum class Flow : std::uint8_t { next, jump, call, ret, trap, breakpoint, system_call, invalid };

/// Numbered as on Arm, so that flipping the lowest bit gives the opposite.
enum class Condition : std::uint8_t {
    unequal = 1,
    above_or_equal,
    below,
    above = 8,
    below_or_equal,
    always = 14,
    other = 16
};

constexpr Condition opposite(Condition condition) {
    return static_cast<Condition>(static_cast<unsigned>(condition) ^ 1U);
}

/// An instruction of any processor, as the analysis sees it.
struct Instruction {
    std::uint64_t address = 0;
    std::uint8_t size = 0;
    Flow flow = Flow::next;
    /// Under which the whole instruction runs.
    Condition condition = Condition::always;
    /// Of a jump or a call. Without one, the steps leave it in `cell::destination`.
    std::optional<std::uint64_t> target{};
    /// The N of `ret N`.
    std::uint16_t pops = 0;
    /// Values that it adds to the x87 stack.
    std::int8_t x87_change = 0;
    /// Instructions after this one that Thumb's `it` governs.
    std::uint8_t governs = 0;
    bool sets_flags = false;
    /// It does nothing.
    bool is_padding = false;
    std::vector<Step> steps{};

    [[nodiscard]] std::uint64_t end() const { return address + size; }
    void add(Action action, Cell cell, unsigned width = 0, const Sum& sum = {}) {
        steps.push_back({action, cell, static_cast<std::uint8_t>(width), sum});
    }
};

}  // namespace convoke::binary
