#include "commands/call/invoke.hpp"

#include <cerrno>

#include "commands/call/watch.hpp"

namespace convoke::cli {

CallOutcome invoke(const headers::Binding& binding, void* result, void* const* arguments, const CallMemory& memory,
                   bool is_guarded, const std::function<void()>& read_result) {
    const convoke_plan* plan = binding.plan.get();
    // Where executable memory is refused, the call is interpreted.
    CallOutcome outcome{.is_compiled = convoke_plan_compile(plan) == CONVOKE_OK};
    const std::string& name = binding.call.function.name;
    convoke_status verdict = CONVOKE_OK;
    convoke_violation violation;
    watch(name, &memory, [&] {
        errno = 0;
        if (is_guarded) {
            verdict = convoke_guarded_call(plan, binding.address, result, arguments, &violation);
        } else {
            convoke_call(plan, binding.address, result, arguments);
        }
        outcome.error_number = errno;
    });
    if (verdict != CONVOKE_OK) outcome.violation = violation.message;

    read_result();
    watch("the destructor of " + name + "'s result", &memory, [&] {
        // After a violation, the result may never have been constructed.
        if (!outcome.violation) binding.destroy_result(result);
        outcome.left_line_open = stdout->_IO_write_ptr > stdout->_IO_write_base && stdout->_IO_write_ptr[-1] != '\n';
        std::fflush(stdout);
    });
    return outcome;
}

}  // namespace convoke::cli
