// With no DLL of the compiler's, exceptions still pass through generated code.
#include <convoke/convoke.h>

int main() {
    convoke_plan* plan = nullptr;
    convoke_callback* callback = nullptr;
    convoke_plan_new(CONVOKE_DEFAULT, convoke_scalar(CONVOKE_I32), nullptr, 0, &plan);
    convoke_callback_new(plan, [](void*, void* const*, void*) { throw 0; }, nullptr, &callback);
    if (convoke_plan_compile(plan) != CONVOKE_OK) return 1;
    try {
        int result = 0;
        convoke_call(plan, convoke_callback_address(callback), &result, nullptr);
    } catch (const int status) {
        return status;
    }
    return 1;
}
