// For 32-bit x86: a cdecl function that takes nothing, cast to a stdcall pointer that takes an argument. Nobody pops
// that argument, so without the guard an optimised caller returns to a wrong address.
#include <convoke/convoke.hpp>
#include <cstdio>

static void work() { std::puts("working"); }

int main() {
    using Routine = long(__attribute__((stdcall))*)(void*);
    const auto lie = reinterpret_cast<Routine>(reinterpret_cast<void*>(&work));

    const auto plan = convoke::CallPlan::of<Routine>().value();
    const auto outcome = convoke::guarded_call<long>(plan, lie, nullptr);
    if (outcome.violation) std::puts(outcome.violation->message);

    const auto guarded = convoke::guard(lie, [](const convoke::Violation& violation) {
                             std::printf("the stack was off by %d\n", static_cast<int>(violation.stack_drift));
                         }).value();
    const Routine routine = guarded;
    routine(nullptr);
}
