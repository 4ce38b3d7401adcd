#pragma once

#include "runtime/plan.hpp"
#include "runtime/trampolines.hpp"

namespace convoke {

/// The start of a callback's record, when that needs more than a slot. It comes from `os::allocate`.
struct Annex {
    /// Its Port is the plan's, unless the Annex has one of its own.
    Slot record;
    convoke_handler* handler;
    void* user;
    const convoke_plan* plan;
    /// Another plan that it owns a share of, or null.
    const convoke_plan* other;
    /// For a Port of its own.
    convoke_status (*compile)(const os::Lock& held, Annex& annex);
    /// Starts that Port with code that is there already, if there is any.
    void (*recall)(const os::Lock& held, Annex& annex) = nullptr;
};

/// Makes a callback that runs `annex.handler`, and owns the Annex, also on failure. It fills in `record`.
convoke_status new_callback(Annex& annex, convoke_callback** out, isa::Port* own_port = nullptr);

}  // namespace convoke
