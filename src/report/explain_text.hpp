#pragma once

#include <span>
#include <vector>

#include "declaration/call.hpp"
#include "report/text.hpp"

namespace convoke {

/// One function, on each of the targets that have it.
using CallGroup = std::vector<Call>;

/// All of `explain`'s text.
void write_functions_text(TextWriter& out, std::span<const CallGroup> functions);

/// One call in full: its values, a drawing of the stack, and the convention's facts.
void write_call_text(TextWriter& out, const Call& call);

/// Only the table of values, with their places and reasons.
void write_values_text(TextWriter& out, const Call& call);

/// Only the drawing of the stack.
void write_stack_text(TextWriter& out, const Call& call);

/// One function on several targets, with the differences marked.
void write_targets_text(TextWriter& out, const CallGroup& calls);

/// The terminal's stand-in for a value's colour.
Style value_style(std::size_t colour);

}  // namespace convoke
