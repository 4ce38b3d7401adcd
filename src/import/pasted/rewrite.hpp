#pragma once

#include <string>

namespace convoke::pasted {

/// Undoes what web pages and word processors do to code: odd spaces, curly quotes, an ellipsis.
/// Comments and literals stay as they are.
std::string plain_characters(std::string_view text);

/// Text from documentation or a decompiler, made into declarations.
struct Rewritten {
    std::string text{};
    /// Declarations that must come before it.
    std::string prelude{};

    /// It has `[in]` or `[out]`, as Microsoft's pages do.
    bool has_directions = false;
};

/// Removes headings, `[in]` marks and man pages' array bounds.
Rewritten remove_notation(const std::string& text);

/// The annotation on a class that stands in for one which the source does not show.
inline constexpr std::string_view stand_in_mark = "convoke.stand_in";

/// In a stand-in, a constructor or destructor with a custom convention is a static method, whose name
/// has this after it, and in place of the `~`.
inline constexpr char structor_mark = '$';

/// Moves each `Class::method(…)` whose class the text does not define into a stand-in class.
void add_missing_classes(Rewritten& rewritten);

}  // namespace convoke::pasted
