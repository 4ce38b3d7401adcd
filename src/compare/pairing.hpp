#pragma once

#include "compare/compare.hpp"
#include "declaration/call.hpp"

namespace convoke {

/// Compares two lowered calls, with what the names of their parameters tell about intent.
Comparison compare_calls(const Call& caller, const Call& callee);

}  // namespace convoke
