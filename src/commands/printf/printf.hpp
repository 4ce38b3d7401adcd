#pragma once

#include <string>
#include <vector>

#include "commands/printf/format_string.hpp"
#include "compare/diff.hpp"
#include "import/source.hpp"
#include "report/answer.hpp"

namespace convoke {

/// A call of a function of the printf or scanf family.
struct FormatCall {
    /// Empty for `printf`, or for `wprintf` when the format is written `L"…"`.
    std::string function{};
    /// As the user typed it, perhaps with quotes and escapes.
    std::string format{};
    /// `TYPE, TYPE`: the arguments after the format.
    std::string arguments{};
    /// Declares the types that `arguments` names.
    Source types{};
};

/// How a conversion and its argument go together, from best to worst.
enum class Fit : std::uint8_t {
    right,
    /// It works here, but C does not promise that.
    lucky,
    /// It depends on how the library was built.
    undecided,
    /// The argument is of another type than the conversion reads. Those below are other ways to be wrong.
    wrong,
    /// The library cannot carry the conversion out.
    invalid,
    missing,
    /// The type is right, but an earlier conversion has read too much or too little.
    shifted,
    /// The conversion follows something that is no pointer.
    not_pointer,
    pointee,
    read_only,
};

struct CheckedConversion : Conversion {
    /// Its parameter in `diff.callee`, and the argument meant for it in `diff.caller`, if any.
    ValueId reader{};
    ValueId argument{};
    Fit fit = Fit::right;
    /// What it really reads, in one sentence without a full stop.
    std::string message{};
    /// For a lucky one: the targets on which the same call goes wrong.
    std::vector<std::string> breaks_on{};

    [[nodiscard]] bool is_wrong() const { return fit >= Fit::wrong; }
};

/// What `convoke printf` answers.
struct FormatReport {
    std::string function{};
    /// As C source would have it between the quotes.
    std::string format{};
    Dialect dialect{};
    /// The caller is the call as made. The callee is the same function with the variadic arguments
    /// that the format reads, each named after its conversion. The remarks are worded for formats.
    Diff diff{};
    std::vector<CheckedConversion> conversions{};
};

/// The names that `FormatCall::function` may have.
std::vector<std::string_view> format_functions();

/// Throws InputError when a type is unknown or cannot be passed.
FormatReport check_format(const FormatCall& call, const Target& target);

/// Its first half, which tries no other target and has no words.
FormatReport run_format(const FormatCall& call, const Target& target);

/// For a struct like Windows' `UNICODE_STRING`, two counts and a pointer: the size of a character, or 0 if it has none.
std::optional<std::uint32_t> counted_string_unit(const Type& type);

/// A type's spelling without qualifiers, signedness and `std::`: what C's formats tell apart.
std::string rank_of(std::string_view spelling);

/// What to type so that a conversion and its argument agree on every target.
std::string suggest_conversion(const FormatReport& report, const CheckedConversion& conversion);

Answer answer_printf(const FormatCall& call, const Target& target, const OutputForm& form);

}  // namespace convoke
