#pragma once

#include <array>
#include <csignal>
#include <string_view>
#include <vector>

namespace convoke {

/// While it lives, a crash in code that is not ours, a stack overflow included, goes to `report`.
/// After a crash nothing in the process can be trusted, so `report` ends with `exit_saying`.
class CrashGuard {
public:
    using Report = void(int signal, siginfo_t* details, void* context);

    explicit CrashGuard(Report* report);
    ~CrashGuard();
    CrashGuard(const CrashGuard&) = delete;
    CrashGuard& operator=(const CrashGuard&) = delete;

private:
    static constexpr auto signals = std::to_array({SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP});

    std::vector<char> stack_;
    stack_t previous_stack_{};
    std::array<struct sigaction, signals.size()> previous_actions_{};
};

/// Writes to standard error and ends the process at once. It is safe in a signal handler.
[[noreturn]] void exit_saying(int status, std::string_view message);

}  // namespace convoke
