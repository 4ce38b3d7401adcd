/* Each call through a pointer here first reads the bytes before the function. */

#include "both.h"

int main(void) {
    const convoke_plan* plan = unary_plan();
    ffi_cif cif;
    prepare_unary(&cif);
    for (int i = 0; i < 20000; ++i) {
        convoke_callback* adapter = NULL;
        REQUIRE(convoke_adapter_new(plan, plan, (void (*)(void))negate, NULL, &adapter) == CONVOKE_OK);
        REQUIRE(((unary*)convoke_callback_address(adapter))(i) == -i);
        REQUIRE(negating_callback(plan)(i) == -i);
        REQUIRE(negating_closure(&cif)(i) == -i);
        int result = 0;
        convoke_call(plan, (void (*)(void))negate, &result, (void*[]){&i});
        REQUIRE(result == -i);
    }
}
