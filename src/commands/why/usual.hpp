#pragma once

#include "symbols/link_name.hpp"

namespace convoke {

/// What usually mends a missing name of this kind, in a sentence. Empty when the name suggests nothing.
std::string usual_fix(const NameParts& parts);

}  // namespace convoke
