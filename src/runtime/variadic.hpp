#pragma once

#include <convoke/variadic.h>

#include <cstring>

#include "lower/va_step.hpp"

namespace convoke {

/// A real `va_list`, in any of the host's conventions.
class NativeList {
public:
    /// One whose arguments are all on the stack.
    NativeList(const VaLayout& layout, const std::byte* stack) {
        set(layout.stack_at, stack);
        if (!layout.is_pointer()) set_used(layout, {layout.integers.count, layout.vectors.count});
    }
    NativeList() = default;

    template <typename T>
    [[nodiscard]] T get(std::size_t offset) const {
        T value;
        std::memcpy(static_cast<void*>(&value), bytes_.data() + offset, sizeof(T));
        return value;
    }
    template <typename T>
    void set(std::size_t offset, T value) {
        std::memcpy(bytes_.data() + offset, static_cast<const void*>(&value), sizeof(T));
    }

    void set_used(const VaLayout& layout, VaUsed used) {
        set<std::int32_t>(layout.integers.counter_at, layout.integers.first + used.integers * layout.integers.stride);
        set<std::int32_t>(layout.vectors.counter_at, layout.vectors.first + used.vectors * layout.vectors.stride);
    }

    void* data() { return bytes_.data(); }

private:
    alignas(void*) std::array<std::byte, 4 * sizeof(void*)> bytes_{};
};

/// What a convoke_varargs holds.
struct [[gnu::may_alias]] VaPosition {
    Target target;
    Convention convention;
    NativeList native;
    /// Past the last stack slot, where that is known.
    const std::byte* end = nullptr;
    /// The copy that a callee is given to use up.
    NativeList lent{};

    [[nodiscard]] VaLayout layout() const { return va_layout_of(target, convention); }
};
static_assert(sizeof(VaPosition) <= sizeof(convoke_varargs) && alignof(VaPosition) <= alignof(convoke_varargs));

inline void store(convoke_varargs& to, const VaPosition& list) { std::memcpy(&to, &list, sizeof list); }

}  // namespace convoke
