#pragma once

#include "lower/custom.hpp"
#include "lower/va_list.hpp"

/// What a runtime must know to make a `va_list`, and to step through one.
namespace convoke {

/// The saved registers of one bank. The next one lies at the list's pointer plus its counter.
struct VaBank {
    /// Offsets in the `va_list`, of a pointer and of an `int`.
    std::uint8_t pointer_at = 0;
    std::uint8_t counter_at = 0;
    std::uint8_t count = 0;
    std::uint8_t stride = 0;
    /// The counter when no register is used.
    std::int16_t first = 0;
};

struct VaLayout {
    std::uint8_t size;
    /// The offset of the pointer to the next argument on the stack.
    std::uint8_t stack_at = 0;
    /// Without registers in a list that is one pointer. Where the two share a pointer, the vectors follow the integers.
    VaBank integers{};
    VaBank vectors{};

    /// Such a list is passed as that pointer, and any other by its address.
    [[nodiscard]] constexpr bool is_pointer() const { return integers.count == 0; }
};

VaLayout va_layout_of(const Target& target, Convention convention);

/// The convention whose `va_list` is taken by functions that are declared with `declared`.
Convention va_convention_of(const Target& target, Convention declared);

/// Where `va_arg` finds one value: all of it in saved registers, or else in the next stack slot.
struct VaStep {
    /// A register's `number` is its index in the bank, and the first piece on the stack starts the slot.
    Value value;
    VaUsed used;
    /// Of the slot; 0 for a value that has none.
    std::uint32_t stack_size = 0;
    std::uint32_t stack_align = 1;
};

/// Asks `lowerer` where a variadic argument goes once `at.used` registers are taken, in constant
/// time. `step` comes in fresh. False when the convention cannot pass the type.
[[nodiscard]] bool va_step(const VaStart& at, const Type& type, Lowerer* lowerer, VaStep& step);

}  // namespace convoke
