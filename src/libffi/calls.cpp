#include <alloca.h>

#include <cstdlib>

#include "libffi/unlisted.hpp"
#include "runtime/interpreter.hpp"

struct ffi_call_plan {
    ffi_cif cif;
};

namespace convoke::libffi {
namespace {

[[gnu::always_inline]] inline void call(ffi_cif* cif, void (*function)(), void* result, void** args) {
    // For a stronger order GCC stores each stack argument again, and x86 keeps loads in order anyway.
    constexpr auto order = runs_on(Architecture::x86_32) ? std::memory_order_relaxed : std::memory_order_acquire;
    row_of(*cif).entries[result == nullptr].load(order)(cif, function, result, args);
}

/// Runs `use` with room for a result, aligned for any type whose size that is.
template <typename Use>
void with_room_for(const ffi_type& type, Use use) {
    const std::size_t align = std::max<std::size_t>(std::bit_ceil(type.alignment), 16);
    auto* room = static_cast<std::byte*>(alloca(std::max(type.size, sizeof(ffi_arg)) + align));
    use(room + (-reinterpret_cast<std::uintptr_t>(room) & (align - 1)));
}

struct Chain : CallHook {
    void* closure;
    std::optional<std::uint8_t> reg;
};

void pass_chain(CallHook& hook, isa::Registers& registers, std::byte* /*frame*/) {
    const auto& chain = static_cast<Chain&>(hook);
    if (chain.reg) registers.integer[*chain.reg] = reinterpret_cast<isa::Word>(chain.closure);
}

}  // namespace

void call_until_compiled(ffi_cif* cif, void (*function)(), void* result, void** args) {
    Row& row = row_of(*cif);
    if (convoke_plan_is_compiled(row.plan) != 0) {
        // Generated code ignores its first parameter, so a cif may stand there. `entry` may still be the interpreter.
        auto* const code = reinterpret_cast<Entry*>(reinterpret_cast<void (*)()>(row.plan->bare_entry.load()));
        for (std::atomic<Entry*>& entry : row.entries) {
            if (entry == call_until_compiled) entry = code;
        }
    }
    convoke_call(row.plan, function, result, args);
}

void call_unlisted(ffi_cif* cif, void (*function)(), void* result, void** args) {
    with_recipe(*cif, [&](const Recipe& recipe) { interpret_call(recipe, function, result, args); });
}

void call_discarding_result(ffi_cif* cif, void (*function)(), void* /*result*/, void** args) {
    with_room_for(*cif->rtype, [&](void* room) { call(cif, function, room, args); });
}

}  // namespace convoke::libffi

using namespace convoke::libffi;

[[gnu::aligned(64)]] void ffi_call(ffi_cif* cif, void (*function)(), void* result, void** args) {
    call(cif, function, result, args);
}

void ffi_call_go(ffi_cif* cif, void (*function)(), void* result, void** args, void* closure) {
    if (result == nullptr)
        return with_room_for(*cif->rtype, [&](void* room) { ffi_call_go(cif, function, room, args, closure); });
    Chain chain{{pass_chain}, closure, describe(cif->abi).chain};
    with_recipe(*cif, [&](const convoke::Recipe& recipe) { interpret_call(recipe, function, result, args, &chain); });
}

ffi_call_plan* ffi_call_plan_alloc(ffi_cif* cif) {
    auto* plan = static_cast<ffi_call_plan*>(std::malloc(sizeof(ffi_call_plan)));
    if (plan != nullptr) plan->cif = *cif;
    return plan;
}

[[gnu::aligned(64)]] void ffi_call_plan_invoke(ffi_call_plan* plan, void (*function)(), void* result, void** args) {
    call(&plan->cif, function, result, args);
}

void ffi_call_plan_free(ffi_call_plan* plan) { std::free(plan); }

// It is newer than the other three, so programs may ask for it under either version.
extern "C" FFI_API size_t size_of_call_plan(ffi_call_plan* plan) { return plan != nullptr ? sizeof *plan : 0; }
asm(".symver size_of_call_plan, ffi_call_plan_size@LIBFFI_CALL_PLAN_8.4");
asm(".symver size_of_call_plan, ffi_call_plan_size@@LIBFFI_CALL_PLAN_8.5");
