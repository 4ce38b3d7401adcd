#pragma once

#include <array>
#include <span>

#include "lower/placing.hpp"

/// The conventions of 32-bit x86. Each family of compilers has an algorithm of its own.
namespace convoke::x86_32 {

/// A call whose convention is settled, and is in the Plan.
struct Call {
    const Signature& signature;
    const Target& target;
    Plan& plan;
    /// The integer registers that the convention offers to arguments, in order.
    std::span<const x86::Number> registers;
    /// Why an argument is in one of them.
    Rule register_rule;
    /// The declaration has `regparm`, even if to no effect on integers.
    bool has_regparm = false;

    [[nodiscard]] constexpr bool is_vectorcall() const { return plan.convention == Convention::x86_vectorcall; }

    /// Why a word-sized integer is on the stack.
    [[nodiscard]] constexpr Rule stack_rule() const {
        return registers.empty() ? Rule::x86_stack : Rule::x86_registers_used_up;
    }
};

void lower_as_gcc(const Call& call);
/// Microsoft's compiler too, which Clang follows on its targets.
[[nodiscard]] std::optional<Refusal> lower_as_clang(const Call& call);
[[nodiscard]] std::optional<Refusal> lower_as_pascal(const Call& call);

constexpr Register integer_register(x86::Number number) { return {Bank::integer, number, 4}; }

/// `xmm`, `ymm` or `zmm`: the narrowest that holds `bytes`.
constexpr Register vector_register(std::uint32_t number, std::uint32_t bytes = 16) {
    return {Bank::vector, static_cast<std::uint8_t>(number), static_cast<std::uint8_t>(std::max(bytes, 16U))};
}

constexpr bool is_word(const Type& type) { return (type.is_integer() || type.kind == Kind::pointer) && type.size <= 4; }

constexpr void return_in(Value& value, Register reg, Rule rule) {
    decide(value, Mode::direct, rule);
    value.add_register(0, value.type->size, reg);
}

/// In `eax`, and what is left in `edx`.
constexpr void return_as_integer(Value& value) {
    const Type& type = *value.type;
    const Rule scalar_rule = type.size <= 4 ? Rule::x86_integer_result : Rule::x86_pair_result;
    decide(value, Mode::direct, type.is_record() ? Rule::x86_small_struct_result : scalar_rule);
    value.add_register(0, std::min(type.size, 4U), integer_register(x86::ax));
    if (type.size > 4) value.add_register(4, type.size - 4, integer_register(x86::dx));
}

/// `real` is the value's type, or the one float that it wraps.
constexpr void return_as_float(Value& value, const Type& real) {
    if (real.size == 2) return return_in(value, vector_register(0), Rule::x86_half_result);
    return_in(value, {Bank::x87, 0, 10},
              value.type->is_record() ? Rule::x86_wrapped_float_result : Rule::x86_float_result);
}

/// Why a result that C++ has no say in needs a hidden pointer.
constexpr Rule memory_result_rule(const Type& type, const Target& target) {
    if (!type.is_record()) return Rule::x86_large_result;
    if (target.system != System::windows) return Rule::x86_struct_result;
    const bool has_register_size = type.size == 1 || type.size == 2 || type.size == 4 || type.size == 8;
    return has_register_size ? Rule::x86_odd_member_result : Rule::x86_odd_size_result;
}

}  // namespace convoke::x86_32
