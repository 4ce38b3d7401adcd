// C++ values as the C API takes them: addresses, pointers to arguments, and room for a result.
#pragma once

#include <convoke/contract.hpp>
#include <convoke/method.hpp>
#include <memory>

namespace convoke {

/// Where a function is: any function pointer, what dlsym gave, or a pointer to a method. Null for a virtual method.
class CodeAddress {
public:
    CodeAddress(std::nullptr_t) noexcept {}
    template <typename F, typename = detail::PrototypeOf<F*>>
    CodeAddress(F* function) noexcept
        : function_(std::bit_cast<void (*)()>(function)) {}  // NOLINT(bugprone-bitwise-pointer-cast)
    template <typename F, typename Class>
    CodeAddress(F Class::* method) noexcept : function_(place_of(method).function) {}

    /// For the C API.
    [[nodiscard]] auto get() const noexcept { return function_; }

private:
    void (*function_)() = nullptr;
};

namespace detail {

/// How a value of type T lies in memory for a call: a reference is a pointer.
template <typename T>
using Stored = std::conditional_t<std::is_reference_v<T>, std::remove_reference_t<T>*, std::remove_cv_t<T>>;

template <typename T, typename Given>
Stored<T> store(Given&& value) {
    if constexpr (std::is_reference_v<T>) {
        return std::addressof(value);
    } else {
        return std::forward<Given>(value);
    }
}

template <typename T>
inline constexpr bool is_copied_as_bytes = std::is_trivially_copy_constructible_v<std::decay_t<T>>;

/// An object stays where it is, for the call to copy. Arrays and functions become pointers.
template <typename Arg>
decltype(auto) as_argument(Arg&& value) {
    if constexpr (is_copied_as_bytes<Arg>) {
        return std::decay_t<Arg>(value);
    } else {
        static_assert(!passes_by_moving<std::remove_cvref_t<Arg>> || std::is_same_v<Arg, std::remove_cvref_t<Arg>>,
                      "the call moves from this argument: pass it with std::move");
        return std::forward<Arg>(value);
    }
}

template <typename T>
void* untyped(const T& value) {
    return const_cast<T*>(std::addressof(value));
}

/// Has `invoke(result, args)` make a call with these values, and takes its result.
template <typename R, typename Invoke, typename... Args>
R call_through(Invoke invoke, const Args&... args) {
    void* const pointers[] = {untyped(args)..., nullptr};
    if constexpr (std::is_void_v<R>) {
        Dropped room;
        invoke(&room, pointers);
    } else {
        alignas(Stored<R>) std::byte room[sizeof(Stored<R>)];
        invoke(room, pointers);
        const std::unique_ptr<Stored<R>, Free<std::destroy_at<Stored<R>>>> result(
            std::launder(reinterpret_cast<Stored<R>*>(room)));
        if constexpr (std::is_reference_v<R>) {
            return static_cast<R>(**result);
        } else {
            return std::move(*result);
        }
    }
}

/// The same, once the values fit the contract. `invoke` says whether the result is sound.
template <typename R, typename Invoke, typename... Args>
R call_within(const Contract& contract, Invoke invoke, const Args&... args) {
    const auto checked = [&](void* result, void* const* values) {
        if (contract.is_exact<Stored<R>, Args...>()) [[likely]] {
            invoke(result, values);
        } else {
            contract.call(offered<Stored<R>, Args...>, invoke, result, values);
        }
    };
    return detail::call_through<R>(checked, args...);
}

}  // namespace detail
}  // namespace convoke
