#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace convoke::binary {

// What the name of an import tells of a function whose code is not at hand. Names may be decorated.

bool never_returns(std::string_view name);

/// Compilers call these between their prologue and their body, with the arguments still in place.
bool keeps_arguments(std::string_view name);

/// Microsoft's stack probe for x86-32, which takes `eax` off the stack pointer.
bool allocates_frame(std::string_view name);

/// Microsoft's helpers for x86-32 that build and remove the frame of a function with handlers.
bool builds_frame(std::string_view name);

/// How many named parameters a variadic function of POSIX or of Microsoft's C library has, of those that
/// take so few more that a compiler leaves no trace of the `...`.
std::optional<unsigned> named_parameters(std::string_view name);

/// `memcpy` and its like, with which compilers copy a large struct. They have three parameters.
bool copies_memory(std::string_view name);

/// How many integer registers one of Arm's helpers for arithmetic reads, or 0.
unsigned helper_registers(std::string_view name);

/// The N of `_f@N`: a first guess at what it pops.
std::optional<std::uint32_t> decorated_bytes(std::string_view name);

}  // namespace convoke::binary
