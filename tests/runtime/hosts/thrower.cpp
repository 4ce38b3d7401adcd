// Exceptions pass two calls, each of which must destroy its argument. It needs nothing of the C++ library but
// exceptions.

#include <convoke/convoke.hpp>
#include <cstdio>

namespace {

convoke_plan* plan;
int destroyed;

void call(void (*function)()) {
    int value = 0;
    void* args[] = {&value};
    int result = 0;
    convoke_call(plan, function, &result, args);
}

/// It has an exception of its own, while another passes.
void destroy(void* /*object*/, void* /*user*/) {
    try {
        throw 'x';
    } catch (char) {
        ++destroyed;
    }
}

bool is_caught_and_cleaned_up() {
    destroyed = 0;
    try {
        call([] { call([] { throw 42; }); });
    } catch (int thrown) {
        call([] {});
        return thrown == 42 && destroyed == 3;
    }
    return false;
}

bool is_caught_through_a_typed_call() {
    try {
        convoke::CallPlan::make(CONVOKE_VOID, {CONVOKE_I32})->call<void>(+[](int value) { throw value; }, 7);
    } catch (int thrown) {
        return thrown == 7;
    } catch (const convoke::Error& error) {
        std::puts(error.what());
    }
    return false;
}

}  // namespace

int main() {
    const convoke_type* number = convoke_scalar(CONVOKE_I32);
    const convoke_lifetime lifetime{nullptr, destroy, nullptr};
    convoke_type* members = nullptr;
    convoke_type* object = nullptr;
    convoke_struct_new(&number, 1, &members);
    convoke_class_new(members, CONVOKE_DESTRUCTOR, &lifetime, &object);
    if (convoke_plan_new(CONVOKE_DEFAULT, number, &object, 1, &plan) != CONVOKE_OK) return 2;
    const bool interpreted = is_caught_and_cleaned_up();
    const bool compiled = convoke_plan_compile(plan) == CONVOKE_OK && is_caught_and_cleaned_up();
    const bool typed = is_caught_through_a_typed_call();
    std::printf("interpreted: %d, compiled: %d, typed: %d\n", interpreted, compiled, typed);
    return interpreted && compiled && typed ? 0 : 1;
}
