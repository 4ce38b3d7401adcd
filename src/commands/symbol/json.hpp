#pragma once

#include <span>

#include "import/symbol.hpp"

namespace convoke {

std::string symbol_json(std::span<const SymbolReport> reports);

}  // namespace convoke
