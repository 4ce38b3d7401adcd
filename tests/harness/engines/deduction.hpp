#pragma once

#include "harness/engines/platform.hpp"

namespace convoke::harness {

/// A row in which `row`'s compiler builds the library's C++ headers, and plans that they deduce call its functions.
Row deduction_row(Row row, const Platform& platform);

}  // namespace convoke::harness
