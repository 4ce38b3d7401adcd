#pragma once

#include <functional>

#include "commands/call/memory.hpp"

namespace convoke::calling {

/// Runs a library's code. If that crashes, throws or exits, this says so of `name` and ends the process.
/// `memory` may be null.
void watch(const std::string& name, const CallMemory* memory, const std::function<void()>& action);

}  // namespace convoke::calling
