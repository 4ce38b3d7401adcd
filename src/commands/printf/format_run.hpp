#pragma once

#include "commands/printf/format_string.hpp"
#include "commands/printf/printf.hpp"

namespace convoke {

/// What is amiss between one conversion and its argument.
enum class Trouble : std::uint8_t {
    none,
    /// It works here, but C does not promise that.
    luck,
    /// The library cannot carry the conversion out.
    invalid,
    missing,
    /// The argument is of another type than the conversion reads.
    type,
    /// The type is right, but an earlier conversion has read too much or too little.
    shifted,
    /// The conversion follows something that is no pointer.
    not_pointer,
    pointee,
    read_only,
};

/// A formatted call on one target, before it is put into words.
struct FormatRun {
    struct Outcome {
        Conversion conversion;
        ValueId reader{};
        ValueId argument{};
        Trouble trouble = Trouble::none;
        /// The types agree by their names alone, so they agree on every target.
        bool is_portable = false;

        [[nodiscard]] bool is_wrong() const { return trouble > Trouble::luck; }
    };

    std::string function;
    std::string format;
    Dialect dialect;
    /// Without remarks.
    Diff diff{};
    std::vector<Outcome> outcomes{};
    /// Numbered arguments that the format skips, so that the library cannot know their size.
    std::vector<std::uint32_t> skipped{};
};

FormatRun run_format(const FormatCall& call, const Target& target);

/// The type that a conversion reads, as C writes it: `char *`.
std::string expected_type(const Conversion& conversion);

/// For a struct like Windows' `UNICODE_STRING`, two counts and a pointer: the size of a character, or 0 if it has none.
std::optional<std::uint32_t> counted_string_unit(const Type& type);

/// A type's spelling without qualifiers, signedness and `std::`: what C's formats tell apart.
std::string rank_of(std::string_view spelling);

/// What to type so that a conversion and its argument agree on every target.
std::string suggest_conversion(const FormatRun& run, const FormatRun::Outcome& outcome);

}  // namespace convoke
