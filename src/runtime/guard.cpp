// A guarded call starts interpreted, through a wary gate. Once hot, its stub has a checker make the call.

#include <new>

#include "lower/custom.hpp"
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

Promise promise_of(const Recipe& recipe) { return {recipe.convention, recipe.stack_bytes, recipe.callee_pops}; }

convoke_status judge(const Watch& watch, const Promise& promise, convoke_violation* violation) {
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

#if CONVOKE_HAS_WARY_CALL
isa::Code write_guarded_stub(const isa::Setting& setting, const Recipe& recipe) {
    const bool suits = recipe.preserved == setting.plain.preserved &&
                       (recipe.integers_in & recipe.preserved.integer) == 0 && !is_custom(recipe.convention) &&
                       recipe.mmx_use == 0 && recipe.result.x87_count <= 1 && !recipe.dispatch.slot;
    constexpr isa::GuardLayout layout{CONVOKE_WARY_DEPARTURE * CONVOKE_WORD,
                                      CONVOKE_WARY_WORDS * CONVOKE_WORD + CONVOKE_WARY_MARGIN, CONVOKE_FUNCTION_AT};
    return suits && recipe.caller.align <= 16 ? isa::write_guarded_call(setting, recipe, layout) : isa::Code{};
}

convoke_status call_compiled(GuardEntry* entry, const Recipe& recipe, void (*function)(), void* result,
                             void* const* args, convoke_violation* violation) {
    // The callee may free its plan.
    const Promise promise = promise_of(recipe);
    const RegisterSet preserved = recipe.preserved;
    const std::uint8_t x87_count = recipe.result.x87_count;
    isa::Departure call;
    call.function = reinterpret_cast<void (*)()>(const_cast<std::byte*>(isa::convoke_wary_call));
    call.registers.mmx_use = 0;
    call.registers.x87_count = x87_count;
    call.registers.is_wary = false;
    call.registers.pops = static_cast<std::int32_t>(promise.pops);
    entry(call, function, result, args);
    if (!call.registers.is_wary) return CONVOKE_OK;

    Watch watch;
    watch.expect(preserved, promise.pops, x87_count);
    watch.note_frame(call.frame_size);
    watch.inspect(call.registers);
    return judge(watch, promise, violation);
}
#endif

}  // namespace

}  // namespace convoke

using namespace convoke;

convoke_status convoke_guarded_call(const convoke_plan* plan, void (*function)(), void* result, void* const* args,
                                    convoke_violation* violation) {
    if (plan == nullptr) return CONVOKE_NULL_ARGUMENT;
#if CONVOKE_HAS_WARY_CALL
    plan->guards.count([&](const os::Lock& held) {
        if (plan->objects.empty()) compile<write_guarded_stub>(held, plan->recipe, plan->guard_entry);
    });
    if (GuardEntry* entry = plan->guard_entry.load(std::memory_order_acquire))
        return call_compiled(entry, plan->recipe, function, result, args, violation);
#endif
    const Promise promise = promise_of(plan->recipe);
    Watch watch;
    plan->objects.empty() ? interpret_call(plan->recipe, function, result, args, nullptr, &watch)
                          : call_with_objects(*plan, function, result, args, &watch);
    return judge(watch, promise, violation);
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
    return new_callback(guard->annex, out);
}
