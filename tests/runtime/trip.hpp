#pragma once

// Every way in which a call reaches a handler: in each convention, by each route, interpreted and compiled.

#include <gtest/gtest.h>

#include <convoke/convoke.hpp>
#include <functional>

#include "runtime/machine.hpp"

namespace convoke::testing {

using Untyped = Callback<void()>;
using Handler = std::function<void(void* result, void* const* args)>;

enum class Route : std::uint8_t { call, batch, guard, adapter_from_c, adapter_to_c };

struct Way {
    convoke_convention convention;
    Route route;
    bool is_compiled;
};

inline void PrintTo(const Way& way, std::ostream* out) {
    const char* routes[] = {"call", "batch", "guard", "adapter_from_c", "adapter_to_c"};
    *out << "convention_" << way.convention << "_" << routes[static_cast<int>(way.route)]
         << (way.is_compiled ? "_compiled" : "_interpreted");
}

inline std::vector<Way> every_way() {
    std::vector all(std::begin(conventions), std::end(conventions));
    all.push_back(CONVOKE_USERCALL);
    std::vector<Way> ways;
    for (const convoke_convention convention : all) {
        for (const Route route :
             {Route::call, Route::batch, Route::guard, Route::adapter_from_c, Route::adapter_to_c}) {
            for (const bool is_compiled : {false, true}) ways.push_back({convention, route, is_compiled});
        }
    }
    return ways;
}

/// The custom convention spoils all that C preserves, and passes its leading pointers there. So its stubs have
/// the `saving` frame.
inline CallPlan plan_in(convoke_convention convention, const DataType& result, const std::vector<DataType>& params) {
    CallOptions options{.convention = convention};
    std::string spoiled = TEMPORARIES;
    if (convention == CONVOKE_USERCALL) {
        for (const char* name : kept_registers) spoiled += std::string(",") + name;
        options.spoiled = spoiled.c_str();
        for (std::size_t i = 0; i < std::min(params.size(), std::size(kept_integers)); ++i) {
            if (params[i].get() == convoke_scalar(CONVOKE_POINTER)) options.places.push_back(kept_integers[i]);
            if (options.places.size() == i) break;
        }
    }
    return CallPlan::make(result, params, options).value();
}

class Trip {
public:
    Trip(const Way& way, const DataType& result, const std::vector<DataType>& params, Handler handler)
        : route_(way.route),
          caller_(plan_in(route_ == Route::adapter_from_c ? CONVOKE_DEFAULT : way.convention, result, params)),
          callee_(plan_in(route_ == Route::adapter_to_c ? CONVOKE_DEFAULT : way.convention, result, params)) {
        callbacks_.push_back(Untyped::make(callee_, std::move(handler)).value());
        if (route_ == Route::adapter_from_c || route_ == Route::adapter_to_c)
            callbacks_.push_back(adapt(caller_, callee_, callbacks_.front().get()).value());
        if (!way.is_compiled) return;
        std::ignore = caller_.compile();
        for (const Untyped& callback : callbacks_) std::ignore = callback.compile();
    }

    void operator()(void* result, void* const* args) const {
        if (route_ == Route::guard) {
            EXPECT_EQ(convoke_guarded_call(caller_.get(), address(), result, args, nullptr), CONVOKE_OK);
            return;
        }
        if (route_ != Route::batch) return caller_.invoke(address(), result, args);
        std::vector<convoke_column> columns;
        for (std::size_t i = 0; i < caller_.parameter_count(); ++i) columns.push_back({args[i], 0});
        const convoke_column results{result, 0};
        convoke_call_batch(caller_.get(), address(), 1, &results, columns.data());
    }

    [[nodiscard]] bool is_compiled() const {
        const auto has_code = [](const Untyped& callback) { return convoke_callback_is_compiled(callback.handle()); };
        return convoke_plan_is_compiled(caller_.get()) != 0 && std::ranges::all_of(callbacks_, has_code);
    }
    [[nodiscard]] const CallPlan& plan() const { return caller_; }
    [[nodiscard]] Untyped::Pointer address() const { return callbacks_.back().get(); }

private:
    Route route_;
    CallPlan caller_;
    CallPlan callee_;
    std::vector<Untyped> callbacks_;
};

class EachWay : public ::testing::TestWithParam<Way> {
protected:
    static Trip trip_to(const DataType& result, const std::vector<DataType>& params, Handler handler) {
        Trip trip(GetParam(), result, params, std::move(handler));
        EXPECT_EQ(trip.is_compiled(), GetParam().is_compiled);
        return trip;
    }

    /// Each has a frame of another kind: none, arguments in and past the registers, realigned, and probed.
    static std::vector<std::vector<DataType>> frames() {
        return {{},
                std::vector<DataType>(12, CONVOKE_POINTER),
                {CONVOKE_POINTER, DataType::laid_out({{CONVOKE_I64}}, 64, 64)},
                {CONVOKE_POINTER, CONVOKE_F64, DataType::laid_out({{CONVOKE_I64}}, 10'000, 8)}};
    }

    /// Goes on a trip with any of those.
    static void go(const Trip& trip) {
        alignas(64) static char zeros[10'000];
        std::array<void*, 12> args{};
        args.fill(zeros);
        std::int64_t result = 0;
        trip(&result, args.data());
    }
};

}  // namespace convoke::testing
