#pragma once

#include <convoke/convoke.h>

#include "lower/va_list.hpp"
#include "runtime/code_cache.hpp"

namespace convoke {

/// A C++ argument that is constructed for each call, or destroyed after it.
struct Object {
    const Move* move;
    convoke_lifetime lifetime;
    bool callee_destroys;
};

using BatchEntry = void(std::size_t turns, void (*function)(), const convoke_column* columns);

using GuardEntry = void(isa::Departure& departure, void (*function)(), void* result, void* const* args);

/// The adapter that was last compiled to call a plan. Others like it start with its code.
struct AdapterMemo {
    std::uint64_t from = 0;
    std::uint64_t bound = 0;
    const void* code = nullptr;
};

}  // namespace convoke

/// One allocation, with the objects and the arguments' moves after it.
struct convoke_plan {
    /// The interpreter, then machine code; or what constructs the objects. The inline convoke_call reads it.
    mutable std::atomic<convoke_entry*> entry;
    mutable convoke::isa::Port port;
    /// The same once the objects are there.
    mutable std::atomic<convoke_entry*> bare_entry;
    /// Null until they are compiled.
    mutable std::atomic<convoke::GuardEntry*> guard_entry;
    mutable std::atomic<convoke::BatchEntry*> batch_entry;
    mutable convoke::Warmth calls, guards, batches, callbacks, adapters;
    /// Its maker, and each of its callbacks and adapters.
    mutable std::atomic<std::ptrdiff_t> owners;
    /// These two are under the lock. The number is 0 until an adapter needs one, and is never used again.
    mutable std::uint64_t number = 0;
    mutable convoke::AdapterMemo memo;
    /// A constructor or destructor that is void to its users hands `this` back. That is then the first object.
    bool returns_this = false;
    std::span<const convoke::Object> objects;
    convoke::Recipe recipe;
    /// Only for a variadic function.
    std::optional<convoke::VaStart> varargs;
};

namespace convoke {

inline const convoke_plan* plan_of(const isa::Port& port) {
    return reinterpret_cast<const convoke_plan*>(reinterpret_cast<const std::byte*>(&port) -
                                                 offsetof(convoke_plan, port));
}

inline std::size_t size_of_plan(std::size_t move_count, std::size_t object_count = 0) {
    return sizeof(convoke_plan) + object_count * sizeof(Object) + move_count * sizeof(Move);
}

/// Returns the new count. Callbacks hold the lock anyway, and so save an atomic addition.
inline std::ptrdiff_t add_owners(const os::Lock& /*held*/, const convoke_plan& plan, std::ptrdiff_t change) {
    const std::ptrdiff_t owners = plan.owners.load(std::memory_order_relaxed) + change;
    plan.owners.store(owners, std::memory_order_release);
    return owners;
}

/// Sets a new plan going, interpreted.
void start(convoke_plan& plan);

/// Whether callers neither pass anything in these integer registers nor count on getting them back.
inline bool leaves_free(const Recipe& recipe, std::uint32_t registers) {
    return (registers & (recipe.integers_in | ~recipe.scratch.integer)) == 0;
}

inline bool suits_callbacks(const convoke_plan& plan) { return leaves_free(plan.recipe, CONVOKE_TRAMPOLINE_REGISTERS); }

}  // namespace convoke
