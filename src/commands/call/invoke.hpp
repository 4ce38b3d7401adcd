#pragma once

#include <functional>

#include "commands/call/memory.hpp"
#include "headers/binding.hpp"

namespace convoke::cli {

struct CallOutcome {
    /// What the function left in `errno`, which was 0 before.
    int error_number = 0;
    /// It ran as generated machine code.
    bool is_compiled = false;
    /// It printed a line and did not end it.
    bool left_line_open = false;
    /// What the guard found.
    std::optional<std::string> violation{};
};

/// Makes the call, runs `read_result`, and destroys the result. If the function crashes, throws or exits, this says
/// so and ends the process.
CallOutcome invoke(const headers::Binding& binding, void* result, void* const* arguments, const CallMemory& memory,
                   bool is_guarded, const std::function<void()>& read_result);

}  // namespace convoke::cli
