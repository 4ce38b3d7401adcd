#pragma once

#include <optional>
#include <string>
#include <vector>

#include "declaration/call.hpp"
#include "lower/va_list.hpp"

namespace convoke {

/// A parameter or the result, in the words that every view uses.
struct ShownValue {
    const Value& value;
    /// `a`, `arg2` where the declaration has no name, or `result`.
    std::string name;
    std::string type;
    /// Null for the result.
    const Parameter* parameter = nullptr;
    /// 0 for the result; parameters go round 1 to `value_colours`.
    std::size_t colour = 0;
    /// Of a variadic argument.
    std::optional<VaArg> va_arg_reads{};

    [[nodiscard]] bool is_result() const { return parameter == nullptr; }
};

inline constexpr std::size_t value_colours = 7;

/// The parameters in order, then the result.
std::vector<ShownValue> values_of(const Call& call);

/// `struct P p`, `const char *name`, `result: int`.
std::string declare(const ShownValue& shown);

/// The one-line reason of a rule.
std::string reason_of(Rule rule);

std::string_view name_of(Side side);

/// `xmm0, rdi`, `address in rcx`, `none`.
std::string summarise_places(const ShownValue& shown, const Call& call);

/// What a piece holds, unless that is simply the value: `bytes 8-15: n, padding`.
std::string describe_piece(const ShownValue& shown, const Piece& piece, const Call& call);

/// The member that makes the value's class non-trivial for calls. Empty for other types.
std::string_view nontrivial_member(const Value& value);

/// A C++ object that may not be moved as bytes, or that someone must destroy.
bool is_object(const Value& value);

/// What else there is to say, in short phrases: promotion, `va_arg`, destruction.
std::vector<std::string> remarks_on(const ShownValue& shown, const Call& call);

}  // namespace convoke
