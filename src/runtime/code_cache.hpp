#pragma once

#include <convoke/convoke.h>

#include "isa/gates.hpp"
#include "isa/stubs.hpp"
#include "os/lock.hpp"
#include "os/memory.hpp"

namespace convoke {

/// No more executable memory is made. It is under the lock.
inline constinit bool stays_interpreted = false;

using StubSource = isa::Code (*)(const isa::Setting& setting, const void* subject);

convoke_status compile_stub(const os::Lock& held, StubSource write, const void* subject, const void** code);

/// Finds or makes the machine code that `write(setting, subject)` gives, and stores its address in `entry`.
/// Equal code is shared, and none is ever freed. Allocates nothing, so a call in a signal handler may lead here.
template <auto write, typename Subject, typename Pointer>
convoke_status compile(const os::Lock& held, const Subject& subject, std::atomic<Pointer>& entry) {
    if constexpr (os::has_executable_memory) {
        const auto source = [](const isa::Setting& setting, const void* erased) {
            return write(setting, *static_cast<const Subject*>(erased));
        };
        const void* code = nullptr;
        if (const convoke_status status = compile_stub(held, source, &subject, &code)) return status;
        entry.store(reinterpret_cast<Pointer>(const_cast<void*>(code)), std::memory_order_release);
        return CONVOKE_OK;
    } else {
        return CONVOKE_NO_EXECUTABLE_MEMORY;
    }
}

/// Counts interpreted uses, until there have been enough to repay compiling.
class Warmth {
public:
    /// Runs `compile(lock)` on the use that makes it hot. Racing threads may lose a count or compile
    /// twice, and neither matters.
    template <typename Compile>
    void count(Compile compile, std::size_t uses = 1) {
        const std::uint32_t left = left_.load(std::memory_order_relaxed);
        if (left == 0 || !os::has_executable_memory) return;
        if (left > uses) return left_.store(left - static_cast<std::uint32_t>(uses), std::memory_order_relaxed);
        // The holder may be the very code that a signal interrupted, so the next use tries again.
        const os::Lock lock(os::Lock::Patience::give_up);
        if (!lock) return;
        compile(lock);
        settle();
    }

    /// Makes the next use the one.
    void hasten() { left_.store(is_settled() ? 0 : 1, std::memory_order_relaxed); }
    void settle() { left_.store(0, std::memory_order_relaxed); }
    [[nodiscard]] bool is_settled() const { return left_.load(std::memory_order_relaxed) == 0; }

private:
    /// By then, interpreting has cost about what compiling does.
    std::atomic<std::uint32_t> left_ = 250;
};

}  // namespace convoke
