// Stands between the libraries and the system, by the linker's --wrap.

#include "faults.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "os/lock.hpp"

using convoke::stress::faults;

namespace {

bool fails() {
    const long request = faults.requests++;
    if (request < faults.first_failure || request > faults.last_failure) return false;
    errno = ENOMEM;
    return true;
}

/// An allocator may have a lock of its own, which a handler of `fork` takes.
void note_heap_use() {
    if (!convoke::os::Lock(convoke::os::Lock::Patience::give_up)) ++faults.held.locks_across_heap;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {

decltype(malloc) __real_malloc;
decltype(free) __real_free;
decltype(mmap) __real_mmap;
decltype(munmap) __real_munmap;
decltype(mprotect) __real_mprotect;
decltype(mremap) __real_mremap;
decltype(memfd_create) __real_memfd_create;
decltype(syscall) __real_syscall;

void* __wrap_malloc(size_t size) {
    note_heap_use();
    if (fails()) return nullptr;
    ++faults.held.blocks;
    return __real_malloc(size);
}

void __wrap_free(void* block) {
    note_heap_use();
    if (block != nullptr) --faults.held.blocks;
    __real_free(block);
}

void* __wrap_mmap(void* place, size_t size, int protection, int flags, int file, off_t offset) {
    if (fails()) return MAP_FAILED;
    if ((flags & MAP_FIXED) == 0) faults.held.mapped_bytes += static_cast<long>(size);
    return __real_mmap(place, size, protection, flags, file, offset);
}

int __wrap_munmap(void* place, size_t size) {
    faults.held.mapped_bytes -= static_cast<long>(size);
    return __real_munmap(place, size);
}

int __wrap_mprotect(void* place, size_t size, int protection) {
    return faults.refuses_mprotect || fails() ? -1 : __real_mprotect(place, size, protection);
}

void* __wrap_mremap(void* from, size_t size, size_t new_size, int flags, void* to) {
    if (fails()) return MAP_FAILED;
    faults.held.mapped_bytes -= static_cast<long>(size);
    return __real_mremap(from, size, new_size, flags, to);
}

int __wrap_memfd_create(const char* name, unsigned flags) {
    if (fails()) return -1;
    ++faults.held.files;
    return __real_memfd_create(name, flags);
}

long __wrap_syscall(long number, long first, long second, long third) {
    if (number == SYS_close) --faults.held.files;
    return number == SYS_write && fails() ? -1 : __real_syscall(number, first, second, third);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
