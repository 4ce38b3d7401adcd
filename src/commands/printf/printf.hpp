#pragma once

#include <string>
#include <vector>

#include "compare/diff.hpp"
#include "import/source.hpp"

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

enum class FormatVerdict : std::uint8_t { right, lucky, undecided, wrong };

constexpr std::string_view name_of(FormatVerdict verdict) {
    return std::to_array<std::string_view>({"right", "lucky", "undecided", "wrong"})[static_cast<std::size_t>(verdict)];
}

/// One thing that the format reads: a conversion, or its `*` width or precision.
struct ConversionReport {
    /// `%-8ld`, and where that starts in `FormatReport::format`.
    std::string text{};
    std::size_t position = 0;
    /// It reads the conversion's width or precision, or the size of its buffer.
    bool is_star = false;
    /// The type that it reads. Empty for a conversion that the C library lacks.
    std::string expects{};
    /// Its parameter in `diff.callee`, and the argument meant for it in `diff.caller`, if any.
    ValueId reader{};
    ValueId argument{};
    FormatVerdict verdict = FormatVerdict::right;
    /// What it really reads, in one sentence without a full stop.
    std::string message{};
    /// For a lucky one: the targets on which the same call goes wrong.
    std::vector<std::string> breaks_on{};
    /// What to type instead. Empty when it is right.
    std::string fix{};
};

/// What `convoke printf` answers.
struct FormatReport {
    std::string function{};
    /// As C source would have it between the quotes.
    std::string format{};
    /// Whose dialect of formats applies: `glibc`.
    std::string library{};
    /// The caller is the call as made. The callee is the same function with the variadic arguments
    /// that the format reads, each named after its conversion. The remarks are worded for formats.
    Diff diff{};
    std::vector<ConversionReport> conversions{};
};

/// The names that `FormatCall::function` may have.
std::vector<std::string_view> format_functions();

/// Throws InputError when a type is unknown or cannot be passed.
FormatReport check_format(const FormatCall& call, const Target& target);

}  // namespace convoke
