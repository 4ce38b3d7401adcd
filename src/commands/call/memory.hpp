#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace convoke::calling {

/// Zeroed blocks for one call. Each ends at a page that cannot be touched, so that a callee that
/// overruns its buffer is caught at once and damages nothing.
class CallMemory {
public:
    /// For an argument or the result, which the limits of a signature bound. Both throw InputError.
    std::span<std::byte> allocate(std::size_t size, std::size_t align);
    /// For what a pointer leads to. The buffers of a call share one limit.
    std::span<std::byte> allocate_buffer(std::size_t size, std::size_t align);
    /// Whether the address is in the page after one of the blocks.
    [[nodiscard]] bool is_just_past_a_block(const void* address) const;

private:
    struct Unmap {
        std::size_t size;
        void operator()(std::byte* start) const;
    };
    std::vector<std::unique_ptr<std::byte, Unmap>> mappings_;
    std::size_t buffer_bytes_ = 0;
};

/// The bytes at an address that a callee gave, up to `size` or to the first that cannot be read.
std::string read_safely(const void* address, std::size_t size);

}  // namespace convoke::calling
