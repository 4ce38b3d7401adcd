#include "runtime/callback.hpp"

#include <new>

#include "runtime/objects.hpp"

namespace convoke {
namespace {

Annex* annex_of(const Slot& slot) { return slot.record != &slot ? static_cast<Annex*>(slot.record) : nullptr; }

void handle_and_destroy(void* result, void* const* args, void* user) {
    const auto& annex = *static_cast<const Annex*>(user);
    handle_with_objects(*annex.plan, annex.handler, result, args, annex.user);
}

/// Returns the plan if that was its last share, to be freed once the lock is.
convoke_plan* drop_share(const os::Lock& held, const convoke_plan* plan) {
    return plan != nullptr && add_owners(held, *plan, -1) == 0 ? const_cast<convoke_plan*>(plan) : nullptr;
}

convoke_status attach(const os::Lock& held, Annex& annex, convoke_callback** out) {
    if (const convoke_status status = take_slot(held, out)) return status;
    add_owners(held, *annex.plan, 1);
    if (annex.other != nullptr) add_owners(held, *annex.other, 1);
    if (annex.recall != nullptr) annex.recall(held, annex);
    (*out)->record = &annex;
    (*out)->port = annex.record.port;
    return CONVOKE_OK;
}

}  // namespace

convoke_status new_callback(Annex& annex, convoke_callback** out, isa::Port* own_port) {
    const bool destroys = callee_destroys_any(*annex.plan);
    annex.record.handler = destroys ? handle_and_destroy : annex.handler;
    annex.record.user = destroys ? &annex : annex.user;
    annex.record.port = own_port != nullptr ? own_port : &annex.plan->port;
    const convoke_status status = suits_callbacks(*annex.plan) ? attach(os::Lock(), annex, out) : CONVOKE_BAD_PLACE;
    if (status != CONVOKE_OK) os::release(&annex);
    return status;
}

}  // namespace convoke

using namespace convoke;

convoke_status convoke_callback_new(const convoke_plan* plan, convoke_handler* handler, void* user,
                                    convoke_callback** out) {
    if (out == nullptr) return CONVOKE_NULL_ARGUMENT;
    *out = nullptr;
    if (plan == nullptr || handler == nullptr) return CONVOKE_NULL_ARGUMENT;
    if (!plan->objects.empty()) {
        void* memory = os::allocate(sizeof(Annex));
        if (memory == nullptr) return CONVOKE_OUT_OF_MEMORY;
        return new_callback(*new (memory) Annex{{}, handler, user, plan, nullptr, nullptr}, out);
    }
    if (!suits_callbacks(*plan)) return CONVOKE_BAD_PLACE;
    const os::Lock lock;
    if (const convoke_status status = take_slot(lock, out)) return status;
    add_owners(lock, *plan, 1);
    Slot& slot = **out;
    slot.record = &slot;
    slot.handler = handler;
    slot.user = user;
    slot.port = &plan->port;
    return CONVOKE_OK;
}

void (*convoke_callback_address(const convoke_callback* callback))() {
    if (callback == nullptr) return nullptr;
    const auto* trampoline = static_cast<const std::byte*>(trampoline_of(callback));
    return reinterpret_cast<void (*)()>(
        const_cast<std::byte*>(trampoline + CONVOKE_QUICK_ENTRY * int{callback->port->is_quick}));
}

convoke_status convoke_callback_compile(const convoke_callback* callback) {
    if (callback == nullptr) return CONVOKE_NULL_ARGUMENT;
    Annex* annex = annex_of(*callback);
    if (annex == nullptr) return convoke_plan_compile(plan_of(*callback->port));
    if (annex->compile != nullptr) return annex->compile(os::Lock(), *annex);
    // Its calls may have to stay interpreted, as when they build objects in place.
    if (annex->other != nullptr) convoke_plan_compile(annex->other);
    const convoke_status status = convoke_plan_compile(annex->plan);
    return convoke_callback_is_compiled(callback) != 0 ? CONVOKE_OK : status;
}

int convoke_callback_is_compiled(const convoke_callback* callback) {
    return callback != nullptr && callback->port->entry != isa::callback_gate(callback->port->is_quick);
}

void convoke_callback_free(convoke_callback* callback) {
    if (callback == nullptr) return;
    Annex* annex = annex_of(*callback);
    std::array<void*, 3> unused{annex};
    {
        const os::Lock lock;
        unused[1] = drop_share(lock, annex != nullptr ? annex->plan : plan_of(*callback->port));
        if (annex != nullptr) unused[2] = drop_share(lock, annex->other);
        return_slot(lock, callback);
    }
    for (void* memory : unused) {
        if (memory != nullptr) os::release(memory);
    }
}
