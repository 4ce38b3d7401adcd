// Calls a virtual method that takes and returns a std::string, knowing only its slot and its types.
#include <convoke/convoke.hpp>
#include <cstdio>
#include <string>

struct Greeter {
    virtual std::string greet(std::string name) const = 0;  // NOLINT(performance-unnecessary-value-param)
};

struct English : Greeter {
    std::string greet(std::string name) const override { return "Hello, " + std::move(name); }
};

int main() {
    const English english;
    const void* object = &english;

    const auto text = convoke::type_of<std::string>();
    const auto greet = convoke::CallPlan::method(text, {text}, {.slot = 0});
    if (!greet) {
        std::fprintf(stderr, "%s\n", greet.error());
        return 1;
    }
    const auto greeting = greet->call_virtual<std::string>(object, std::string("world"));
    std::puts(greeting.c_str());
}
