// A function of one convention, made callable in another.
#pragma once

#include <convoke/callback.hpp>

namespace convoke {

/// Among bound values, a parameter that takes the adapter's next argument.
inline constexpr struct Unbound {
} unbound;

namespace detail {

/// A value to bind, which is null for `unbound`.
struct BoundValue {
    const Form* form = nullptr;
    void* value = nullptr;
    Scalar converted{};
};

template <typename T>
BoundValue bound_value(T& value) {
    return {&form<T>, std::is_same_v<T, Unbound> ? nullptr : std::addressof(value)};
}

/// Converts the bound values, and holds the other parameters and the result against the caller's.
inline convoke_status match(const Contract& from, const Contract& to, std::span<BoundValue> bound, Message& why) {
    const auto is_bound = [](const BoundValue& one) { return one.value != nullptr; };
    const auto taken = from.count() + static_cast<std::size_t>(std::count_if(bound.begin(), bound.end(), is_bound));
    if (bound.size() > to.count() || taken != to.count()) {
        why << "The count of the pointer's arguments and the bound values must be " << to.count() << ", not " << taken
            << ".";
        return CONVOKE_PLANS_DIFFER;
    }
    for (std::size_t position = 0, next = 0; position < to.terms().size(); ++position) {
        const Term& term = to.terms()[position];
        if (position > 0 && position <= bound.size() && is_bound(bound[position - 1])) {
            BoundValue& one = bound[position - 1];
            const Fit fit = term.fit(*one.form, false);
            if (fit == Fit::same_bytes) continue;
            if (fit == Fit::refused || !term.convert(*one.form, false, one.value, &one.converted)) {
                explain(position, term, *one.form, fit != Fit::refused, why);
                return CONVOKE_WRONG_VALUE;
            }
            one.value = &one.converted;
        } else if (!from.terms().empty()) {
            const Term& other = from.terms()[next++];
            if (term.passes_as(other.outline, other.declared, other.identity())) continue;
            Contract::differ(position, why) << term << " for the function, and " << other << " for the pointer.";
            return CONVOKE_PLANS_DIFFER;
        }
    }
    if (!to.terms().empty() || taken == from.count()) return CONVOKE_OK;
    why << "To bind values to a plan from the C API, give its types to CallPlan's constructor.";
    return CONVOKE_WRONG_VALUE;
}

template <typename Made, typename... Bound>
Result<Made> make_adapter(const CallPlan& from, const CallPlan& to, CodeAddress function, Bound... bound) {
    static_assert((travels_as_bytes<Bound> && ...), "an adapter cannot hold this class: bind a pointer");
    std::array<BoundValue, sizeof...(Bound)> given{detail::bound_value(bound)...};
    Message why;
    if (const convoke_status status = match(from.contract(), to.contract(), given, why)) return {status, why};
    std::vector<const void*> values(to.parameter_count());
    std::transform(given.begin(), given.end(), values.begin(), [](const BoundValue& one) { return one.value; });
    return Made::from(Entry::make([&](convoke_callback** out) {
        return convoke_adapter_new(from.get(), to.get(), function.get(), values.data(), out);
    }));
}

/// Converts a value as a call would.
template <typename Param, typename Given>
auto bound_as(Given&& value) {
    if constexpr (std::is_same_v<std::remove_cvref_t<Given>, Unbound>) {
        return unbound;
    } else {
        static_assert(
            !std::is_reference_v<Param> || (std::is_lvalue_reference_v<Given> &&
                                            std::is_convertible_v<std::remove_reference_t<Given>*, Stored<Param>>),
            "a reference is bound to an object of its type, which must outlive the adapter");
        static_assert(travels_as_bytes<Param>, "an adapter cannot hold this class: capture it in a Callback's lambda");
        return store<Param>(std::forward<Given>(value));
    }
}

}  // namespace detail

/// A pointer that is called as `from` says, and calls `function` as `to` says. `bound` are values for the first
/// parameters of `to`, and are converted and copied now.
template <typename F = void(), typename... Bound, typename Made = Callback<F>>
Result<Made> adapt(const CallPlan& from, const CallPlan& to, CodeAddress function, Bound... bound) {
    if (detail::Message why; !detail::is_described_by<F>(from, why)) return {CONVOKE_PLANS_DIFFER, why};
    return detail::make_adapter<Made>(from, to, function, std::move(bound)...);
}

/// The same, where `F` says how the pointer is called.
template <typename F, typename... Bound, typename Made = Callback<F>>
Result<Made> adapt(const CallPlan& to, CodeAddress function, Bound... bound) {
    return detail::SharedPlan<F, detail::PrototypeOf<F>>::with(
        [&](const CallPlan& from) { return detail::make_adapter<Made>(from, to, function, std::move(bound)...); });
}

/// The same, with both sides deduced: `adapt<StdcallPointer>(function)`, or `adapt<int(int)>(&Class::method, &object)`.
template <typename F, typename G, typename... Bound, typename Made = Callback<F>, typename To = detail::PrototypeOf<G>>
    requires(!std::is_void_v<To>)
Result<Made> adapt(G function, Bound&&... bound) {
    static_assert(sizeof...(Bound) <= To::count, "more values are bound than the function has parameters");
    const auto bind = [&]<std::size_t... index>(const CallPlan& to, std::index_sequence<index...>) {
        return detail::SharedPlan<F>::with([&](const CallPlan& from) {
            return detail::make_adapter<Made>(
                from, to, function,
                detail::bound_as<typename To::template Param<index>>(std::forward<Bound>(bound))...);
        });
    };
    constexpr std::index_sequence_for<Bound...> indices;
    if constexpr (std::is_member_function_pointer_v<G>) {
        const MethodPlace place = place_of(function);
        const auto to = CallPlan::of<G, typename To::Relay>({.this_offset = place.this_offset, .slot = place.slot});
        return to ? bind(*to, indices) : to.status();
    } else {
        return detail::SharedPlan<G>::with([&](const CallPlan& to) { return bind(to, indices); });
    }
}

}  // namespace convoke
