#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "model/plan.hpp"
#include "model/target.hpp"

namespace convoke {

struct VaListField {
    std::string_view name;
    std::string_view type;
    std::uint32_t offset;
    std::uint32_t size;
    /// What it holds, in at most 60 characters.
    std::string_view meaning;
    /// What `va_start` stores in a counter. Pointers have none.
    std::optional<std::int32_t> start{};
};

/// The `va_list` of one variadic function, just after `va_start`.
struct VaList {
    /// As C would write it: `char *`, `struct __va_list_tag[1]`.
    std::string_view type;
    /// How the callee gathers its arguments, in at most 90 characters.
    std::string_view summary;
    std::uint32_t size = 0;
    /// The `stack` offset at which variadic arguments on the stack begin.
    std::uint32_t first_stack = 0;
    std::uint8_t field_count = 0;
    std::array<VaListField, 5> field_storage{};

    /// A `va_list` that is a plain pointer has one field, `ap`.
    [[nodiscard]] constexpr std::span<const VaListField> fields() const { return {field_storage.data(), field_count}; }
};

enum class VaArea : std::uint8_t {
    /// Where the caller put the argument.
    stack,
    /// Where the callee's prologue stored the integer registers. On Win64, the shadow space.
    integer_save,
    vector_save,
};

constexpr std::string_view name_of(VaArea area) {
    return std::to_array<std::string_view>(
        {"stack", "integer register save area", "vector register save area"})[static_cast<std::size_t>(area)];
}

/// `va_arg` finds `piece` at `base + offset`, where `base` is a field as `va_start` left it.
struct VaRead {
    Piece piece;
    VaArea area;
    std::string_view base;
    std::int32_t offset;
};

/// One `va_arg`. For an indirect value it reads the address.
struct VaArg {
    std::uint8_t read_count = 0;
    std::array<VaRead, Value::max_pieces> read_storage{};

    [[nodiscard]] constexpr std::span<const VaRead> reads() const { return {read_storage.data(), read_count}; }
};

/// Whether C passes the type to a `...` as it is.
constexpr bool is_promoted(const Type& type) {
    return !(type.is_integer() && type.size < 4) &&
           !(type.kind == Kind::floating && type.format == FloatFormat::binary32);
}

/// How many argument registers of each bank are used up.
struct VaUsed {
    std::uint8_t integers = 0;
    std::uint8_t vectors = 0;
};

/// Where a call's further arguments begin.
struct VaStart {
    Target target;
    Convention convention;
    VaUsed used{};
    /// As a Piece counts.
    std::uint32_t stack = 0;
};

/// After all the parameters of a variadic function's Plan.
VaStart va_start_after(const Target& target, const Plan& plan);

/// The integer registers that may carry variadic arguments, in order.
std::span<const std::uint8_t> va_integer_registers(const Target& target, Convention convention);

/// A `va_list` has an area for each bank of registers, or else is one pointer. That walks over the saved
/// integer registers and on into the stack.
constexpr bool has_two_save_areas(const Target& target, Convention convention) {
    return convention == Convention::sysv64 ||
           (convention == Convention::aapcs64 && target.system == System::gnu_linux);
}

/// `plan` is the Plan of `signature`, which is variadic.
VaList va_list_of(const Signature& signature, const Target& target, const Plan& plan);

/// Where `va_arg` finds `plan.params[index]`, for an index from `signature.named_count` on.
VaArg va_arg_of(const Signature& signature, const Target& target, const Plan& plan, std::uint32_t index);

}  // namespace convoke
