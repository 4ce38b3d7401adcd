#pragma once

#include <convoke/result.hpp>

#include "headers/lifetimes.hpp"

namespace convoke::headers {

/// A function of a header, found in a library and ready to call.
struct Binding {
    Call call;
    std::unique_ptr<convoke_plan, detail::Free<convoke_plan_free>> plan{};
    /// Null when the plan takes it from a vtable.
    void (*address)() = nullptr;
    convoke_lifetime result_lifetime{};

    /// Does nothing when the result has no destructor that can be run.
    void destroy_result(void* result) const;
};

/// How a virtual method is reached.
enum class Virtuals : bool { by_symbol, by_vtable };

/// Throws InputError.
Binding bind(Declaration function, const SharedLibrary& library, Lifetimes& lifetimes, Virtuals virtuals);

}  // namespace convoke::headers
