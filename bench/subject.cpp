#include "subject.hpp"

namespace convoke::bench {
namespace {

template <typename T>
void use(const T& value) {
    if constexpr (std::is_floating_point_v<T>) {  // NOLINT(bugprone-branch-clone): the constraints differ.
#ifdef __i386__
        asm volatile("" : : "f"(value));
#else
        asm volatile("" : : "x"(value));
#endif
    } else if constexpr (std::is_scalar_v<T>) {
        asm volatile("" : : "r"(value));
    } else {
        asm volatile("" : : "r"(*reinterpret_cast<const char*>(&value)));
    }
}

template <typename R, typename... Args>
struct Functions {
    static inline std::tuple<Args...> arguments;

    static R function(Args... values) {
        (use(values), ...);
        return R();
    }

    static void handler(void* result, void* const* args, void* /*user*/) {
        (use(*static_cast<Args*>(*args++)), ...);
        if constexpr (!std::is_void_v<R>) new (result) R();
    }

    static void closure_handler(void* /*cif*/, void* result, void** args, void* user) { handler(result, args, user); }

    static R BENCH_FOREIGN foreign_function(Args... values) {
        (use(values), ...);
        return R();
    }

    struct Object final : Interface<R, Args...> {
        R method(Args... values) override {
            (use(values), ...);
            return R();
        }
    };
    static inline Object object;

    static void (*make_lambda())() {
        const auto lambda = [state = &object](Args... values) {
            use(state);
            (use(values), ...);
            return R();
        };
        const auto* made = new Callback<R(Args...)>(Callback<R(Args...)>::make(lambda).value());
        return reinterpret_cast<void (*)()>(made->get());
    }

    static void call_repeatedly(void (*pointer)(), long count) {
        while (count-- > 0) std::apply(reinterpret_cast<R (*)(Args...)>(pointer), arguments);
    }

    static void call_with_values(const CallPlan& plan, long count) {
        while (count-- > 0) plan.call<R>(function, Args()...);
    }

    static void call_unchecked(const CallPlan& plan, long count) {
        const auto invoke = [&](void* result, void* const* args) { plan.invoke(function, result, args); };
        while (count-- > 0) detail::call_through<R>(invoke, Args()...);
    }

    static void call_converting(const CallPlan& plan, long count) {
        while (count-- > 0) plan.call<R>(function, std::conditional_t<std::is_arithmetic_v<Args>, short, Args>()...);
    }
};

template <typename R, typename... Args>
Subject make_subject(R (* /*shape*/)(Args...), std::size_t index) {
    using Made = Functions<R, Args...>;
    *compiled(index).handler = Made::handler;
    *compiled(index).foreign_function = reinterpret_cast<void (*)()>(Made::foreign_function);
    *compiled(index).object = &Made::object;
    return {shape_names[index],
            reinterpret_cast<void (*)()>(Made::function),
            reinterpret_cast<void (*)()>(Made::foreign_function),
            &Made::object,
            Made::make_lambda,
            Made::handler,
            Made::closure_handler,
            Made::call_repeatedly,
            Made::call_with_values,
            Made::call_unchecked,
            Made::call_converting,
            compiled(index),
            type_of<R>(),
            {type_of<Args>()...},
            std::apply([](auto&... value) { return std::vector<void*>{&value...}; }, Made::arguments)};
}

}  // namespace

std::vector<Subject>& subjects() {
    static auto all = std::apply(
        [](auto... shapes) {
            std::size_t index = 0;
            return std::vector<Subject>{make_subject(shapes, index++)...};
        },
        Shapes{});
    return all;
}

const CallPlan* plan_for(const Subject& subject, const CallOptions& options) {
    return new CallPlan(CallPlan::make(subject.result, subject.params, options).value());
}

}  // namespace convoke::bench
