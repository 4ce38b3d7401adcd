// A static array in place of a heap. It is a row of blocks, each with its header, and the first that fits is taken.

#include <array>
#include <cstdint>

#include "os/lock.hpp"
#include "os/memory.hpp"

namespace convoke::os {
namespace {

struct alignas(std::max_align_t) Header {
    /// In units of a header, this one included. 0 until first use, so that the pool takes no flash.
    std::size_t length;
    bool is_taken;
};

std::array<Header, CONVOKE_POOL_BYTES / sizeof(Header)> pool;

}  // namespace

void* allocate(std::size_t size) {
    if (size > sizeof pool) return nullptr;
    const std::size_t wanted = 1 + (size + sizeof(Header) - 1) / sizeof(Header);
    const Lock lock;
    if (pool.front().length == 0) pool.front().length = pool.size();
    for (Header* block = pool.begin(); block != pool.end(); block += block->length) {
        if (block->is_taken) continue;
        while (block + block->length != pool.end() && !block[block->length].is_taken)
            block->length += block[block->length].length;
        if (block->length < wanted) continue;
        if (block->length > wanted) block[wanted] = {block->length - wanted, false};
        *block = {wanted, true};
        return block + 1;
    }
    return nullptr;
}

void release(void* memory) {
    const Lock lock;
    if (memory != nullptr) static_cast<Header*>(memory)[-1].is_taken = false;
}

}  // namespace convoke::os
