#include "common/crash_guard.hpp"

#include <unistd.h>

#include <tuple>

namespace convoke {

CrashGuard::CrashGuard(Report* report) : stack_(1 << 16) {
    const stack_t stack{.ss_sp = stack_.data(), .ss_flags = 0, .ss_size = stack_.size()};
    sigaltstack(&stack, &previous_stack_);
    struct sigaction action{};
    action.sa_sigaction = report;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (std::size_t index = 0; index < signals.size(); ++index)
        sigaction(signals[index], &action, &previous_actions_[index]);
}

CrashGuard::~CrashGuard() {
    for (std::size_t index = 0; index < signals.size(); ++index)
        sigaction(signals[index], &previous_actions_[index], nullptr);
    sigaltstack(&previous_stack_, nullptr);
}

void exit_saying(int status, std::string_view message) {
    std::ignore = write(STDERR_FILENO, message.data(), message.size());
    _exit(status);
}

}  // namespace convoke
