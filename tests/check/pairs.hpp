#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace convoke::testing {

/// Random functions `f0`, `f1` and so on, each as a caller declares it and, after a few changes, as its callee does.
struct Pairs {
    /// The caller's, then the callee's.
    std::array<std::string, 2> headers;
    /// A program of two C files. It makes each call in a process of its own, and prints the name of each function
    /// where a value, an address or the stack pointer is not what the other side meant. It goes by the names of
    /// parameters and members, and knows nothing of conventions.
    std::array<std::string, 2> sources;
};

Pairs make_pairs(std::uint32_t seed, std::size_t count, bool has_conventions);

}  // namespace convoke::testing
