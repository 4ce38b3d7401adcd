// Stops under a debugger twice, behind a call and a callback: interpreted, and then compiled.
#include <convoke/convoke.hpp>

extern "C" [[gnu::noinline]] void innermost() { asm volatile(""); }

extern "C" [[gnu::noinline]] int outermost(const convoke::CallPlan& plan, int (*callback)(int)) {
    return plan.call<int>(callback, 1) - 1;
}

int main() try {
    const auto plan = convoke::CallPlan::of<int(int)>();
    const auto callback = convoke::Callback<int(int)>::make(*plan, [](void* result, void* const* args) {
        innermost();
        *static_cast<int*>(result) = *static_cast<int*>(args[0]);
    });
    return outermost(*plan, *callback) != 0 || plan->compile() != CONVOKE_OK || outermost(*plan, *callback) != 0;
} catch (const convoke::Error&) {
    return 2;
}
