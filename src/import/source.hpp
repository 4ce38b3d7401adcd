#pragma once

#include <optional>
#include <string>
#include <vector>

#include "declaration/declaration.hpp"

namespace convoke {

enum class Language : std::uint8_t { detect, c, cxx };

/// C or C++ text, and how to read it.
struct Source {
    /// UTF-8.
    std::string text{};
    /// The file that it came from; empty for an argument or standard input.
    std::string path{};
    Language language = Language::detect;
    /// In Clang's spelling, as `add_flags` leaves them.
    std::vector<std::string> compiler_flags{};
    Convention default_convention = Convention::unspecified;
    /// Of the headers that are not UTF-8.
    std::string encoding{};
    /// The target of the compiler that its project names, if the name tells.
    std::string toolchain{};
    bool is_built_by_clang = false;
};

/// By the extension alone.
Language language_of_file(const std::string& path);

struct Contents;

/// Which functions to take. With neither names nor `all`, those that the source itself declares.
struct Selection {
    std::vector<std::string> names{};
    bool all = false;
    /// `TYPE, TYPE`: the arguments after the `...` of each variadic function.
    std::string varargs{};
    /// Where to list all else that the source declares. It then need not have a function.
    Contents* contents = nullptr;
};

/// The selected functions in order of declaration. Throws InputError when the source does not
/// compile or nothing is selected; a fault in one function is that function's `error`.
std::vector<Declaration> import_source(const Source& source, const Selection& selection, const Target& target);

/// The same without a handler for Clang's crashes, for a program that is not ours.
std::vector<Declaration> import_unguarded(const Source& source, const Selection& selection, const Target& target);

}  // namespace convoke
