// The C and C++ APIs as users meet them: layouts, deduction, lifetimes, errors and limits.

#include <gtest/gtest.h>

#include <cmath>
#include <convoke/convoke.hpp>
#include <cstdio>
#include <set>

#include "runtime/machine.hpp"

namespace convoke {
namespace {

enum class Colour : std::uint8_t { red, green };
using Quad = float __attribute__((vector_size(16)));

struct Inner {
    float x[2];
    friend bool operator==(const Inner&, const Inner&) = default;
};
struct Outer {
    Inner inner;
    Colour colour;
    short count;
    friend bool operator==(const Outer&, const Outer&) = default;
};
struct Sixteen {
    char a, b, c, d, e, f, g, h, i, j, k, l, m, n, o;
    double p;
};
struct alignas(32) Aligned {
    double value;
};
union Number {
    double real;
    int whole;
};

}  // namespace

template <>
struct Describe<Number> {
    static DataType type() { return DataType::union_of({CONVOKE_F64, CONVOKE_I32}); }
};

namespace {

/// The compiler is the judge on each side in turn.
template <typename T>
T round_trip(T value) {
    const auto identity = +[](int /*before*/, T given, double /*beyond*/) { return given; };
    const T called = CallPlan::of<decltype(identity)>().value().template call<T>(identity, 1, value, 2.0);
    const auto callback = make_callback([](int /*before*/, T given, double /*beyond*/) { return given; }).value();
    return callback.get()(1, called, 2.0);
}

TEST(Deduction, AgreesWithTheCompiler) {
    EXPECT_EQ(round_trip(true), true);
    EXPECT_EQ(round_trip<signed char>(-3), -3);
    EXPECT_EQ(round_trip(Colour::green), Colour::green);
    EXPECT_EQ(round_trip(1.25L), 1.25L);
#ifdef __SIZEOF_INT128__
    EXPECT_TRUE(round_trip(__int128_t{-5} * INT64_MAX) == __int128_t{-5} * INT64_MAX);
#endif
    EXPECT_EQ(round_trip(Outer{{{1, 2}}, Colour::green, -4}), (Outer{{{1, 2}}, Colour::green, -4}));
    EXPECT_EQ(round_trip(std::array<float, 3>{1, 2, 3}), (std::array<float, 3>{1, 2, 3}));
    EXPECT_EQ(round_trip(std::complex<double>(1, 2)), std::complex<double>(1, 2));
#if !defined(__i386__) || defined(__SSE__)
    EXPECT_EQ(round_trip(Quad{1, 2, 3, 4})[3], 4);
#endif
    EXPECT_EQ(round_trip(Aligned{7}).value, 7);
    EXPECT_EQ(round_trip(Number{2.5}).real, 2.5);
    Sixteen wide{};
    wide.p = 3;
    EXPECT_EQ(round_trip(wide).p, 3);
}

TEST(Callback, TakesReferencesAndOwnsWhatItCaptures) {
    auto made =
        make_callback([total = std::make_unique<int>(0)](const int& step) mutable -> int& { return *total += step; });
    int& (*const pointer)(const int&) = *made;
    const auto moved = *std::move(made);
    pointer(2) += 10;
    EXPECT_EQ(pointer(3), 15);
    EXPECT_EQ(moved.get(), pointer);
}

#if defined(_WIN64)
#define FOREIGN sysv_abi
#elif defined(__x86_64__)
#define FOREIGN ms_abi
#elif defined(__i386__)
#define FOREIGN fastcall
#endif

#ifdef FOREIGN
TEST(Callback, TakesItsConventionFromItsType) {
    using Foreign = double(__attribute__((FOREIGN))*)(int, double, Outer, float, long);
    const auto sum = Callback<Foreign>::make(
        [](int a, double b, Outer c, float d, long e) { return a + b + c.count + d + static_cast<double>(e); });
    EXPECT_EQ(sum->get()(1, 20, Outer{{}, {}, 300}, 4000, 50'000), 54'321);
}
#endif

TEST(Plan, CallsVariadicFunctions) {
    char text[32];
    const CallPlan plan =
        CallPlan::make(CONVOKE_I32,
                       {CONVOKE_POINTER, type_of<std::size_t>(), CONVOKE_POINTER, CONVOKE_F64, CONVOKE_I32},
                       {.named_count = 3})
            .value();
    EXPECT_EQ(plan.call<int>(std::snprintf, &text, sizeof text, "%g %d", 1.5, -7), 6);
    EXPECT_STREQ(text, "1.5 -7");
}

TEST(Types, AreLaidOutAsTheCompilerDoes) {
    struct Natural {
        char a;
        double b;
        short c;
    };
    struct [[gnu::packed]] Packed {
        char a;
        double b;
        short c;
    };
    const DataType natural = DataType::struct_of({CONVOKE_I8, CONVOKE_F64, CONVOKE_I16});
    const DataType packed = DataType::packed_struct_of({CONVOKE_I8, CONVOKE_F64, CONVOKE_I16});
    EXPECT_EQ(std::tuple(natural.size(), natural.align(), natural.offset_of(2)),
              std::tuple(sizeof(Natural), alignof(Natural), offsetof(Natural, c)));
    EXPECT_EQ(std::tuple(packed.size(), packed.align(), packed.offset_of(2)),
              std::tuple(sizeof(Packed), alignof(Packed), offsetof(Packed, c)));
    EXPECT_EQ(natural.offset_of(3), SIZE_MAX);
}

DataType nested(int levels, std::size_t members_each) {
    DataType type = CONVOKE_F32;
    while (levels-- > 0) type = DataType::union_of(std::vector(members_each, type));
    return type;
}

convoke_status plan_status(const std::vector<DataType>& params, const CallOptions& options = {}) {
    return CallPlan::make(CONVOKE_VOID, params, options).status();
}

TEST(Errors, NameTheirCause) {
    const auto bytes = [](std::size_t count) { return DataType::struct_of({DataType::array_of(CONVOKE_U8, count)}); };
    const std::pair<convoke_status, convoke_status> cases[] = {
        {plan_status({CONVOKE_VOID}), CONVOKE_BAD_TYPE},
        {plan_status({DataType::array_of(CONVOKE_I8, 2)}), CONVOKE_BAD_TYPE},
        {plan_status({DataType::struct_of({DataType::struct_of({CONVOKE_VOID})})}), CONVOKE_BAD_TYPE},
        {DataType(static_cast<convoke_kind>(CONVOKE_POINTER + 1)).status(), CONVOKE_BAD_TYPE},
        {DataType::vector_of(CONVOKE_F32, 3).status(), CONVOKE_BAD_TYPE},
        {DataType::complex_of(CONVOKE_POINTER).status(), CONVOKE_BAD_TYPE},
        {DataType::laid_out({{CONVOKE_I64, 4}}, 8, 4).status(), CONVOKE_BAD_LAYOUT},
        {DataType::laid_out({{CONVOKE_I8, SIZE_MAX}}, 8, 4).status(), CONVOKE_BAD_LAYOUT},
        {DataType::laid_out({}, 6, 3).status(), CONVOKE_BAD_LAYOUT},
        {DataType::laid_out({{CONVOKE_I8, 0, CONVOKE_FIELD_BITS, 0, 9}}, 4, 1).status(), CONVOKE_BAD_LAYOUT},
        {plan_status({CONVOKE_POINTER, CONVOKE_F32}, {.named_count = 1}), CONVOKE_BAD_VARIADIC},
        {plan_status({CONVOKE_POINTER}, {.named_count = 2}), CONVOKE_BAD_VARIADIC},
        {plan_status({}, {.convention = static_cast<convoke_convention>(11)}), CONVOKE_UNSUPPORTED_CONVENTION},
        {plan_status(std::vector<DataType>(4096, CONVOKE_I8)), CONVOKE_OK},
        {plan_status(std::vector<DataType>(4097, CONVOKE_I8)), CONVOKE_LIMIT_EXCEEDED},
        {plan_status({nested(256, 1)}), CONVOKE_OK},
        {plan_status({nested(257, 1)}), CONVOKE_LIMIT_EXCEEDED},
        {plan_status({nested(19, 2)}), CONVOKE_OK},
        {plan_status({nested(200, 2)}), CONVOKE_LIMIT_EXCEEDED},
        {plan_status({bytes((1 << 28) - 64)}), CONVOKE_OK},
        {plan_status({bytes((1 << 28) + 1)}), CONVOKE_LIMIT_EXCEEDED},
        {plan_status({bytes(SIZE_MAX)}), CONVOKE_LIMIT_EXCEEDED},
        {plan_status(std::vector(17, bytes(1 << 28))), CONVOKE_LIMIT_EXCEEDED},
    };
    for (const auto& row : cases) EXPECT_EQ(row.first, row.second) << "row " << &row - cases;
    for (const convoke_convention convention : testing::conventions)
        EXPECT_EQ(plan_status(std::vector(17, bytes(1 << 28)), {.convention = convention}), CONVOKE_LIMIT_EXCEEDED);
    EXPECT_THROW(std::ignore = CallPlan::make(CONVOKE_VOID, {CONVOKE_VOID}).value(), Error);

    std::set<std::string> texts;
    for (int status = 0; status <= CONVOKE_VIOLATION + 1; ++status)
        texts.insert(convoke_status_text(static_cast<convoke_status>(status)));
    EXPECT_EQ(texts.size(), CONVOKE_VIOLATION + 2);
}

TEST(Errors, AConventionThatTheHostCannotExecuteSaysSo) {
    for (int number = CONVOKE_CDECL; number < CONVOKE_USERCALL; ++number) {
        const auto convention = static_cast<convoke_convention>(number);
        const bool is_here = testing::has_convention(convention);
        EXPECT_EQ(plan_status({CONVOKE_F64}, {.convention = convention}),
                  is_here ? CONVOKE_OK : CONVOKE_UNSUPPORTED_CONVENTION)
            << number;
    }
}

TEST(Errors, NullIsAnErrorAndLeavesNull) {
    const convoke_type* missing = nullptr;
    const convoke_type* number = convoke_scalar(CONVOKE_I32);
    auto* type = reinterpret_cast<convoke_type*>(1);
    auto* plan = reinterpret_cast<convoke_plan*>(1);
    auto* callback = reinterpret_cast<convoke_callback*>(1);
    for (const convoke_status status :
         {convoke_struct_new(nullptr, 1, &type), convoke_struct_new(&missing, 1, &type),
          convoke_struct_new(&number, 1, nullptr), convoke_array_new(nullptr, 1, &type),
          convoke_layout_new(nullptr, &type), convoke_plan_from(nullptr, &plan),
          convoke_plan_new(CONVOKE_DEFAULT, nullptr, nullptr, 0, &plan),
          convoke_plan_new(CONVOKE_DEFAULT, number, nullptr, 1, &plan),
          convoke_plan_new(CONVOKE_DEFAULT, number, &missing, 1, &plan),
          convoke_plan_new(CONVOKE_DEFAULT, number, nullptr, 0, nullptr), convoke_plan_compile(nullptr),
          convoke_callback_new(nullptr, nullptr, nullptr, &callback)}) {
        EXPECT_EQ(status, CONVOKE_NULL_ARGUMENT);
    }
    EXPECT_TRUE(type == nullptr && plan == nullptr && callback == nullptr);
    convoke_type_free(type);
    convoke_plan_free(plan);
    convoke_callback_free(callback);
}

}  // namespace
}  // namespace convoke
