#pragma once

#include <string_view>

#include "declaration/declaration.hpp"

namespace convoke {

/// A type that needs no header, as Clang lays it out for the target: `unsigned long`, `wchar_t`,
/// `void *`, and also `size_t` and the other names that formats use. Null when there is no such type.
/// It lives as long as the program.
const Type* builtin_type(std::string_view name, const Target& target);

}  // namespace convoke
