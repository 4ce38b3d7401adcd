#include "os/memory.hpp"

#include <linux/membarrier.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace convoke::os {
namespace {

std::byte* map(std::size_t size) {
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? nullptr : static_cast<std::byte*>(pages);
}

int executable() {
#if defined(__aarch64__)
    if ((getauxval(AT_HWCAP2) & HWCAP2_BTI) != 0) return PROT_READ | PROT_EXEC | PROT_BTI;
#endif
    return PROT_READ | PROT_EXEC;
}

/// On every core. On RISC-V this is riscv_flush_icache, which also has the other threads run fence.i.
void flush_caches(std::span<std::byte> code) {
    auto* start = reinterpret_cast<char*>(code.data());
    __builtin___clear_cache(start, start + code.size());
}

/// An Arm core may run what it fetched before a flush, until its next context synchronization event.
void synchronize_threads() {
#if defined(__aarch64__) || defined(__arm__)
    syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
    syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
#endif
}

bool seal_and_move(std::span<std::byte> draft, std::byte* place) {
    if (mprotect(draft.data(), draft.size(), executable()) != 0) return false;
    // Other threads run the kept code from these pages as soon as they have moved.
    flush_caches(draft);
    return mremap(draft.data(), draft.size(), draft.size(), MREMAP_MAYMOVE | MREMAP_FIXED, place) != MAP_FAILED;
}

/// PR_SET_MDWE forbids a mapping to become executable, but lets a new one start so.
bool map_as_file(std::span<const std::byte> draft, std::byte* place) {
    // Writing past this limit would raise SIGXFSZ.
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < draft.size()) return false;
    const int file = memfd_create("convoke", MFD_CLOEXEC);
    if (file < 0) return false;
    // Plain system calls, because write and close are cancellation points and the caller holds a lock.
    const bool mapped = syscall(SYS_write, file, draft.data(), draft.size()) == static_cast<long>(draft.size()) &&
                        mmap(place, draft.size(), executable(), MAP_PRIVATE | MAP_FIXED, file, 0) != MAP_FAILED;
    syscall(SYS_close, file);
    return mapped;
}

}  // namespace

void* allocate(std::size_t size) { return std::malloc(size); }

void release(void* memory) { std::free(memory); }

std::byte* map_aligned(std::size_t size) {
    std::byte* pages = map(2 * size);
    if (pages == nullptr) return nullptr;
    const std::size_t before = -reinterpret_cast<std::uintptr_t>(pages) & (size - 1);
    if (before != 0) unmap({pages, before});
    unmap({pages + before + size, size - before});
    return pages + before;
}

void unmap(std::span<std::byte> pages) { munmap(pages.data(), pages.size()); }

bool publish_code(std::byte* place, std::span<const std::byte> code) {
    const int callers_errno = errno;
    const auto page = static_cast<std::size_t>(getpagesize());
    const std::size_t kept = reinterpret_cast<std::uintptr_t>(place) & (page - 1);
    const std::size_t size = (kept + code.size() + page - 1) & ~(page - 1);
    bool published = false;
    if (std::byte* draft = map(size)) {
        std::memcpy(draft, place - kept, kept);
        std::memcpy(draft + kept, code.data(), code.size());
        published = seal_and_move({draft, size}, place - kept);
        if (!published) {
            published = map_as_file({draft, size}, place - kept);
            unmap({draft, size});
        }
    }
    if (published) {
        flush_caches({place - kept, size});
        synchronize_threads();
    }
    errno = callers_errno;
    return published;
}

}  // namespace convoke::os
