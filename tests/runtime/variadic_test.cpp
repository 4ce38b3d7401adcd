// The compiler is the other side of every list: its calls feed callbacks, and its va_arg reads what Convoke makes.
#include <gtest/gtest.h>

#include <convoke/variadic.hpp>
#include <cstdio>
#include <string>

namespace convoke {
namespace {

struct Small {
    char a, b, c;
    bool operator==(const Small&) const = default;
};
struct Mixed {
    double a;
    int b;
    bool operator==(const Mixed&) const = default;
};
struct Floats {
    float a, b, c;
    bool operator==(const Floats&) const = default;
};
struct Pair {
    long long a, b;
    bool operator==(const Pair&) const = default;
};
struct Large {
    int a, b, c, d, e, f, g;
    bool operator==(const Large&) const = default;
};
struct alignas(16) AlignedPair {
    long long a, b;
    bool operator==(const AlignedPair&) const = default;
};
struct Doubles {
    double a, b;
    bool operator==(const Doubles&) const = default;
};
#ifdef __SIZEOF_INT128__
using Widest = __int128_t;
#else
using Widest = long long;
#endif

/// A value that tells its position in the list.
template <typename T>
T sample(int n) {
    if constexpr (std::is_same_v<T, Small>) {
        return {static_cast<char>(n), 'x', static_cast<char>(n + 1)};
    } else if constexpr (std::is_same_v<T, Mixed>) {
        return {n + 0.25, -n};
    } else if constexpr (std::is_same_v<T, Floats>) {
        return {static_cast<float>(n), 0.5F, static_cast<float>(-n)};
    } else if constexpr (std::is_same_v<T, Large>) {
        return {n, 2, 3, 4, 5, 6, -n};
    } else if constexpr (std::is_same_v<T, Doubles>) {
        return {n + 0.5, -2.0};
    } else if constexpr (std::is_class_v<T>) {
        return {n * 0x100000001LL, -n};
    } else {
        return static_cast<T>(-1000003) * static_cast<T>(n + 1) / 4;
    }
}

template <typename... Types>
struct List {
    /// `use(values...)`.
    static auto pass(auto use) {
        return [&]<int... index>(std::integer_sequence<int, index...>) {
            return use(sample<Types>(index)...);
        }(std::make_integer_sequence<int, sizeof...(Types)>{});
    }
    /// The positions of the wrong values. It takes those before `split` from `rest`, and the others from `list`.
    static std::string read(Varargs* rest, std::size_t split, va_list* list) {
        std::string wrong;
        int n = 0;
        const auto check = [&]<typename T>(std::type_identity<T>) {
            if (rest != nullptr && static_cast<std::size_t>(n) == split) {
                EXPECT_EQ(convoke_varargs_to_c(rest->get(), list), CONVOKE_OK);
            }
            // NOLINTNEXTLINE(clang-analyzer-*): the analyser cannot see that the list is started.
            const T value = static_cast<std::size_t>(n) < split ? rest->next<T>() : va_arg(*list, T);
            if (!(value == sample<T>(n))) wrong += std::to_string(n) + " ";
            ++n;
        };
        (check(std::type_identity<Types>{}), ...);
        return wrong;
    }
    static std::string read(Varargs& rest, std::size_t split = sizeof...(Types)) {
        va_list list;
        return read(&rest, split, &list);
    }
    static constexpr std::size_t count = sizeof...(Types);
};

// Each runs out of both banks of registers, and has values that fit one only in part.
using Scalars = List<int, double, long long, int, long double, double, double, int, Widest, double, double, int, double,
                     double, long long, double, double, int, long double, Widest, int>;
using Structs = List<Small, Doubles, Mixed, Floats, Large, Pair, Floats, int, AlignedPair, Floats, double, Pair, Mixed,
                     int, AlignedPair, Floats, Small, Doubles, Large, double>;
using Gaps = List<int, int, int, int, Pair, int, Pair, int, double, double, double, double, double, double, double,
                  Floats, double>;

template <typename>
struct Variadic : ::testing::Test {};
using Lists = ::testing::Types<Scalars, Structs, Gaps>;
TYPED_TEST_SUITE(Variadic, Lists);

template <typename Values, typename F, typename... Named>
void expect_callback_reads(bool hands_on, Named... named) {
    std::size_t split = Values::count;
    int calls = 0;
    const auto callback = make_variadic_callback<F>([&](Named... got, Varargs& rest) {
        EXPECT_TRUE(((got == named) && ...));
        EXPECT_EQ(Values::read(rest, split), "") << "handed on after " << split;
        ++calls;
        return sample<std::invoke_result_t<F, Named...>>(7);
    });
    ASSERT_TRUE(callback) << callback.error();
    do {
        const auto result = Values::pass([&](auto... values) { return callback->get()(named..., values...); });
        EXPECT_TRUE(result == sample<std::remove_const_t<decltype(result)>>(7));
    } while (hands_on && split-- > 0);
    EXPECT_EQ(calls, hands_on ? static_cast<int>(Values::count) + 1 : 1);
}

TYPED_TEST(Variadic, CallbackReadsSomeAndHandsOnTheRest) {
    expect_callback_reads<TypeParam, int(int, ...)>(true, 1);
    expect_callback_reads<TypeParam, double(double, int, ...)>(true, 1.5, 2);
    expect_callback_reads<TypeParam, Large(Floats, Floats, Floats, Pair, int, Pair, Pair, Pair, Small, ...)>(
        true, sample<Floats>(1), sample<Floats>(2), sample<Floats>(3), sample<Pair>(4), 5, sample<Pair>(6),
        sample<Pair>(7), sample<Pair>(8), sample<Small>(9));
}

TYPED_TEST(Variadic, BuildsAListThatBothCanRead) {
    const Result<VarargsList> list = TypeParam::pass([](auto... values) { return VarargsList::of(values...); });
    ASSERT_TRUE(list) << list.error();
    for (std::size_t split = 0; split <= TypeParam::count; ++split) {
        Varargs position = static_cast<const Varargs&>(*list);
        EXPECT_EQ(TypeParam::read(position, split), "") << split;
    }
}

template <typename Values>
std::string read_own_list(int named, ...) {
    va_list list;
    va_start(list, named);
    Varargs rest = Varargs::from(list);
    const std::string wrong = Values::read(rest) + Values::read(nullptr, 0, &list);
    va_end(list);
    return wrong;
}

TYPED_TEST(Variadic, ReadsTheCompilersList) {
    EXPECT_EQ(TypeParam::pass([](auto... values) { return read_own_list<TypeParam>(0, values...); }), "");
}

int format_into(char* text, const char* format, va_list list) { return std::vsnprintf(text, 64, format, list); }

TEST(VarargsList, PassesThroughAPlanAgainAndAgain) {
    const CallPlan plan = CallPlan::of<int(char*, const char*, void*)>().value();
    VarargsList list = VarargsList::of('x', 2.5F, "text", -3LL, static_cast<short>(-4)).value();
    for (int round = 0; round < 2; ++round) {
        char text[64];
        plan.call<int>(format_into, text, "%c %.1f %s %lld %d", list.argument());
        EXPECT_STREQ(text, "x 2.5 text -3 -4");
    }
    EXPECT_EQ(list.next<char>(), 'x');
    EXPECT_EQ(list.next<float>(), 2.5F);
}

void call_with_list(void (*function)(va_list), int named, ...) {
    va_list list;
    va_start(list, named);
    function(list);
    va_end(list);
}

TEST(VarargsList, ArrivesInACallback) {
    std::string wrong = "not called";
    const auto callback = make_callback([&](void* argument) {
        Varargs rest = Varargs::from_argument(argument);
        wrong = Scalars::read(rest);
    });
    auto* function = reinterpret_cast<void (*)(va_list)>(convoke_callback_address(callback->handle()));
    Scalars::pass([&](auto... values) { call_with_list(function, 0, values...); });
    EXPECT_EQ(wrong, "");
}

TEST(VarargsList, HoldsMoreValuesThanACallMay) {
    std::vector<int> numbers(20000);
    std::vector<const void*> values;
    for (int& number : numbers) {
        number = static_cast<int>(values.size());
        values.push_back(&number);
    }
    VarargsList list = VarargsList::make(std::vector<DataType>(values.size(), CONVOKE_I32), values.data()).value();
    list.with_va_list([&](va_list& native) {
        // NOLINTNEXTLINE(clang-analyzer-*): the analyser cannot see that the list is started.
        for (const int number : numbers) ASSERT_EQ(va_arg(native, int), number);
    });
}

TEST(VarargsList, RefusesWhatCannotBeVariadic) {
    int value = 7;
    const void* values[] = {&value};
    const void* missing[] = {nullptr};
    EXPECT_EQ(VarargsList::make({CONVOKE_F32}, values).status(), CONVOKE_BAD_VARIADIC);
    EXPECT_EQ(VarargsList::make({CONVOKE_VOID}, values).status(), CONVOKE_BAD_TYPE);
    EXPECT_EQ(VarargsList::make({CONVOKE_I32}, missing).status(), CONVOKE_NULL_ARGUMENT);
    EXPECT_EQ(VarargsList::make({type_of<std::string>()}, values).status(), CONVOKE_UNSUPPORTED_TYPE);
    const convoke_convention foreign = sizeof(void*) == 8 ? CONVOKE_STDCALL : CONVOKE_WIN64;
    EXPECT_EQ(VarargsList::make({CONVOKE_I32}, values, foreign).status(), CONVOKE_UNSUPPORTED_CONVENTION);
    const DataType huge = DataType::struct_of({DataType::array_of(CONVOKE_U8, 1U << 28)});
    EXPECT_EQ(VarargsList::make({huge}, values).status(), CONVOKE_LIMIT_EXCEEDED);

    VarargsList list = VarargsList::make({CONVOKE_I32}, values).value();
    EXPECT_EQ(list.next(CONVOKE_I16, &value), CONVOKE_BAD_VARIADIC);
    EXPECT_EQ(list.next<int>(), 7);
    EXPECT_EQ(list.next(CONVOKE_I32, &value), CONVOKE_BAD_VARIADIC);

    const auto nothing = [](void*, void* const*, Varargs&) {};
    EXPECT_EQ(make_variadic_callback<void(int, ...)>(CallPlan::of<void(int)>().value(), nothing).status(),
              CONVOKE_BAD_VARIADIC);
}

TEST(VariadicCallback, LetsAnExceptionPass) {
    const auto callback = make_variadic_callback<void(int, ...)>(
        [](int, Varargs& rest) { throw std::out_of_range(rest.next<const char*>()); });
    EXPECT_THROW(callback->get()(0, "far"), std::out_of_range);
}

TEST(VariadicCallback, StartsAfterAllThePlansParameters) {
    const CallPlan plan = CallPlan::make(CONVOKE_F64, {CONVOKE_I32, CONVOKE_F64}, {.named_count = 1}).value();
    const auto callback =
        make_variadic_callback<double(int, ...)>(plan, [](void* result, void* const* args, Varargs& rest) {
            *static_cast<double*>(result) = *static_cast<double*>(args[1]) - rest.next<double>();
        });
    // Well past the point at which an ordinary callback is compiled.
    for (int round = 0; round < 600; ++round) ASSERT_EQ(callback->get()(0, round + 0.5, 0.25), round + 0.25);
}

std::string formatted(const char* format, const Varargs& rest) {
    char text[64];
    rest.with_va_list([&](va_list list) { return format_into(text, format, list); });
    return text;
}

TEST(VariadicCallback, ReadsACustomConventionsStack) {
    const CallOptions options{.convention = CONVOKE_USERCALL, .named_count = 1};
    std::string text;
    const auto callback = make_variadic_callback<void()>(
        CallPlan::make(CONVOKE_VOID, {CONVOKE_POINTER}, options).value(), [&](void*, void* const* args, Varargs& rest) {
            text = std::to_string(rest.next<int>());
            text += formatted(*static_cast<const char**>(args[0]), rest);
        });
    ASSERT_TRUE(callback) << callback.error();
    CallPlan::make(CONVOKE_VOID, {CONVOKE_POINTER, CONVOKE_I32, CONVOKE_F64, CONVOKE_I32}, options)
        .value()
        .call(callback->get(), " %.1f %d", 1, 2.5, 3);
    EXPECT_EQ(text, "1 2.5 3");
}

#ifdef __x86_64__

using Win64Log = int __attribute__((ms_abi)) (const char*, ...);
using SysvLog = int __attribute__((sysv_abi)) (const char*, ...);

TYPED_TEST(Variadic, CallbackReadsInBothConventions) {
    expect_callback_reads<TypeParam, Win64Log, const char*>(false, "named");
    expect_callback_reads<TypeParam, SysvLog, const char*>(false, "named");
}

TEST(VariadicCallback, HandsOnFromTheOtherConventionWhereItCan) {
    std::string text;
    const auto windows = make_variadic_callback<Win64Log>([&](const char* format, Varargs& rest) {
        text = formatted(format, rest);
        return 0;
    });
    windows->get()("%d %.1f %s %.1f %d", 1, 2.5, "three", 4.5, 5);
    EXPECT_EQ(text, "1 2.5 three 4.5 5");

    const auto sysv = make_variadic_callback<SysvLog>([](const char*, Varargs& rest) {
        void* argument = nullptr;
        return convoke_varargs_to_argument(rest.get(), CONVOKE_WIN64, &argument);
    });
    EXPECT_EQ(sysv->get()("", 1), CONVOKE_UNSUPPORTED_CONVENTION);
}

__attribute__((ms_abi)) double sum_win64(__builtin_ms_va_list list) {
    const int first = __builtin_va_arg(list, int);
    // GCC's va_arg does not know that Win64 passes such a struct by address, unless that is its own convention.
    const Pair* second = __builtin_va_arg(list, const Pair*);
    return first + static_cast<double>(second->b) + __builtin_va_arg(list, double);
}

TEST(VarargsList, IsBuiltForWin64) {
    const int first = 1;
    const Pair second{0, 20};
    const double third = 0.5;
    const void* values[] = {&first, &second, &third};
    VarargsList list = VarargsList::make({CONVOKE_I32, type_of<Pair>(), CONVOKE_F64}, values, CONVOKE_WIN64).value();
    EXPECT_EQ(sum_win64(static_cast<char*>(list.argument(CONVOKE_WIN64))), 21.5);
}

#endif

}  // namespace
}  // namespace convoke
