#pragma once

#include "cli/call/arguments.hpp"

namespace convoke::cli {

/// The one function that the words are arguments for. Among overloads, that is the one whose parameters suit them
/// best. Throws InputError when there is no such one.
Function choose(std::vector<Function> functions, std::span<const std::string> words, const NameResolver& names);

}  // namespace convoke::cli
