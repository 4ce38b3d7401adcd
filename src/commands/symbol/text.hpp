#pragma once

#include <span>

#include "import/symbol.hpp"

namespace convoke {

/// Leaves out the reports that have an error.
std::string symbol_text(std::span<const SymbolReport> reports, bool use_colour);

}  // namespace convoke
