#include "headers/binding.hpp"

#include <fmt/format.h>

#include "common/input_error.hpp"
#include "runtime/prepare.hpp"

namespace convoke::headers {

void Binding::destroy_result(void* result) const {
    if (result_lifetime.destroy != nullptr) result_lifetime.destroy(result, result_lifetime.user);
}

Binding bind(Declaration function, const SharedLibrary& library, Lifetimes& lifetimes, Virtuals virtuals) {
    Binding binding{plan_call(std::move(function))};
    const Declaration& declared = binding.call.function;
    if (!binding.call.is_lowered()) throw InputError(fmt::format("cannot call {}: {}", declared.name, declared.error));

    const bool is_virtual = virtuals == Virtuals::by_vtable && declared.virtual_slot;
    if (!is_virtual) binding.address = reinterpret_cast<void (*)()>(library.require(binding.call));
    std::vector<convoke_lifetime> of_params;
    for (const Type* type : declared.signature.params) of_params.push_back(lifetimes.of_argument(*type));
    binding.result_lifetime = lifetimes.of_result(*declared.signature.result);

    convoke_plan* plan = nullptr;
    const convoke_status status =
        prepare(declared.signature, declared.target, &plan,
                {.lifetimes = of_params,
                 .dispatch = {declared.this_offset, is_virtual ? declared.virtual_slot : std::nullopt}});
    if (status != CONVOKE_OK)
        throw InputError(fmt::format("cannot call {} on this machine: {}", declared.name, convoke_status_text(status)));
    binding.plan.reset(plan);
    return binding;
}

}  // namespace convoke::headers
