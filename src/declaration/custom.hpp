#pragma once

#include "declaration/call.hpp"
#include "lower/lower.hpp"

namespace convoke {

/// Adds to a call's error which value has the custom place that was refused.
void add_custom_advice(Call& call, const Refusal& refusal);

/// Notes the argument registers that a custom convention has in neither of its sets.
void note_unstated_registers(Call& call);

}  // namespace convoke
