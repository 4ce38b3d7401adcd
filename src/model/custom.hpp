#pragma once

#include <optional>
#include <span>

#include "model/registers.hpp"

namespace convoke {

/// Where a custom convention puts one value. Both registers make a pair, such as `edx:eax`. Neither
/// means the stack for a parameter, and C's place for the result. A register's `width` is that of
/// the part that was named: 1 for `al`, and 0 for `ah` and its like.
struct CustomPlace {
    Register low{};
    Register high{};

    friend constexpr bool operator==(CustomPlace, CustomPlace) = default;
};

struct CustomPlaces {
    /// Parameters past its end are on the stack.
    std::span<const CustomPlace> params{};
    CustomPlace result{};
    /// What the callee may change beside the result. Without it, what a C function may.
    std::optional<RegisterSet> spoiled{};
};

}  // namespace convoke
