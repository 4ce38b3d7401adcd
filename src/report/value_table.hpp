#pragma once

#include "declaration/call.hpp"
#include "report/text.hpp"

namespace convoke {

/// A call's values, with their places and reasons.
void write_value_table(TextWriter& out, const Call& call);

/// Under the column that starts at `column`, or as far left of it as keeps the `longest` reason on one line.
void write_reason(TextWriter& out, const std::string& reason, std::size_t column, std::size_t longest = 0);

/// The terminal's stand-in for a value's colour.
Style value_style(std::size_t colour);

}  // namespace convoke
