// A lambda behind a variadic function pointer, and a va_list that goes through a plan.
#include <convoke/variadic.hpp>
#include <cstdio>
#include <string_view>

int main() {
    double total = 0;
    const auto add =
        convoke::make_variadic_callback<void(const char*, ...)>([&](std::string_view kinds, convoke::Varargs& rest) {
            for (const char kind : kinds) total += kind == 'i' ? rest.next<int>() : rest.next<double>();
        }).value();
    add.get()("idi", 1, 2.5, 3);

    const auto plan = convoke::CallPlan::of<int(const char*, void*)>().value();
    auto list = convoke::VarargsList::of("total", total).value();
    plan.call<int>(std::vprintf, "%s: %g\n", list.argument());
}
