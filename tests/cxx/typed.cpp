// C++ types held against a plan: converted as the compiler would, or refused by name.

#include <cmath>
#include <complex>
#include <limits>
#include <optional>

#include "conventions.hpp"
#include "tracked.hpp"

// NOLINTBEGIN(performance-unnecessary-value-param): values are the point.

namespace convoke::testing::typed {
namespace {

template <typename T>
T same(T value) {
    return value;
}

double power(double base, double exponent) { return std::pow(base, exponent); }

template <typename F>
CallPlan deduced() {
    return CallPlan::of<F>().value();
}

CallPlan echo(const DataType& type) { return CallPlan::make(type, {type}).value(); }

std::string failure_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no failure";
}

#define EXPECT_REFUSED(statement, text) \
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, text, failure_of([&] { statement; }))

template <typename To, typename... From>
void expect_conversions(From... values) {
    const CallPlan plan = echo(type_of<To>());
    const auto check = [&]<typename T>(T value) {
        EXPECT_EQ(plan.call<To>(same<To>, value), static_cast<To>(value));
        EXPECT_EQ(echo(type_of<T>()).template call<To>(same<T>, value), static_cast<To>(value));
    };
    (check(values), ...);
}

enum Level : short { low = -3, level = 0 };

TEST(Typed, NumbersConvertAsTheCompilerConvertsThem) {
    const auto to_each = []<typename... To>(To...) {
        (expect_conversions<To>(true, 'a', low, -70'000, 4'000'000'000U, -(1LL << 40) - 1, ~0ULL, 2.75F, 100.5, 0.25L),
         ...);
    };
    to_each(false, std::int8_t(), std::uint16_t(), 0, 0ULL, 0.0F, 0.0, 0.0L);
}

TEST(Typed, AFloatThatNoIntegerHoldsIsRefused) {
    const CallPlan plan = echo(CONVOKE_I32);
    EXPECT_EQ(plan.call<int>(same<int>, -2147483648.5), std::numeric_limits<int>::min());
    EXPECT_EQ(plan.call<int>(same<int>, 2147483647.5), std::numeric_limits<int>::max());
    for (const double value : {2147483648.0, -2147483649.0, std::nan(""), HUGE_VAL})
        EXPECT_REFUSED(plan.call<int>(same<int>, value), "argument 1 is int32_t, which cannot hold");
    EXPECT_REFUSED(echo(CONVOKE_F64).call<unsigned>(same<double>, -1.0), "result is double");
}

TEST(Typed, AnExactCallVouchesForNoOther) {
    const CallPlan plan = deduced<double(double, double)>();
    each_way(plan, [&] {
        EXPECT_EQ(plan.call<double>(power, 2.0, 10.0), 1024);
        EXPECT_EQ(plan.call<double>(power, 2, 10), 1024);
        EXPECT_EQ(plan.call<long long>(power, 2.0, 10.0), 1024);
        EXPECT_EQ(guarded_call<float>(plan, power, 2, 10.0F).value, 1024);
        plan.call(power, 2.0, 10.0);
        EXPECT_REFUSED(plan.call<double>(power, 2.0), "must be 2, not 1");
        EXPECT_REFUSED(plan.call(power, 2.0, 1.0, 1.0), "must be 2, not 3");
        EXPECT_REFUSED(plan.call(power, 2.0, "ten"), "argument 2 is double, not a pointer");
        EXPECT_REFUSED(plan.call<void*>(power, 2.0, 1.0), "result is double, not a pointer");
    });
    EXPECT_TRUE(plan.accepts<int(char, float)>());
    EXPECT_FALSE(plan.accepts<int(char*, float)>());
    EXPECT_REFUSED(deduced<void()>().call<int>(+[] {}), "result is void");
}

struct Reals {
    float x, y;
};
struct Wholes {
    int x, y;
};
struct Nested {
    Reals both[1];
};
struct Bits {
    unsigned low : 3, high : 5;
};
struct Unusual {
    int first;
    union {
        float real;
        int whole;
    };
    std::optional<char> maybe;
};
struct Maybe {
    std::optional<int> maybe;
    int last;
};
struct Long {
    char text[100];
};

TEST(Typed, AStructMustBeThePlans) {
    const CallPlan described = echo(DataType::struct_of({CONVOKE_F32, CONVOKE_F32}));
    EXPECT_EQ(described.call<Reals>(same<Reals>, Reals{1, 2}).y, 2);
    EXPECT_EQ(described.call<Nested>(same<Reals>, std::array{1.0F, 2.0F}).both[0].y, 2);
    EXPECT_EQ(described.call<Reals>(same<Reals>, std::complex(1.0F, 2.0F)).y, 2);
    EXPECT_REFUSED(described.call(same<Reals>, Wholes{1, 2}),
                   "argument 1 is an object of 8 bytes that starts with float, float");
    EXPECT_REFUSED(described.call<Wholes>(same<Reals>, Reals{1, 2}), "Wholes");
    EXPECT_REFUSED(described.call(same<Reals>, std::pair(1, 2)), "argument 1");
    EXPECT_REFUSED(described.call(same<Reals>, 1.0), "argument 1");
    EXPECT_REFUSED(described.call(same<Reals>, Long{}), "argument 1");
    EXPECT_REFUSED(echo(CONVOKE_F64).call(same<double>, Reals{}), "argument 1");
    EXPECT_REFUSED(deduced<Reals(Reals)>().call(same<Reals>, Nested{}), "argument 1");
    EXPECT_REFUSED(echo(type_of<std::vector<int>>()).call(same<std::vector<int>>, std::vector<float>()), "argument 1");
}

TEST(Typed, AStructThatCannotBeDeducedStillPasses) {
    const DataType bits = DataType::laid_out(
        {{CONVOKE_U32, 0, CONVOKE_FIELD_BITS, 0, 3}, {CONVOKE_U32, 0, CONVOKE_FIELD_BITS, 3, 5}}, 4, 4);
    EXPECT_EQ(echo(bits).call<Bits>(same<Bits>, Bits{1, 9}).high + 0, 9);
    const DataType unusual =
        DataType::struct_of({CONVOKE_I32, DataType::union_of({CONVOKE_I32, CONVOKE_F32}), CONVOKE_I8, CONVOKE_BOOL});
    EXPECT_TRUE(echo(DataType::struct_of({CONVOKE_I32, CONVOKE_BOOL, CONVOKE_I32})).accepts<Maybe(Maybe)>());
    EXPECT_TRUE(echo(unusual).accepts<Unusual(Unusual)>());
    EXPECT_TRUE(echo(DataType::struct_of({DataType::array_of(CONVOKE_I8, 100)})).accepts<Long(Long)>());
}

struct First {
    int first = 1;
};
struct Second {
    int second = 2;
};
struct Joined : First, Second {};

TEST(Typed, PointersConvertAsInCxx) {
    int numbers[] = {7};
    const CallPlan any = echo(CONVOKE_POINTER);
    EXPECT_EQ(any.call<int*>(same<void*>, numbers), numbers);
    EXPECT_EQ(any.call<decltype(&power)>(same<void*>, power), &power);
    EXPECT_EQ(any.call<void*>(same<void*>, nullptr), nullptr);
    EXPECT_EQ(any.call<void*>(same<void*>, std::intptr_t{0}), nullptr);
    EXPECT_TRUE(echo(CONVOKE_BOOL).call<bool>(same<bool>, numbers));
    EXPECT_REFUSED(any.call(same<void*>, std::intptr_t{1}), "argument 1");

    const CallPlan exact = deduced<int*(int*)>();
    short narrow = 0;
    EXPECT_EQ(exact.call<const int*>(same<int*>, numbers), numbers);
    EXPECT_EQ(exact.call<void*>(same<int*>, static_cast<void*>(numbers)), numbers);
    EXPECT_REFUSED(exact.call<void*>(same<int*>, &narrow), "a pointer to int32_t, not a pointer to int16_t");
    EXPECT_REFUSED(exact.call(same<int*>, std::as_const(numbers)), "a pointer to const");
    EXPECT_REFUSED(exact.call<float*>(same<int*>, numbers), "result");
    EXPECT_REFUSED(deduced<void(const long&)>().call(nullptr, 0L), "For a reference, give a pointer");
    Joined joined;
#ifdef __clang__
    EXPECT_REFUSED(deduced<Second*(Second*)>().call(same<Second*>, &joined), "argument 1");
#else
    EXPECT_EQ(deduced<Second*(Second*)>().call<Second*>(same<Second*>, &joined)->second, 2);
    EXPECT_REFUSED(deduced<Second*(Second*)>().call(same<Second*>, static_cast<First*>(&joined)), "argument 1");
#endif
}

TEST(Typed, ADroppedResultIsDestroyedOnce) {
    const auto make = +[](int value) { return Tracked(value); };
    const CallPlan plan = deduced<Tracked(int)>();
    each_way(plan, [&] {
        const int values[] = {1, 2};
        plan.call(make, 1);
        EXPECT_FALSE(guarded_call(plan, make, 1).violation);
        EXPECT_EQ(plan.call_batch(make, {values}), 2U);
        std::vector<Tracked> results(2, Tracked(0));
        EXPECT_EQ(plan.call_batch(make, results, {values}), 2U);
        EXPECT_EQ(results[1].value(), 2);
    });
    EXPECT_TRUE(Tracked::alive.empty());
    deduced<Long(Long)>().call(same<Long>, Long{});
}

TEST(Typed, ColumnsAreConverted) {
    const CallPlan plan = deduced<double(double, double)>();
    const std::vector<int> wholes{1, 2, 3};
    const std::vector<double> reals{1, 2, 3};
    std::vector<short> results(3);
    EXPECT_EQ(plan.call_batch(power, results, {wholes, reals}), 3U);
    EXPECT_EQ(results, (std::vector<short>{1, 4, 27}));
    EXPECT_EQ(plan.call_batch(power, results, {Column(&wholes[2], -4, 2), Column::repeat(2)}), 2U);
    EXPECT_EQ(results, (std::vector<short>{9, 4, 27}));
    EXPECT_EQ(plan.call_batch(power, {reals, reals}), 3U);
    const std::vector<Reals> pairs(3);
    EXPECT_REFUSED(plan.call_batch(power, results, {reals, pairs}), "argument 2");
    EXPECT_REFUSED(plan.call_batch(power, reals, {reals, reals}), "cannot be written");

    const char words[2][4] = {"one", "two"};
    const char* seen[2] = {};
    EXPECT_EQ(echo(CONVOKE_POINTER).call_batch(same<void*>, seen, {words}), 2U);
    EXPECT_STREQ(seen[1], "two");
}

TEST(Typed, APointersTypeMustBeItsPlans) {
    const CallPlan plan = deduced<double(double, double)>();
    const auto handler = [](auto&&...) {};
    EXPECT_EQ(adapt<double(double)>(plan, power, 2).value().get()(10), 1024);
    EXPECT_REFUSED(std::ignore = adapt<double(double)>(plan, power, "two").value(), "argument 1");
    EXPECT_REFUSED(std::ignore = adapt<double(double, long long)>(power).value(),
                   "argument 2 is double for the function");
    EXPECT_REFUSED(std::ignore = adapt<int*(short*)>(same<int*>).value(), "argument 1");
    EXPECT_REFUSED(std::ignore = adapt<long long(double, double)>(plan, plan, power).value(), "result");
    EXPECT_REFUSED(std::ignore = Callback<double(double)>::make(plan, handler).value(), "has 1 parameters");
    EXPECT_REFUSED(std::ignore = guard<double(Wholes, double)>(plan, power, handler).value(), "argument 1");
    const CallPlan open = CallPlan::make(CONVOKE_VOID, {CONVOKE_I32}, {.named_count = 1}).value();
    EXPECT_EQ(make_variadic_callback<void(int, ...)>(open, handler).status(), CONVOKE_OK);
    EXPECT_EQ(make_variadic_callback<void(float, ...)>(open, handler).status(), CONVOKE_PLANS_DIFFER);
}

TEST(Typed, APlanFromCNeedsItsTypes) {
    const auto from_c = [] {
        const convoke_type* real = convoke_scalar(CONVOKE_F64);
        convoke_plan* plan = nullptr;
        convoke_plan_new(CONVOKE_DEFAULT, real, &real, 1, &plan);
        return plan;
    };
    EXPECT_EQ(CallPlan(from_c(), CONVOKE_F64, {CONVOKE_F64}).call<int>(same<double>, 3), 3);
    EXPECT_REFUSED(CallPlan(from_c(), 1).call(same<double>, 3.0), "without its types");
}

TEST(Typed, ANamedResultHasAValue) {
    auto plan = CallPlan::of<int(int)>();
    EXPECT_EQ(&plan.value(), &std::as_const(plan).value());
    const auto failed = CallPlan::make(CONVOKE_VOID, {CONVOKE_VOID});
    EXPECT_THROW(failed.value(), Error);
}

}  // namespace
}  // namespace convoke::testing::typed

// NOLINTEND(performance-unnecessary-value-param)
