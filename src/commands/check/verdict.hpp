#pragma once

#include "commands/check/check.hpp"

namespace convoke::check {

/// What some evidence says about one declaration.
struct Verdict {
    std::vector<Problem> problems{};
    /// Why the evidence leaves the declaration open. Beside a problem it does not matter.
    std::string undecided{};
    std::vector<std::string> notes{};
};

/// One sentence from the first few of the clauses.
std::string sentence_of(std::span<const std::string> clauses);

}  // namespace convoke::check
