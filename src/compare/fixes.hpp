#pragma once

#include "compare/diff.hpp"

namespace convoke {

/// The ways out of a mismatch. A change of convention, compiler or target is only offered as the
/// cure once the changed caller has been lowered and found compatible.
std::vector<std::string> find_fixes(const Diff& diff);

}  // namespace convoke
