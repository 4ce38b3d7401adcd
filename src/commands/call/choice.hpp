#pragma once

#include "commands/call/arguments.hpp"

namespace convoke::cli {

/// The one function that the words are arguments for. Among overloads, that is the one whose parameters suit them
/// best. Throws InputError when there is no such one.
Declaration choose(std::vector<Declaration> functions, std::span<const std::string> words, const NameResolver& names);

}  // namespace convoke::cli
