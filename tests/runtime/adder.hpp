#pragma once

#include <convoke/convoke.hpp>

#include "support/isolation.hpp"

namespace convoke::testing {

using Untyped = Callback<void()>;

/// Each `number` has a signature, and so machine code, of its own.
struct Adder {
    explicit Adder(int number) : plan(CallPlan::make(CONVOKE_I32, params_for(number)).value()) {}

    static std::vector<DataType> params_for(int number) {
        std::vector<DataType> params{CONVOKE_I32};
        for (; number != 0; number /= 4)
            params.emplace_back(std::array{CONVOKE_I8, CONVOKE_U16, CONVOKE_I32, CONVOKE_F64}[number & 3]);
        return params;
    }

    [[nodiscard]] Result<Untyped> adding(int amount) const {
        return Untyped::make(plan, [amount](void* result, void* const* args) {
            *static_cast<int*>(result) = *static_cast<int*>(args[0]) + amount;
        });
    }

    [[nodiscard]] int call(const Untyped& callback, int value) const {
        alignas(double) int values[2] = {value};
        std::array<void*, 20> args{};
        args.fill(values);
        int result = 0;
        plan.invoke(callback.get(), &result, args.data());
        return result;
    }

    /// Goes from interpreted to whatever the process allows.
    [[nodiscard]] bool works() const {
        const Untyped callback = adding(5).value();
        for (int i = 0; i < enough_to_compile; ++i) {
            if (call(callback, i) != i + 5) return false;
        }
        return true;
    }

    [[nodiscard]] bool works_and_compiles() const { return works() && convoke_plan_is_compiled(plan.get()) != 0; }

    CallPlan plan;
};

inline void expect_many_callbacks_to_work(int count) {
    const Adder adder(0);
    std::vector<Untyped> callbacks;
    for (int i = 0; i < count; ++i) callbacks.push_back(adder.adding(i).value());
    for (int i = 0; i < count; ++i) ASSERT_EQ(adder.call(callbacks[static_cast<std::size_t>(i)], 1), i + 1);
}

}  // namespace convoke::testing
