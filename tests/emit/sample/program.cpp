// Exits with the line of the first check that fails.
#include "api.hpp"

#define CHECK(condition) \
    if (!(condition)) return __LINE__

using Generic = void(void* result, void* const* args);

extern "C" {
Generic call_mix, call_reverse, call_sum, call_mod, call_scale, call_longer, call_Shape_sides;
Big reverse_adapter(Big big);
Point scale_adapter(Point point, short by);

void scale_body(void* result, void* const* args) {
    const Point point = *static_cast<Point*>(args[0]);
    const short by = *static_cast<short*>(args[1]);
#ifdef __cpp_exceptions
    if (by == 0) throw 9;
#endif
    const auto factor = static_cast<float>(by);
    *static_cast<Point*>(result) = {point.x * factor, point.y * factor, point.z * factor};
}

void measure_body(void* result, void* const* args) {
    const auto* text = static_cast<Text*>(args[0]);
    *static_cast<int*>(result) = text->self == text ? text->value : 0;
}
}

namespace {

template <typename Result, typename... Arguments>
Result call(Generic* caller, Arguments... arguments) {
    void* const args[] = {&arguments...};
    Result result;
    caller(&result, args);
    return result;
}

Big big, reversed;
volatile int one = 1;

#ifdef __cpp_exceptions
/// The compiler keeps these values in preserved registers, which the unwinder must give back.
[[gnu::noinline]] int caught(void (*thrower)()) {
    const int a = one, b = one + 1, c = one + 2, d = one + 3, e = one + 4, f = one + 5;
    const double x = one * 8, y = one * 16;
    try {
        thrower();
    } catch (int thrown) {
        return a == 1 && b == 2 && c == 3 && d == 4 && e == 5 && f == 6 && x == 8 && y == 16 ? thrown : -1;
    }
    return 0;
}
#endif

}  // namespace

int main() {
    CHECK(call<double>(call_mix, static_cast<signed char>(-3), Odd{{2, 0, 0, 0, 0, 0, 5}}, 0.5, Point{2, 4, 1},
                       9LL << 32) == 23.5);
    CHECK(call<double>(call_sum, 2, 1.5, 3) == 6.5);
    CHECK(call<int>(call_mod, 17, 5, 10) == 12);
    CHECK(scale_adapter({1, 2, 3}, 5).z == 15);

    for (int index = 0; index <= 2500; ++index) big.numbers[index] = index * one;
    void* const big_args[] = {&big};
    call_reverse(&reversed, big_args);
    for (int index = 0; index <= 2500; ++index) CHECK(reversed.numbers[index] == 2500 - index);
    reversed = reverse_adapter(reversed);
    for (int index = 0; index <= 2500; ++index) CHECK(reversed.numbers[index] == index);

    const Point scaled = scale({1, 2, 3}, -2);
    CHECK(scaled.x == -2 && scaled.y == -4 && scaled.z == -6);
    CHECK(measure(Text(7)) == 7);

    Square square;
    CHECK(call<int>(call_Shape_sides, static_cast<Shape*>(&square), 1) == 5);
#if !defined(_MSC_VER) || !defined(_M_IX86)
    Text text(3), result(0);
    int by = 4;
    void* const text_args[] = {&text, &by};
    call_longer(&result, text_args);
    CHECK(result.self == &result && result.value == 7);
#endif

#ifdef __cpp_exceptions
    CHECK(caught([] { call<Point>(call_scale, Point{}, short{0}); }) == 9);
    CHECK(caught([] { scale_adapter({}, 0); }) == 9);
    CHECK(caught([] { scale({}, 0); }) == 9);
#endif
    return 0;
}
