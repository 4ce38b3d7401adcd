// Calls that survive a callee which breaks its convention, and say how it did.
#pragma once

#include <convoke/callback.hpp>

namespace convoke {

/// Its `message` is a sentence.
using Violation = convoke_violation;

template <typename R>
struct [[nodiscard]] Guarded {
    /// After a violation it is whatever the callee left where a result would be.
    R value;
    std::optional<Violation> violation;
};

template <>
struct [[nodiscard]] Guarded<void> {
    std::optional<Violation> violation;
};

/// As CallPlan::invoke.
[[nodiscard]] inline std::optional<Violation> guarded_invoke(const CallPlan& plan, CodeAddress function, void* result,
                                                             void* const* args) {
    Violation violation;
    if (convoke_guarded_call(plan.get(), function.get(), result, args, &violation) == CONVOKE_OK) return std::nullopt;
    return violation;
}

/// As CallPlan::call.
template <typename R = void, typename... Args>
Guarded<R> guarded_call(const CallPlan& plan, CodeAddress function, Args&&... args) {
    Violation violation;
    convoke_status status = CONVOKE_OK;
    const auto call = [&]() -> R {
        const auto invoke = [&](void* result, void* const* values) {
            status = convoke_guarded_call(plan.get(), function.get(), result, values, &violation);
            return status == CONVOKE_OK;
        };
        return detail::call_within<R>(plan.contract(), invoke, detail::as_argument(std::forward<Args>(args))...);
    };
    const auto verdict = [&]() -> std::optional<Violation> {
        if (status == CONVOKE_OK) return std::nullopt;
        return violation;
    };
    if constexpr (std::is_void_v<R>) {
        call();
        return {verdict()};
    } else {
        return {call(), verdict()};
    }
}

namespace detail {

template <typename Reporter>
Result<Entry> guard_entry(const CallPlan& plan, CodeAddress function, Reporter reporter) {
    const auto report = [](const Violation* violation, void* user) { (*static_cast<Reporter*>(user))(*violation); };
    return Entry::owning(std::move(reporter), [&](void* state, convoke_callback** out) {
        return convoke_guard_new(plan.get(), function.get(), report, state, out);
    });
}

}  // namespace detail

/// A pointer that makes a guarded call to `function`, and hands each Violation to `reporter`.
template <typename F = void(), typename Reporter, typename Made = Callback<F>>
Result<Made> guard(const CallPlan& plan, CodeAddress function, Reporter reporter) {
    if (detail::Message why; !detail::is_described_by<F>(plan, why)) return {CONVOKE_PLANS_DIFFER, why};
    return Made::from(detail::guard_entry(plan, function, std::move(reporter)));
}

/// The same, with the pointer's own type.
template <typename F, typename Reporter, typename Made = Callback<F>>
Result<Made> guard(F* function, Reporter reporter) {
    return detail::SharedPlan<F>::with(
        [&](const CallPlan& plan) { return Made::from(detail::guard_entry(plan, function, std::move(reporter))); });
}

}  // namespace convoke
