#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "os/memory.hpp"

namespace convoke {

/// A short-lived array: on the stack when it is small, as nearly all are, and else on the heap.
template <typename T, std::size_t few = os::has_executable_memory ? 16 : 8>
class Scratch {
public:
    explicit Scratch(std::size_t count)
        : items_(static_cast<T*>(count <= few ? static_cast<void*>(local_) : os::allocate(count * sizeof(T))), count) {
        if (*this) std::uninitialized_default_construct(items_.begin(), items_.end());
    }
    ~Scratch() {
        if (*this) std::destroy(items_.begin(), items_.end());
        if (items_.size() > few) os::release(items_.data());
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    /// False when memory ran out.
    explicit operator bool() const { return items_.data() != nullptr; }
    [[nodiscard]] std::span<T> items() const { return items_; }

private:
    alignas(T) std::byte local_[few * sizeof(T)];
    std::span<T> items_;
};

}  // namespace convoke
