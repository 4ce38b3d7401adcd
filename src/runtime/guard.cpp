// A guarded call is an interpreted one, through a wary gate, with the registers compared around it.

#include <new>

#include "runtime/callback.hpp"
#include "runtime/objects.hpp"
#include "runtime/violation.hpp"
#include "runtime/watch.hpp"

namespace convoke {
namespace {

struct Guard {
    Annex annex;
    void (*function)();
    convoke_reporter* reporter;
    void* user;
};

void call_and_report(void* result, void* const* args, void* user) {
    // The function may free its guard.
    const Guard& guard = *static_cast<const Guard*>(user);
    convoke_reporter* const reporter = guard.reporter;
    void* const reporters_user = guard.user;
    convoke_violation violation;
    if (convoke_guarded_call(guard.annex.plan, guard.function, result, args, &violation) != CONVOKE_OK)
        reporter(&violation, reporters_user);
}

}  // namespace
}  // namespace convoke

using namespace convoke;

convoke_status convoke_guarded_call(const convoke_plan* plan, void (*function)(), void* result, void* const* args,
                                    convoke_violation* violation) {
    if (plan == nullptr) return CONVOKE_NULL_ARGUMENT;
    // The callee may free its plan.
    const Promise promise{plan->recipe.convention, plan->recipe.stack_bytes, plan->recipe.callee_pops};
    Watch watch;
    plan->objects.empty() ? interpret_call(plan->recipe, function, result, args, nullptr, &watch)
                          : call_with_objects(*plan, function, result, args, &watch);
    if (watch.drift == 0 && watch.changed == RegisterSet{} && watch.x87_drift == 0 && !watch.leaves_direction)
        return CONVOKE_OK;
    if (violation != nullptr) {
        *violation = {watch.drift,          watch.changed.integer,
                      watch.changed.vector, watch.leaves_direction ? 1 : 0,
                      watch.x87_drift,      ""};
        write_message(promise, *violation);
    }
    return CONVOKE_VIOLATION;
}

convoke_status convoke_guard_new(const convoke_plan* plan, void (*function)(), convoke_reporter* reporter, void* user,
                                 convoke_callback** out) {
    if (out == nullptr) return CONVOKE_NULL_ARGUMENT;
    *out = nullptr;
    if (plan == nullptr || reporter == nullptr || (function == nullptr && !plan->recipe.dispatch.slot))
        return CONVOKE_NULL_ARGUMENT;
    void* memory = os::allocate(sizeof(Guard));
    if (memory == nullptr) return CONVOKE_OUT_OF_MEMORY;
    auto* guard = new (memory) Guard{{{}, call_and_report, memory, plan, nullptr, nullptr}, function, reporter, user};
    return new_callback(os::Lock(), guard->annex, out);
}
