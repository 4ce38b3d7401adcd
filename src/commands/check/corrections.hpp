#pragma once

#include "commands/check/check.hpp"
#include "declaration/prototype.hpp"

namespace convoke::check {

/// Writes what a declaration should be, in the language that it is in.
class Corrector {
public:
    explicit Corrector(const Caller& declared) : declared_(declared) {}

    [[nodiscard]] bool is_managed() const { return declared_.import.has_value(); }

    /// `bound` is the declaration itself or one of its callbacks, and `native` what it should agree
    /// with. Values whose types travel alike keep their spelling. Empty when C# cannot say it.
    [[nodiscard]] std::string function(const Declaration& bound, const Call& native,
                                       std::span<const std::size_t> wrong_pointers = {}) const;
    /// The declaration with another name to look up.
    [[nodiscard]] std::string renamed(std::string_view symbol) const;
    [[nodiscard]] std::string record(const Type& bound, const Type& native) const;

private:
    [[nodiscard]] dotnet::Dialect dialect() const;

    const Caller& declared_;
};

/// Stands for the result among `wrong_pointers`.
inline constexpr std::size_t result_index = SIZE_MAX;

}  // namespace convoke::check
