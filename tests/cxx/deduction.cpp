// Types that mislead deduction, or that it cannot see into. The harness's `deduced` rows draw many more.
#include <gtest/gtest.h>

#include <convoke/convoke.hpp>
#include <optional>
#include <span>
#include <tuple>

namespace deduction {

struct Boxed {
    long value;
    Boxed(long given) : value(given) {}
    Boxed(const Boxed&) = default;
    template <typename Other>
        requires(!std::is_integral_v<std::remove_cvref_t<Other>>)
    Boxed(Other&& other) : value(other.value) {}  // NOLINT(bugprone-forwarding-reference-overload)
};

/// No trait tells this one from a class with a move constructor.
template <bool is_described>
struct Assigned {
    long value;
    Assigned(long given) : value(given) {}
    Assigned(const Assigned&) = default;
    template <typename Other>
        requires(!std::is_integral_v<std::remove_cvref_t<Other>>)
    Assigned(Other&& other) : value(other.value) {}         // NOLINT(bugprone-forwarding-reference-overload)
    Assigned& operator=(const Assigned&) { return *this; }  // NOLINT(bugprone-unhandled-self-assignment)
};

/// Every expression picks a trivial constructor, and yet it goes by address.
struct SecondMove {
    long value;
    SecondMove(long given) : value(given) {}
    SecondMove(const SecondMove&) = default;
    SecondMove(SecondMove&&) = default;
    SecondMove(const SecondMove&& other) noexcept : value(other.value) {}
};

struct OneLong {
    static convoke::DataType type() { return convoke::DataType::struct_of({convoke::type_of<long>()}); }
};

union Misdescribed {
    long halves[2];
};

}  // namespace deduction

template <>
struct convoke::Describe<deduction::Boxed> : deduction::OneLong {};
template <>
struct convoke::Describe<deduction::Assigned<true>> : deduction::OneLong {};
template <>
struct convoke::Describe<deduction::SecondMove> : deduction::OneLong {};
template <>
struct convoke::Describe<deduction::Misdescribed> : deduction::OneLong {};

namespace deduction {
namespace {

using convoke::CallPlan;
using convoke::deducible;

struct Bits {
    int whole;
    const int part : 3;
};
struct Refers {
    const int& number;
};
struct One {
    int number;
};
struct Derived : One {};
struct HoldsUnion {
    union Number {
        int whole;
        float real;
    } number;
};
class Private {
    [[maybe_unused]] int number_;
};
static_assert(!deducible<Bits> && !deducible<Refers> && !deducible<Derived> && !deducible<HoldsUnion> &&
              !deducible<Private> && !deducible<std::optional<int>> && !deducible<std::span<int>> &&
              !deducible<std::pair<int&, int>> && !deducible<Bits[2]>);

/// The value that arrives in a compiled function, and then in a callback, with other arguments on both sides.
template <typename T>
T relayed(const T& value) {
    const auto identity = +[](int, T given, long word, double real) {  // NOLINT(performance-unnecessary-value-param)
        EXPECT_EQ(word, 3);
        EXPECT_EQ(real, 4);
        return T(std::as_const(given));
    };
    const auto callback = convoke::make_callback([&](int before, T given, long word, double real) {
        return CallPlan::of<decltype(identity)>().value().template call<T>(identity, before, given, word, real);
    });
    return callback->get()(1, value, 3, 4);
}

TEST(Deduction, SeesThroughConstructorsThatMisleadTheTraits) {
    EXPECT_EQ(relayed(Boxed(42)).value, 42);
    EXPECT_EQ(relayed(Assigned<true>(42)).value, 42);
    EXPECT_EQ(relayed(SecondMove(42)).value, 42);
    EXPECT_EQ(relayed(std::tuple(1, 2.5)), std::tuple(1, 2.5));
    EXPECT_EQ(relayed(std::pair(1.5F, 2)), std::pair(1.5F, 2));
#ifdef __clang__
    static_assert(!deducible<Assigned<false>>);
#else
    EXPECT_EQ(convoke::type_of<Assigned<false>>().status(), CONVOKE_BAD_LAYOUT);
#endif
}

struct Padded {
    double wide;
    float narrow;
};
struct Filled {
    double wide;
    float narrow;
    int : 8;
};
struct AlignedMember {
    float first;
    alignas(8) float second;
};
struct Overlapping {
    [[no_unique_address]] std::less<> nothing;
    float x, y;
};
#pragma pack(push, 1)
struct Packed {
    char tag;
    int number;
};
#pragma pack(pop)

TEST(Deduction, TellsPaddingFromAnUnnamedBitField) {
    EXPECT_EQ(relayed(Padded{9, 1.5F}).narrow, 1.5F);
    EXPECT_EQ(relayed(AlignedMember{9, 1.5F}).second, 1.5F);
    EXPECT_EQ(relayed(Overlapping{{}, 9, 1.5F}).y, 1.5F);
    EXPECT_EQ(+relayed(Packed{1, 2}).number, 2);
#ifdef _WIN64
    EXPECT_EQ(CallPlan::of<float(Filled)>({.convention = CONVOKE_SYSV64}).status(), CONVOKE_BAD_LAYOUT);
#endif
#if (defined(__x86_64__) && !defined(__clang__) && !defined(_WIN64)) || defined(__riscv)
    EXPECT_EQ(CallPlan::of<float(Filled)>().status(), CONVOKE_BAD_LAYOUT);
#else
    EXPECT_EQ(relayed(Filled{9, 1.5F}).narrow, 1.5F);
#endif
}

TEST(Deduction, RefusesADescriptionOfAnotherSize) {
    EXPECT_EQ(convoke::type_of<Misdescribed>().status(), CONVOKE_BAD_LAYOUT);
}

#if defined(__x86_64__) && !defined(__AVX__) && !defined(_WIN32)
TEST(Deduction, RefusesAVectorThatThisFileHasNoRegisterFor) {
    using Wide = float __attribute__((vector_size(32)));
    EXPECT_NE(convoke::type_of<Wide>().status(), CONVOKE_OK);
}
#endif

#ifdef __i386__
[[gnu::fastcall]] int after_fast(std::complex<float> /*number*/, int word) { return word; }
[[gnu::regparm(3)]] int after_registers(std::complex<float> /*number*/, int word) { return word; }

TEST(Deduction, KnowsWhatAComplexNumberWraps) {
    const std::complex<float> number(1, 2);
    EXPECT_EQ(CallPlan::of<decltype(&after_fast)>().value().call<int>(after_fast, number, 42), 42);
    EXPECT_EQ(CallPlan::of<decltype(&after_registers)>().value().call<int>(after_registers, number, 42), 42);
}
#endif

}  // namespace
}  // namespace deduction
