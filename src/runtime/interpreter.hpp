#pragma once

#include <convoke/convoke.h>

#include "isa/gates.hpp"
#include "moves/recipe.hpp"

namespace convoke {

// Calls and callbacks stop reading the recipe before they pass control on, so the callee may free its own plan.

/// Takes part in one interpreted call.
struct CallHook {
    /// Runs last before the callee does, and may change any register or the arguments' area.
    void (*before)(CallHook& hook, isa::Registers& registers, std::byte* frame);
};

class Watch;

void interpret_call(const Recipe& recipe, void (*function)(), void* result, void* const* args, CallHook* hook = nullptr,
                    Watch* watch = nullptr);

/// A callback's handler and the pointers that it takes besides `result` and `args`.
struct Handler {
    void (*function)();
    void* user;
    /// Passed first, when the recipe's client has such a pointer.
    void* leading;
};

void interpret_callback(const Recipe& recipe, isa::Registers& registers, std::byte* stack, Handler handler);

/// The Handler that a record of the recipe's client holds.
Handler read_record(const Recipe& recipe, const void* record);

/// What a Port must ask of its gate: the vectors that carry values, and those that a handler might not keep.
std::uint8_t callback_vector_width(const Recipe& recipe);

}  // namespace convoke
