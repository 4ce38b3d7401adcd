// A variadic callback does what a compiled function's prologue and va_start do.

#include <new>

#include "runtime/callback.hpp"
#include "runtime/objects.hpp"
#include "runtime/variadic.hpp"

namespace convoke {
namespace {

struct VariadicCallback {
    Annex annex;
    isa::Port port;
    convoke_variadic_handler* handler;
};

/// All that one call needs of its callback, which the handler may free.
struct Arrival {
    const convoke_plan& plan;
    convoke_variadic_handler* handler;
    void* user;
    convoke_varargs rest;
};

/// Room for eight integer registers and eight vectors, where a `va_list` has save areas.
using SaveAreas = std::array<std::byte, sizeof(void*) == 8 ? 8 * 8 + 8 * 16 : 0>;

NativeList start_list(const VaStart& start, isa::Registers& registers, std::byte* stack, std::byte* areas) {
    const VaLayout layout = va_layout_of(start.target, start.convention);
    const std::span<const std::uint8_t> numbers = va_integer_registers(start.target, start.convention);
    std::byte* first_on_stack = stack + start.stack;
    // A pointer walks from the saved registers on into the stack. Just below that lies Win64's shadow
    // space, or room that the gate has left.
    std::byte* integers = layout.is_pointer() ? first_on_stack - numbers.size() * sizeof(isa::Word) : areas;
    for (std::size_t slot = start.used.integers; slot < numbers.size(); ++slot) {
        std::memcpy(integers + slot * sizeof(isa::Word), &registers.integer[numbers[slot]], sizeof(isa::Word));
    }
    if (layout.is_pointer()) return {layout, integers + start.used.integers * sizeof(isa::Word)};

    std::byte* vectors = integers + numbers.size() * sizeof(isa::Word);
    for (std::uint8_t slot = start.used.vectors; slot < layout.vectors.count; ++slot) {
        std::memcpy(vectors + std::size_t{slot} * 16, registers[{Bank::vector, slot, 16}], 16);
    }
    NativeList list(layout, first_on_stack);
    list.set_used(layout, start.used);
    list.set(layout.integers.pointer_at, integers - layout.integers.first);
    list.set(layout.vectors.pointer_at, vectors - layout.vectors.first);
    return list;
}

void handle_variadic(void* result, void* const* args, void* user) {
    auto& arrival = *static_cast<Arrival*>(user);
    arrival.handler(result, args, &arrival.rest, arrival.user);
}

void handle_variadic_and_destroy(void* result, void* const* args, void* user) {
    handle_with_objects(static_cast<Arrival*>(user)->plan, handle_variadic, result, args, user);
}

void receive_variadic(isa::Registers& registers, std::byte* stack, isa::Port& /*port*/, void* record) {
    const auto& callback = *static_cast<const VariadicCallback*>(record);
    const convoke_plan& plan = *callback.annex.plan;
    const VaStart& start = *plan.varargs;
    alignas(16) SaveAreas areas;
    Arrival arrival{plan, callback.handler, callback.annex.user, {}};
    store(arrival.rest, {start.target, start.convention, start_list(start, registers, stack, areas.data())});
    convoke_handler* handler = callee_destroys_any(plan) ? handle_variadic_and_destroy : handle_variadic;
    interpret_callback(plan.recipe, registers, stack, {reinterpret_cast<void (*)()>(handler), &arrival, nullptr});
}

/// It stays interpreted, so no later call stops to compile.
convoke_status compile_nothing(const os::Lock& /*held*/, Annex& /*annex*/) { return CONVOKE_OK; }

}  // namespace
}  // namespace convoke

convoke_status convoke_variadic_callback_new(const convoke_plan* plan, convoke_variadic_handler* handler, void* user,
                                             convoke_callback** out) {
    using namespace convoke;
    if (out == nullptr) return CONVOKE_NULL_ARGUMENT;
    *out = nullptr;
    if (plan == nullptr || handler == nullptr) return CONVOKE_NULL_ARGUMENT;
    if (!plan->varargs) return CONVOKE_BAD_VARIADIC;
    void* memory = os::allocate(sizeof(VariadicCallback));
    if (memory == nullptr) return CONVOKE_OUT_OF_MEMORY;
    const std::uint8_t saved_width = va_layout_of(plan->varargs->target, plan->varargs->convention).vectors.stride;
    auto* made =
        new (memory) VariadicCallback{.annex = {{}, nullptr, user, plan, nullptr, compile_nothing},
                                      .port = {isa::convoke_callback_gate, receive_variadic,
                                               std::max(plan->port.vector_width, saved_width), plan->port.mmx_use},
                                      .handler = handler};
    return new_callback(made->annex, out, &made->port);
}
