#pragma once

#include <alloca.h>

#include <memory>
#include <span>
#include <utility>

#include "os/memory.hpp"

namespace convoke::libffi {

/// Memory for one translation. It is on the stack, unless it is large and the heap has room.
class Workspace {
public:
    /// Runs `work(workspace)`, again and with more room for as long as that runs out. False if that fails, or needs
    /// more than `most_on_stack` bytes that the heap does not have.
    template <typename Work>
    static bool run(std::size_t size, std::size_t most_on_stack, Work work) {
        for (;; size *= 2) {
            Workspace workspace(size);
            if (workspace.heap_ == nullptr && size > most_on_stack) return false;
            const bool succeeded = workspace.lend(work);
            workspace.give_back();
            if (!workspace.has_run_out_) return succeeded;
        }
    }

    /// Null when it has run out.
    template <typename T>
    T* take(std::size_t count) {
        const std::size_t bytes = (count * sizeof(T) + align - 1) / align * align;
        has_run_out_ = has_run_out_ || bytes > size_;
        if (has_run_out_) return nullptr;
        size_ -= bytes;
        auto* items = reinterpret_cast<T*>(start_ + size_);
        std::uninitialized_default_construct_n(items, count);
        return items;
    }

    /// Work that may never return calls this first.
    void give_back() {
        if (heap_ != nullptr) os::release(std::exchange(heap_, nullptr));
    }

private:
    static constexpr std::size_t align = 8;
    static constexpr std::size_t little = 16 << 10;

    explicit Workspace(std::size_t size)
        : heap_(size > little ? os::allocate(size) : nullptr), size_(size / align * align) {}

    template <typename Work>
    [[gnu::noinline]] bool lend(Work& work) {
        start_ = static_cast<std::byte*>(heap_ != nullptr ? heap_ : alloca(size_));
        return work(*this);
    }

    void* heap_;
    std::byte* start_ = nullptr;
    std::size_t size_;
    bool has_run_out_ = false;
};

}  // namespace convoke::libffi
