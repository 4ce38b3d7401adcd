#include <array>

#include "shapes.hpp"

namespace convoke::bench {
namespace {

template <typename F, typename Indices>
struct Glue;

template <typename R, typename... Args, std::size_t... index>
struct Glue<R (*)(Args...), std::index_sequence<index...>> {
    static inline convoke_handler* handler;
    static inline void* volatile user;

    static inline void (*foreign_function)();
    static inline void* object;

    static void store(void* result, auto call) {
        if constexpr (std::is_void_v<R>) {
            call();
        } else {
            new (result) R(call());
        }
    }

    static void stub(void (*function)(), void* result, void* const* args) {
        store(result, [&] { return reinterpret_cast<R (*)(Args...)>(function)(*static_cast<Args*>(args[index])...); });
    }

    static void method_stub(void (* /*function*/)(), void* result, void* const* args) {
        auto* self = *static_cast<Interface<R, Args...>**>(args[0]);
        store(result, [&] { return self->method(*static_cast<Args*>(args[index + 1])...); });
    }

    static void loop(void (*function)(), std::size_t rows, const convoke_column* results, const convoke_column* args) {
        char* cells[] = {static_cast<char*>(args[index].data)...};
        const std::ptrdiff_t strides[] = {args[index].stride...};
        auto [result, result_stride] = *results;
        for (; rows != 0; --rows, result = static_cast<char*>(result) + result_stride) {
            store(result, [&] {
                return reinterpret_cast<R (*)(Args...)>(function)(*reinterpret_cast<Args*>(cells[index])...);
            });
            ((cells[index] += strides[index]), ...);
        }
    }

    static R adapter(Args... values) {
        return reinterpret_cast<R(BENCH_FOREIGN*)(Args...)>(foreign_function)(values...);
    }

    static R forwarder(Args... values) { return static_cast<Interface<R, Args...>*>(object)->method(values...); }

    static R callback(Args... values) {
        void* const args[] = {&values...};
        if constexpr (std::is_void_v<R>) {
            handler(nullptr, args, user);
        } else {
            R result;
            handler(&result, args, user);
            return result;
        }
    }
};

template <typename R, typename... Args>
Compiled compile(R (*shape)(Args...)) {
    using Made = Glue<decltype(shape), std::index_sequence_for<Args...>>;
    return {Made::stub,
            reinterpret_cast<void (*)()>(Made::callback),
            &Made::handler,
            Made::method_stub,
            Made::loop,
            reinterpret_cast<void (*)()>(Made::adapter),
            &Made::foreign_function,
            reinterpret_cast<void (*)()>(Made::forwarder),
            &Made::object};
}

}  // namespace

const Compiled& compiled(std::size_t shape) {
    static const auto all = std::apply([](auto... shapes) { return std::array{compile(shapes)...}; }, Shapes{});
    return all[shape];
}

}  // namespace convoke::bench
