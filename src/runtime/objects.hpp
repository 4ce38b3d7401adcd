#pragma once

#include "runtime/interpreter.hpp"
#include "runtime/plan.hpp"

namespace convoke {

/// Constructs the plan's C++ arguments, calls, and destroys those that are still the caller's.
void call_with_objects(const convoke_plan& plan, void (*function)(), void* result, void* const* args, Watch* watch);

/// Whether a callback has arguments to destroy.
inline bool callee_destroys_any(const convoke_plan& plan) {
    return std::ranges::any_of(plan.objects, &Object::callee_destroys);
}

/// Runs a handler, and then destroys the arguments that are the callee's.
void handle_with_objects(const convoke_plan& plan, convoke_handler* handler, void* result, void* const* args,
                         void* user);

}  // namespace convoke
