#include <windows.h>

#include <cstdint>
#include <cstdlib>

#include "os/lock.hpp"
#include "os/memory.hpp"
#include "os/windows/arena.hpp"
#include "os/windows/errors.hpp"

namespace convoke::os {
namespace {

SRWLOCK mutex = SRWLOCK_INIT;

bool seal(std::byte* pages, std::size_t size) {
    DWORD before = 0;
    return VirtualProtect(pages, size, PAGE_EXECUTE_READ, &before) != 0;
}

}  // namespace

bool Lock::acquire(Patience patience) {
    if (patience == Patience::give_up) return TryAcquireSRWLockExclusive(&mutex) != 0;
    AcquireSRWLockExclusive(&mutex);
    return true;
}

void Lock::release() { ReleaseSRWLockExclusive(&mutex); }

void* allocate(std::size_t size) { return std::malloc(size); }

void release(void* memory) { std::free(memory); }

std::byte* map_aligned(std::size_t size) {
    // Part of a reservation cannot be given back, so the rest stays reserved.
    auto* reserved = static_cast<std::byte*>(VirtualAlloc(nullptr, 2 * size, MEM_RESERVE, PAGE_NOACCESS));
    if (reserved == nullptr) return nullptr;
    std::byte* start = reserved + (-reinterpret_cast<std::uintptr_t>(reserved) & (size - 1));
    if (VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE) != nullptr) return start;
    unmap({start, size});
    return nullptr;
}

void unmap(std::span<std::byte> pages) {
    MEMORY_BASIC_INFORMATION region{};
    VirtualQuery(pages.data(), &region, sizeof region);
    VirtualFree(region.AllocationBase, 0, MEM_RELEASE);
}

bool publish_code(std::byte* place, std::span<const std::byte> code) {
    const KeptErrors kept;
    const bool is_published = place == code.data() ? seal(place, code.size()) : Arena::publish(place, code);
    if (is_published) FlushInstructionCache(GetCurrentProcess(), place, code.size());
    return is_published;
}

}  // namespace convoke::os
