// Variadic arguments at run time: callbacks that read them, and lists for functions such as vprintf.
#pragma once

#include <convoke/variadic.h>

#include <convoke/callback.hpp>

namespace convoke {
namespace detail {

/// The type in which C passes a T to a `...`.
template <typename T>
auto promote(T value) {
    if constexpr (std::is_same_v<T, float>) {
        return static_cast<double>(value);
    } else if constexpr ((std::is_integral_v<T> || std::is_enum_v<T>) && sizeof(T) < sizeof(int)) {
        return static_cast<int>(value);
    } else {
        return value;
    }
}

inline void require(convoke_status status) {
    if (status != CONVOKE_OK) fail(status);
}

}  // namespace detail

/// A position in a list of variadic arguments; a copy is another. It lasts only as long as the arguments do.
/// What returns no status fails as Result::value does.
class Varargs {
public:
    explicit Varargs(const convoke_varargs& position) noexcept : position_(position) {}

    /// `list` keeps its position.
    static Varargs from(va_list list) {
        convoke_varargs position;
        detail::require(convoke_varargs_from_c(list, &position));
        return Varargs(position);
    }
    /// From what a callback got for a `va_list`, which its plan has as a pointer.
    static Varargs from_argument(void* argument, convoke_convention convention = CONVOKE_DEFAULT) {
        convoke_varargs position;
        detail::require(convoke_varargs_from_argument(convention, argument, &position));
        return Varargs(position);
    }

    /// As `va_arg`, but that a `float` or a narrow integer is read as it was promoted.
    template <typename T>
    T next() {
        static_assert(std::is_trivially_copyable_v<T>, "a `...` takes no class that has its own copying");
        using Promoted = decltype(detail::promote(std::declval<T>()));
        static const DataType type = type_of<Promoted>();
        alignas(Promoted) std::byte room[sizeof(Promoted)] = {};
        detail::require(next(type, room));
        return static_cast<T>(*std::launder(reinterpret_cast<Promoted*>(room)));
    }
    /// For a promoted type that is known only at run time.
    [[nodiscard]] convoke_status next(const DataType& type, void* value) noexcept {
        return type.status() != CONVOKE_OK ? type.status() : convoke_varargs_next(get(), type.get(), value);
    }

    /// Returns `use(list)`, for a `va_list` that starts here. This position stays.
    template <typename Use>
    decltype(auto) with_va_list(Use&& use) const {
        struct Started {
            explicit Started(const convoke_varargs& position) {
                detail::require(convoke_varargs_to_c(&position, &list));
            }
            Started(const Started&) = delete;
            Started& operator=(const Started&) = delete;
            ~Started() { va_end(list); }
            va_list list;
        } started(position_);
        return std::invoke(std::forward<Use>(use), started.list);
    }
    /// What to pass for a `va_list` in one call through a plan; see convoke_varargs_to_argument.
    [[nodiscard]] void* argument(convoke_convention convention = CONVOKE_DEFAULT) {
        void* value = nullptr;
        detail::require(convoke_varargs_to_argument(get(), convention, &value));
        return value;
    }

    /// For the C API.
    [[nodiscard]] convoke_varargs* get() noexcept { return &position_; }

private:
    convoke_varargs position_;
};

/// A list that owns copies of its values.
class VarargsList : public Varargs {
public:
    /// The types are promoted ones, and `values` points to a value of each.
    static Result<VarargsList> make(const std::vector<DataType>& types, const void* const* values,
                                    convoke_convention convention = CONVOKE_DEFAULT) {
        std::vector<const convoke_type*> handles;
        if (const convoke_status status = DataType::collect(types, handles)) return status;
        convoke_varargs* list = nullptr;
        if (const convoke_status status = convoke_varargs_new(convention, handles.data(), values, types.size(), &list))
            return status;
        return VarargsList(list);
    }
    /// Promotes the values as a call would.
    template <typename... Args>
    static Result<VarargsList> of(Args... args) {
        return [](const auto&... promoted) {
            const void* const values[] = {std::addressof(promoted)..., nullptr};
            return make({type_of<std::remove_cvref_t<decltype(promoted)>>()...}, values);
        }(detail::promote(args)...);
    }

private:
    explicit VarargsList(convoke_varargs* list) : Varargs(*list), storage_(list) {}

    std::unique_ptr<convoke_varargs, detail::Free<convoke_varargs_free>> storage_;
};

namespace detail {

/// A variadic function's named part.
template <convoke_convention convention, typename R, typename... Params>
struct Named {
    static Result<CallPlan> plan() {
        return CallPlan::make(type_of<R>(), {type_of<Params>()...},
                              {.convention = convention, .compiler = this_compiler, .named_count = sizeof...(Params)});
    }

    template <typename Callable>
    static void run(Callable& callable, void* result, void* const* args, Varargs& rest) {
        static_assert(std::is_invocable_r_v<R, Callable&, Params..., Varargs&>,
                      "the callable must take the named parameters and a convoke::Varargs&");
        const auto invoke = [&]<std::size_t... index>(std::index_sequence<index...>) -> R {
            return static_cast<R>(std::invoke(callable, load<Params>(args[index])..., rest));
        };
        if constexpr (std::is_void_v<R>) {
            invoke(std::index_sequence_for<Params...>{});
        } else {
            ::new (result) Stored<R>(store<R>(invoke(std::index_sequence_for<Params...>{})));
        }
    }

private:
    template <typename T>
    static T&& load(void* place) {
        if constexpr (std::is_reference_v<T>) {
            return static_cast<T&&>(**static_cast<Stored<T>*>(place));
        } else {
            return std::move(*static_cast<T*>(place));
        }
    }
};

template <typename R, typename... Params>
Named<CONVOKE_DEFAULT, R, Params...> named_part_of(R (*)(Params..., ...));
#if defined(__x86_64__) && defined(_WIN32)
template <typename R, typename... Params>
Named<CONVOKE_SYSV64, R, Params...> named_part_of(R(__attribute__((sysv_abi)) *)(Params..., ...));
#elif defined(__x86_64__)
template <typename R, typename... Params>
Named<CONVOKE_WIN64, R, Params...> named_part_of(R(__attribute__((ms_abi)) *)(Params..., ...));
#endif

}  // namespace detail

/// For a variadic plan that is known only at run time. The callable takes
/// `(void* result, void* const* args, Varargs& rest)`.
template <typename F, typename Callable>
Result<Callback<F>> make_variadic_callback(const CallPlan& plan, Callable callable) {
    if (detail::Message why; !detail::is_described_by<F>(plan, why)) return {CONVOKE_PLANS_DIFFER, why};
    const auto handler = [](void* result, void* const* args, convoke_varargs* position, void* user) {
        Varargs rest(*position);
        (*static_cast<Callable*>(user))(result, args, rest);
    };
    return Callback<F>::from(detail::Entry::owning(std::move(callable), [&](void* state, convoke_callback** out) {
        return convoke_variadic_callback_new(plan.get(), handler, state, out);
    }));
}

/// A pointer of a type such as `int(const char*, ...)`. The callable takes the named parameters, then a `Varargs&`.
template <typename F, typename Callable,
          typename Named = decltype(detail::named_part_of(std::declval<std::remove_pointer_t<F>*>()))>
Result<Callback<F>> make_variadic_callback(Callable callable) {
    const Result<CallPlan> plan = Named::plan();
    if (!plan) return plan.status();
    return make_variadic_callback<F>(
        *plan, [callable = std::move(callable)](void* result, void* const* args, Varargs& rest) mutable {
            Named::run(callable, result, args, rest);
        });
}

}  // namespace convoke
