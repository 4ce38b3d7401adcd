#pragma once

#include "symbols/name.hpp"

namespace convoke {

/// What usually mends a missing name of this kind, in a sentence. Empty when the name suggests nothing.
std::string usual_fix(const SymbolName& parts);

}  // namespace convoke
