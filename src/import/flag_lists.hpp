#pragma once

#include <string>
#include <string_view>

namespace convoke {

/// Whether one of the shell patterns, which have spaces between them, matches the flag.
bool matches_flag(const std::string& flag, std::string_view patterns);

/// Clang gives it the compiler's meaning, if it fits the target.
bool is_passed_flag(const std::string& flag);

/// It changes no type, layout, symbol or convention.
bool is_harmless_flag(const std::string& flag);

}  // namespace convoke
