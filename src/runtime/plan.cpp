// A plan's life: interpreted at first, compiled once it is hot, freed with its last owner.

#include "runtime/plan.hpp"

#include "runtime/interpreter.hpp"
#include "runtime/objects.hpp"

namespace convoke {
namespace {

convoke_status compile_call(const os::Lock& held, const convoke_plan& plan) {
    if (const convoke_status status = compile<isa::write_call>(held, plan.recipe, plan.bare_entry)) return status;
    if (plan.objects.empty()) plan.entry.store(plan.bare_entry, std::memory_order_release);
    return CONVOKE_OK;
}

convoke_status compile_callback(const os::Lock& held, const convoke_plan& plan) {
    return suits_callbacks(plan) ? compile<isa::write_callback>(held, plan.recipe, plan.port.entry) : CONVOKE_OK;
}

void call_interpreted(const convoke_plan* plan, void (*function)(), void* result, void* const* args) {
    plan->calls.count([&](const os::Lock& held) { compile_call(held, *plan); });
    interpret_call(plan->recipe, function, result, args);
}

void call_constructing(const convoke_plan* plan, void (*function)(), void* result, void* const* args) {
    call_with_objects(*plan, function, result, args, nullptr);
}

void receive_interpreted(isa::Registers& registers, std::byte* stack, isa::Port& port, void* record) {
    const convoke_plan& plan = *plan_of(port);
    plan.callbacks.count([&](const os::Lock& held) { compile_callback(held, plan); });
    interpret_callback(plan.recipe, registers, stack, read_record(plan.recipe, record));
}

}  // namespace

void start(convoke_plan& plan) {
    plan.entry.store(plan.objects.empty() ? call_interpreted : call_constructing, std::memory_order_relaxed);
    plan.bare_entry.store(call_interpreted, std::memory_order_relaxed);
    plan.port.is_quick = plan.recipe.client.enters_quickly;
    plan.port.entry.store(isa::callback_gate(plan.port.is_quick), std::memory_order_relaxed);
    plan.port.receive = receive_interpreted;
    plan.port.vector_width = callback_vector_width(plan.recipe);
    plan.port.mmx_use = plan.recipe.mmx_use;
    plan.owners.store(1, std::memory_order_relaxed);
}

}  // namespace convoke

convoke_status convoke_plan_compile(const convoke_plan* plan) {
    if (plan == nullptr) return CONVOKE_NULL_ARGUMENT;
    const convoke::os::Lock lock;
    plan->calls.settle();
    // Most plans never need these two, which take the most room.
    plan->guards.hasten();
    plan->batches.hasten();
    plan->callbacks.settle();
    const convoke_status call_status = convoke::compile_call(lock, *plan);
    const convoke_status callback_status = convoke::compile_callback(lock, *plan);
    return call_status != CONVOKE_OK ? call_status : callback_status;
}

int convoke_plan_is_compiled(const convoke_plan* plan) {
    return plan != nullptr && plan->bare_entry != convoke::call_interpreted;
}

void convoke_plan_free(convoke_plan* plan) {
    if (plan == nullptr) return;
    const bool is_only_owner = plan->owners.load(std::memory_order_acquire) == 1;
    if (is_only_owner || convoke::add_owners(convoke::os::Lock(), *plan, -1) == 0) convoke::os::release(plan);
}
