#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compare/compare.hpp"
#include "report/picture/diagram.hpp"

namespace convoke {

struct Step {
    Side actor;
    Moment moment;
    std::string title;
    std::vector<std::string> sentences{};
    /// Instructions, separated by `; `.
    std::string code{};
    /// The `stack` offsets that the two pointers hold afterwards. None is the caller's frame.
    std::int64_t stack_pointer = 0;
    std::optional<std::int64_t> frame_pointer{};
    /// What goes wrong at this step.
    std::vector<std::string> faults{};
};

/// A call from the first argument to the clean-up. Step 0 is the overview.
struct Timeline {
    std::vector<Step> steps;
    /// For each of the caller's values, the step that places it; 0 for none.
    std::vector<std::size_t> placed;
    std::size_t constant = 0;
    /// The step that makes room for the stack arguments; 0 for none.
    std::size_t reserved = 0;

    /// The last step of a moment, or the first after it if it has none.
    [[nodiscard]] std::size_t at(Moment moment) const;
};

/// Each side takes its steps by its own Plan. To explain a call, pass one diagram twice.
Timeline timeline_of(const Diagram& caller, const Diagram& callee);

}  // namespace convoke
