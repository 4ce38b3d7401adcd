// An adapter starts as a callback that makes a call. Once hot, it is one stub that does both.

#include <cstring>
#include <new>

#include "runtime/callback.hpp"
#include "runtime/interpreter.hpp"

namespace convoke {
namespace {

/// One allocation, with `bound` and then the bound values after it.
struct Adapter {
    Annex annex;
    void (*function)();
    isa::Port port;
    /// For each argument of the callee, where its value lies from the Adapter's start, or 0.
    std::span<const std::uint32_t> bound;
    /// The same as bits, for the memo; 0 when there are too many.
    std::uint64_t bound_bits;
    std::atomic<bool> has_tried_compiling;

    [[nodiscard]] const convoke_plan& from() const { return *annex.plan; }
    [[nodiscard]] const convoke_plan& to() const { return *annex.other; }
};

template <bool is_fused>
void forward(void* result, void* const* given, void* user) {
    auto& adapter = *static_cast<Adapter*>(user);
    auto* args = static_cast<void**>(__builtin_alloca((adapter.bound.size() + 1) * sizeof(void*)));
    std::ranges::transform(adapter.bound, args, [&](std::uint32_t at) -> void* {
        return at != 0 ? reinterpret_cast<std::byte*>(&adapter) + at : *given++;
    });
    // Using the callee's plan would only warm up code that a fused stub does not need.
    is_fused ? interpret_call(adapter.to().recipe, adapter.function, result, args)
             : convoke_call(&adapter.to(), adapter.function, result, args);
}

isa::Code write_adapter_stub(const isa::Setting& setting, const Adapter& adapter) {
    return isa::write_adapter(setting, adapter.from().recipe, adapter.to().recipe,
                              {offsetof(Adapter, function), adapter.bound});
}

convoke_status compile_adapter(const os::Lock& held, Annex& annex) {
    auto& adapter = reinterpret_cast<Adapter&>(annex);
    adapter.has_tried_compiling.store(true, std::memory_order_relaxed);
    if (const convoke_status status = compile<write_adapter_stub>(held, adapter, adapter.port.entry)) return status;
    if (adapter.bound_bits == 0) return CONVOKE_OK;
    static constinit std::uint64_t last_number = 0;
    const std::uint64_t number = adapter.from().number != 0 ? adapter.from().number : ++last_number;
    AdapterMemo& memo = adapter.to().memo;
    memo.code = nullptr;
    os::in_order();
    memo.from = adapter.from().number = number;
    memo.bound = adapter.bound_bits;
    os::in_order();
    memo.code = adapter.port.entry;
    return CONVOKE_OK;
}

void recall_adapter(const os::Lock& /*held*/, Annex& annex) {
    auto& adapter = reinterpret_cast<Adapter&>(annex);
    const AdapterMemo& memo = adapter.to().memo;
    if (memo.code != nullptr && memo.from == adapter.from().number && memo.bound == adapter.bound_bits)
        adapter.port.entry.store(memo.code, std::memory_order_relaxed);
}

/// Adapters to one plan warm up together, so that short-lived ones get compiled too.
void receive_and_forward(isa::Registers& registers, std::byte* stack, isa::Port& /*port*/, void* record) {
    auto& adapter = *static_cast<Adapter*>(record);
    Warmth& warmth = adapter.to().adapters;
    warmth.count([](const os::Lock&) {});
    if (warmth.is_settled() && !adapter.has_tried_compiling.load(std::memory_order_relaxed)) {
        if (const os::Lock lock(os::Lock::Patience::give_up); lock) compile_adapter(lock, adapter.annex);
    }
    interpret_callback(adapter.from().recipe, registers, stack, read_record(adapter.from().recipe, record));
}

/// Calls `visit(move, value)` for each of the callee's arguments. The value is null unless it is bound.
void for_each_argument(const Recipe& to, const void* const* bound, auto visit) {
    for (const Move& move : to.arguments) {
        if (move.starts_value) visit(move, bound != nullptr ? bound[move.argument] : nullptr);
    }
}

std::uint32_t result_size(const convoke_plan& plan) { return plan.returns_this ? 0 : plan.recipe.result.size; }

convoke_status check_adaptable(const convoke_plan& caller, const convoke_plan& to, const void* const* bound) {
    const Recipe& from = caller.recipe;
    const auto is_bound = [&](const Object& object) {
        const bool is_bytes = object.lifetime.copy == nullptr && object.lifetime.destroy == nullptr;
        return !is_bytes && bound != nullptr && bound[object.move->argument] != nullptr;
    };
    if (std::ranges::any_of(to.objects, is_bound)) return CONVOKE_UNSUPPORTED_TYPE;
    bool agrees = result_size(caller) == result_size(to);
    auto next = from.arguments.begin();
    for_each_argument(to.recipe, bound, [&](const Move& move, const void* value) {
        if (value != nullptr) return;
        agrees = agrees && next != from.arguments.end() && next->value_size == move.value_size;
        if (agrees)
            next = std::find_if(next + 1, from.arguments.end(), [](const Move& one) { return one.starts_value; });
    });
    return agrees && next == from.arguments.end() ? CONVOKE_OK : CONVOKE_PLANS_DIFFER;
}

/// Bound values are only ever copied, so a word's alignment will do.
std::uint32_t reserve_bound(Frame& room, const Move& move) { return room.reserve(move.value_size, CONVOKE_WORD); }

Frame room_before_values(const Recipe& to) {
    return {static_cast<std::uint32_t>(sizeof(Adapter) + to.argument_count * sizeof(std::uint32_t))};
}

std::uint32_t size_of_adapter(const Recipe& to, const void* const* bound) {
    Frame room = room_before_values(to);
    for_each_argument(to, bound, [&](const Move& move, const void* value) {
        if (value != nullptr) reserve_bound(room, move);
    });
    return room.size;
}

Adapter* new_adapter(const convoke_plan& from, const convoke_plan& to, const void* const* bound, std::uint32_t size) {
    const std::uint32_t count = to.recipe.argument_count;
    Frame room = room_before_values(to.recipe);
    auto* memory = static_cast<std::byte*>(os::allocate(size));
    if (memory == nullptr) return nullptr;

    auto* places = reinterpret_cast<std::uint32_t*>(memory + sizeof(Adapter));
    std::uint64_t bits = 1;
    for_each_argument(to.recipe, bound, [&](const Move& move, const void* value) {
        places[move.argument] = value != nullptr ? reserve_bound(room, move) : 0;
        if (value != nullptr) std::memcpy(memory + places[move.argument], value, move.value_size);
        bits = bits << 1 | (value != nullptr ? 1U : 0U);
    });
    return new (memory) Adapter{.annex = {{}, forward<false>, memory, &from, &to, nullptr},
                                .function = nullptr,
                                .port = {isa::callback_gate(from.port.is_quick), receive_and_forward,
                                         from.port.vector_width, from.port.mmx_use, from.port.is_quick},
                                .bound = {places, count},
                                .bound_bits = count < 64 ? bits : 0,
                                .has_tried_compiling = false};
}

}  // namespace
}  // namespace convoke

convoke_status convoke_adapter_new(const convoke_plan* from, const convoke_plan* to, void (*function)(),
                                   const void* const* bound, convoke_callback** out) {
    using namespace convoke;
    if (out == nullptr) return CONVOKE_NULL_ARGUMENT;
    *out = nullptr;
    if (from == nullptr || to == nullptr || (function == nullptr && !to->recipe.dispatch.slot))
        return CONVOKE_NULL_ARGUMENT;
    if (const convoke_status status = check_adaptable(*from, *to, bound)) return status;
    const std::uint32_t size = size_of_adapter(to->recipe, bound);
    if (size > limits::bytes) return CONVOKE_LIMIT_EXCEEDED;
    Adapter* adapter = new_adapter(*from, *to, bound, size);
    if (adapter == nullptr) return CONVOKE_OUT_OF_MEMORY;
    adapter->function = function;

    // Each side has its own duties to a C++ object, which a callback and a call know.
    if (!from->objects.empty() || !to->objects.empty()) return new_callback(adapter->annex, out);
    adapter->annex.handler = forward<true>;
    adapter->annex.compile = compile_adapter;
    adapter->annex.recall = recall_adapter;
    return new_callback(adapter->annex, out, &adapter->port);
}
