// What a pointer to a method holds, by section 2.3 of the Itanium C++ ABI.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace convoke {

/// How a method is reached.
struct MethodPlace {
    /// Null for a virtual method.
    void (*function)() = nullptr;
    std::optional<std::size_t> slot{};
    /// From the pointer's class to the base that declares the method.
    std::ptrdiff_t this_offset = 0;
};

template <typename Method>
    requires std::is_member_function_pointer_v<Method>
MethodPlace place_of(Method method) {
#ifdef _MSC_VER
    static_assert(sizeof(Method) == 0, "Microsoft's ABI keeps no slot in a pointer to a method: give the slot");
#endif
    struct Words {
        std::uintptr_t pointer;
        std::ptrdiff_t adjustment;
    };
    const auto [pointer, adjustment] = std::bit_cast<Words>(method);
#if defined(__arm__) || defined(__aarch64__)
    // The address of a Thumb function is odd, so Arm's ABIs mark a virtual method in the other word.
    const bool is_virtual = (adjustment & 1) != 0;
    const std::ptrdiff_t this_offset = adjustment >> 1;
#else
    const bool is_virtual = (pointer & 1) != 0;
    const std::ptrdiff_t this_offset = adjustment;
#endif
    if (is_virtual) return {nullptr, pointer / sizeof(void*), this_offset};
    return {reinterpret_cast<void (*)()>(pointer), std::nullopt, this_offset};
}

}  // namespace convoke
