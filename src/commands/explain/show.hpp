#pragma once

#include "report/answer.hpp"
#include "report/facts.hpp"
#include "report/text.hpp"

namespace convoke {

/// One function, on each of the targets that have it.
using CallGroup = std::vector<Call>;

std::string explain_text(std::span<const CallGroup> functions, bool use_colour);
std::string explain_picture(std::span<const CallGroup> functions, const OutputForm& form);

/// The drawing of the stack.
void write_stack_text(TextWriter& out, const Call& call);

/// One function on several targets, with the differences marked.
void write_targets_text(TextWriter& out, const CallGroup& calls);

/// The calls that have a Plan.
std::vector<const Call*> lowered_calls(const CallGroup& calls);

/// The convention, each value, the stack and the facts of lowered calls.
std::vector<Aspect> aspects_of(std::span<const Call* const> calls);

}  // namespace convoke
