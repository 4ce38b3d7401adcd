#include "commands/call/memory.hpp"

#include <fmt/format.h>
#include <llvm/Support/MathExtras.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/input_error.hpp"
#include "model/limits.hpp"

namespace convoke::calling {
namespace {

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace

void CallMemory::Unmap::operator()(std::byte* start) const { munmap(start, size); }

std::span<std::byte> CallMemory::allocate_buffer(std::size_t size, std::size_t align) {
    if (size > limits::bytes - buffer_bytes_) {
        throw InputError(
            fmt::format("the call's buffers are past the limit of {} bytes in all. Use smaller ones.", limits::bytes));
    }
    buffer_bytes_ += size;
    return allocate(size, align);
}

std::span<std::byte> CallMemory::allocate(std::size_t size, std::size_t align) {
    const std::size_t usable = llvm::alignTo(size + align, page_size());
    void* start = mmap(nullptr, usable + page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        throw InputError("there is no memory for the call's values. Use fewer or smaller buffers.");
    std::byte* end = mappings_.emplace_back(static_cast<std::byte*>(start), Unmap{usable + page_size()}).get() + usable;
    mprotect(end, page_size(), PROT_NONE);
    return {end - size - reinterpret_cast<std::uintptr_t>(end - size) % align, size};
}

bool CallMemory::is_just_past_a_block(const void* address) const {
    return std::ranges::any_of(mappings_, [&](const auto& mapping) {
        const std::byte* end = mapping.get() + mapping.get_deleter().size;
        return address >= end - page_size() && address < end;
    });
}

std::string read_safely(const void* address, std::size_t size) {
    // The kernel reports a bad address to `write`, where reading it here would crash.
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) return {};
    std::string bytes;
    while (bytes.size() < size) {
        const std::uintptr_t next = reinterpret_cast<std::uintptr_t>(address) + bytes.size();
        std::string part(std::min(size - bytes.size(), page_size() - next % page_size()), '\0');
        if (write(ends[1], reinterpret_cast<const void*>(next), part.size()) <= 0 ||
            read(ends[0], part.data(), part.size()) <= 0)
            break;
        bytes += part;
    }
    close(ends[0]);
    close(ends[1]);
    return bytes;
}

}  // namespace convoke::calling
