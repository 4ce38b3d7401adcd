#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "import/source.hpp"

namespace convoke {

/// What a command line's meaning depends on.
struct FlagContext {
    /// A compiler ran with it, so it also names files to compile.
    bool is_command = false;
    /// `cl` or `clang-cl` read it. Otherwise only spellings that GCC lacks are taken for theirs.
    bool is_cl = false;
    bool has_windows_quoting = false;
    /// Where one of its paths leads on this machine.
    std::function<std::string(const std::string&)> locate = std::identity{};
};

/// Splits a command line into words, as a shell does or as Windows does.
std::vector<std::string> split_flags(const std::string& line, bool has_windows_quoting = false);

/// Gives the source a compiler's flags, in GCC's, Clang's or `cl`'s spelling. Each is honoured, or is known to be
/// harmless, or is refused by name with an InputError.
void add_flags(const std::vector<std::string>& words, Source& source, const FlagContext& context = {});

/// Whether one of the shell patterns, which have spaces between them, matches the flag.
bool matches_flag(const std::string& flag, std::string_view patterns);

/// Clang gives it the compiler's meaning, if it fits the target.
bool is_passed_flag(const std::string& flag);

/// It changes no type, layout, symbol or convention.
bool is_harmless_flag(const std::string& flag);

}  // namespace convoke
