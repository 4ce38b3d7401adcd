#include "commands/call/watch.hpp"

#include <cxxabi.h>
#include <fmt/format.h>
#include <llvm/Demangle/Demangle.h>

#include <cstdlib>
#include <utility>

#include "common/crash_guard.hpp"
#include "common/input_error.hpp"

namespace convoke::calling {
namespace {

constexpr int callee_failed = 1;

/// Whose code is running, for the handlers below, which take no arguments.
struct Running {
    const char* name = nullptr;
    const CallMemory* memory = nullptr;
} running;

/// Without the heap, which the callee may have damaged.
template <typename... Values>
[[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) {
    std::array<char, 1024> text{};
    const std::size_t size = fmt::format_to_n(text.data(), text.size(), format, std::forward<Values>(values)...).size;
    exit_saying(callee_failed, {text.data(), std::min(size, text.size())});
}

void report_crash(int signal, siginfo_t* details, void* /*context*/) {
    // What the callee printed comes first. Flushing may crash too, which leads here again.
    static bool has_flushed = false;
    if (!std::exchange(has_flushed, true)) std::fflush(stdout);

    const char* cause = signal == SIGABRT  ? "it aborted (SIGABRT)"
                        : signal == SIGFPE ? "an arithmetic fault, such as a division by zero (SIGFPE)"
                        : signal == SIGBUS ? "a bus error (SIGBUS)"
                        : signal == SIGILL ? "an illegal instruction (SIGILL)"
                                           : "a trap (SIGTRAP)";
    constexpr std::string_view advice = "Check the arguments, and that the declaration matches the library.";
    if (signal != SIGSEGV) fail("convoke: {} crashed: {}. {}\n", running.name, cause, advice);
    if (running.memory != nullptr && running.memory->is_just_past_a_block(details->si_addr)) {
        fail("convoke: {} crashed: it ran past the end of a buffer (SIGSEGV). Give it more room with out:N.\n",
             running.name);
    }
    fail("convoke: {} crashed: a segmentation fault at address {} (SIGSEGV). {}\n", running.name, details->si_addr,
         advice);
}

void report_exit(int status, void* /*unused*/) {
    if (running.name == nullptr) return;
    std::fflush(stdout);
    fail("convoke: {} did not return: it ended the process with status {}.\n", running.name, status);
}

/// Of the exception that is being handled.
std::string thrown_type() {
    const std::type_info* type = abi::__cxa_current_exception_type();
    if (type == nullptr) return "unknown";
    // GCC marks a type that is local to its file with a star.
    const std::string_view name = type->name();
    const std::string text = llvm::demangle(fmt::format("_ZTS{}", name.substr(name.starts_with('*') ? 1 : 0)));
    return text.substr(std::min(text.size(), std::string_view("typeinfo name for ").size()));
}

}  // namespace

void watch(const std::string& name, const CallMemory* memory, const std::function<void()>& action) {
    [[maybe_unused]] static const int registered = on_exit(report_exit, nullptr);
    const CrashGuard guard(report_crash);
    running = {name.c_str(), memory};
    try {
        action();
    } catch (const InputError&) {
        running = {};
        throw;
    } catch (const std::exception& error) {
        std::fflush(stdout);
        fail("convoke: {} threw a C++ exception of type {}: {:.512}\n", name, thrown_type(), error.what());
    } catch (...) {
        std::fflush(stdout);
        fail("convoke: {} threw a C++ exception of type {}.\n", name, thrown_type());
    }
    running = {};
}

}  // namespace convoke::calling
