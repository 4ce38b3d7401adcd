// Makes functions callable in other conventions, and binds their arguments.
#include <convoke/convoke.hpp>
#include <cstdio>

#if defined(__i386__)
#define FOREIGN __attribute__((stdcall))
#elif defined(__x86_64__) && !defined(_WIN32)
#define FOREIGN __attribute__((ms_abi))
#else
#define FOREIGN
#endif

struct Point {
    double x, y;
};

static Point scale(Point point, double by) { return {point.x * by, point.y * by}; }

static void print(Point point) { std::printf("%g %g\n", point.x, point.y); }

int main() {
    using Scale = Point(FOREIGN*)(Point, double);
    const auto foreign = convoke::adapt<Scale>(scale).value();
    print(foreign.get()({1, 2}, 3));

    const auto twice = convoke::adapt<Point(Point)>(scale, convoke::unbound, 2).value();
    print(twice.get()({1, 2}));

    int calls = 0;
    const convoke::Callback counted([&](Point point, double by) { return scale(point, by * ++calls); });
    const Scale pointer = counted;
    print(pointer({1, 2}, 5));

#if defined(__i386__) || defined(__x86_64__)
    // It stands in for optimised code that takes an argument in esi, and returns in ecx.
    const convoke::CallOptions custom{.convention = CONVOKE_USERCALL, .places = {"esi"}, .result_place = "ecx"};
    const auto made = convoke::Callback<int(int, int)>::make([](int a, int b) { return a - b; }, custom).value();
    const convoke::CodeAddress address = made.get();

    const auto plan = convoke::CallPlan::of<int(int, int)>(custom).value();
    const auto subtract = convoke::adapt<int(int, int)>(plan, address).value();
    return subtract.get()(7, 7);
#endif
}
