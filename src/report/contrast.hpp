#pragma once

#include <span>
#include <string>
#include <vector>

#include "declaration/call.hpp"

namespace convoke {

/// One aspect of a function, on each of several targets.
struct Contrast {
    std::string label;
    /// One for each target; empty where the aspect does not apply.
    std::vector<std::string> texts;
    std::vector<std::string> reasons;

    [[nodiscard]] bool differs() const;
};

/// The calls that have a Plan.
std::vector<const Call*> lowered_calls(std::span<const Call> calls);

/// The convention, each value, the stack and the facts of lowered calls.
std::vector<Contrast> contrast(std::span<const Call* const> calls);

}  // namespace convoke
