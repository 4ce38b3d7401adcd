#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "declaration/call.hpp"

namespace convoke {

/// A processor, with the frame that the target's compiler makes on it.
struct Machine : ArchitectureFacts {
    /// How real frames depart from this one.
    std::string_view caveat;

    /// Elsewhere the caller makes room once, and stores into it.
    [[nodiscard]] bool pushes_arguments() const { return architecture == Architecture::x86_32; }
    /// A `stack` offset as the callee sees it after the prologue: `[ebp+8]`.
    [[nodiscard]] std::string frame_address(std::int64_t stack) const;
    /// The instructions that raise the stack pointer, or lower it for a negative count.
    [[nodiscard]] std::string move_stack(std::int64_t bytes) const;
};

Machine machine_of(const Target& target);

/// By how much the caller lowers the stack pointer, and how much of that it gives back itself.
std::uint32_t reserved_bytes(const Call& call);
std::uint32_t caller_pops(const Call& call);

/// `ret 8`, `bx lr`.
std::string return_instruction(const Call& call);

/// The name of the part of a register that holds a Plan's constant: `al`.
std::string constant_name(const Call& call);

}  // namespace convoke
