#include <cstdint>

#include "os/finally.hpp"
#include "os/lock.hpp"

namespace convoke::os {
namespace {

/// The lock masks interrupts, so nobody waits for it. The pool takes it again while the runtime holds it.
std::uint32_t depth;
std::uint32_t outer_mask;

}  // namespace

bool Lock::acquire(Patience /*patience*/) {
    std::uint32_t mask = 0;
    asm volatile("mrs %0, primask\n\tcpsid i" : "=r"(mask) : : "memory");
    if (depth++ == 0) outer_mask = mask;
    return true;
}

void Lock::release() {
    if (--depth == 0) asm volatile("msr primask, %0" : : "r"(outer_mask) : "memory");
}

// No exception passes here: the library has no unwind tables in firmware.
void convoke_finally(void (*body)(void*), void* body_context, void (*cleanup)(void*), void* cleanup_context) {
    body(body_context);
    cleanup(cleanup_context);
}

}  // namespace convoke::os
