// A union does not show its members, so the program describes them.

#include <convoke/convoke.hpp>
#include <cstdio>

union Number {
    double real;
    int whole;
};

template <>
struct convoke::Describe<Number> {
    static DataType type() { return DataType::union_of({CONVOKE_F64, CONVOKE_I32}); }
};

static int whole_of(Number number) { return number.whole; }

int main() {
    const auto plan = convoke::CallPlan::of<int(Number)>();
    if (!plan) return 1;
    std::printf("%d\n", plan->call<int>(whole_of, Number{.whole = 7}));
}
