#pragma once

#include "harness/batch.hpp"

namespace convoke::harness {

struct Finding {
    Case source;
    BuildOptions options;
    Verdict verdict;
};

struct Proof {
    /// Cases on which the Plan suits both the compiler's caller and its callee.
    std::size_t agreed = 0;
    std::vector<Finding> failures{};
    /// Cases on which the compiler's two sides differ, and the Plan suits one.
    std::vector<Finding> contradictions{};
    std::map<std::string, std::size_t> excused{};
    /// Over the cases that agree.
    Tally tried{};
};

/// Judges these cases, as one batch.
void judge(const Row& row, BuildOptions options, std::span<const Case> cases, Proof& proof);

/// Judges seeded cases until `count` of them agree, or until `max_failures` have failed.
Proof prove(const Row& row, std::uint64_t seed, std::size_t count, std::size_t max_failures = 1);

/// The simplest case that is found to go wrong in the same way.
Finding shrink(const Row& row, Finding finding);

/// The source of the case, and what went wrong.
std::string describe(const Row& row, const Finding& finding);

}  // namespace convoke::harness
