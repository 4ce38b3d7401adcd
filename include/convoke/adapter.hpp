// A function of one convention, made callable in another.
#pragma once

#include <convoke/callback.hpp>

namespace convoke {

/// Among bound values, a parameter that takes the adapter's next argument.
inline constexpr struct Unbound {
} unbound;

namespace detail {

template <typename T>
const void* binding_of(const T& value) {
    return std::is_same_v<T, Unbound> ? nullptr : std::addressof(value);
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
/// parameters of `to`, with exactly their types, and are copied now.
template <typename F = void(), typename... Bound, typename Made = Callback<F>>
Result<Made> adapt(const CallPlan& from, const CallPlan& to, CodeAddress function, Bound... bound) {
    static_assert((detail::travels_as_bytes<Bound> && ...), "an adapter cannot hold this class: bind a pointer");
    if (sizeof...(Bound) > to.parameter_count()) return CONVOKE_PLANS_DIFFER;
    std::vector<const void*> values{detail::binding_of(bound)...};
    values.resize(to.parameter_count());
    return Made::from(detail::Entry::make([&](convoke_callback** out) {
        return convoke_adapter_new(from.get(), to.get(), function.get(), values.data(), out);
    }));
}

/// The same, where `F` says how the pointer is called.
template <typename F, typename... Bound, typename Made = Callback<F>>
Result<Made> adapt(const CallPlan& to, CodeAddress function, Bound... bound) {
    return detail::SharedPlan<F, detail::PrototypeOf<F>>::with(
        [&](const CallPlan& from) { return adapt<F>(from, to, function, std::move(bound)...); });
}

/// The same, with both sides deduced: `adapt<StdcallPointer>(function)`, or `adapt<int(int)>(&Class::method, &object)`.
template <typename F, typename G, typename... Bound, typename Made = Callback<F>, typename To = detail::PrototypeOf<G>>
    requires(!std::is_void_v<To>)
Result<Made> adapt(G function, Bound&&... bound) {
    static_assert(sizeof...(Bound) <= To::count, "more values are bound than the function has parameters");
    const auto bind = [&]<std::size_t... index>(const CallPlan& to, std::index_sequence<index...>) {
        return detail::SharedPlan<F>::with([&](const CallPlan& from) {
            return adapt<F>(from, to, function,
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
