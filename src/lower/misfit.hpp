#pragma once

#include <string_view>

#include "model/target.hpp"

namespace convoke {

/// What a callee is likely to be, when it pops `popped` bytes and its caller expected another number.
constexpr std::string_view explain_pops(const Target& target, std::uint32_t stack_bytes, std::uint32_t expected,
                                        std::uint32_t popped) {
    if (target.architecture != Architecture::x86_32) return "no C convention here pops, so it is custom or broken";
    const bool pops_result_pointers = target.system != System::windows;
    if (popped == 0 && expected < stack_bytes) return "it returns no struct through a hidden pointer";
    if (popped == 0) return "it is cdecl, or takes no arguments";
    if (popped == 4 && pops_result_pointers && stack_bytes != 4)
        return "it returns a struct through a hidden pointer, or is stdcall with one argument";
    if (expected < stack_bytes && popped == stack_bytes) return "it is stdcall";
    if (popped > stack_bytes) return "it is stdcall or the like, and takes more arguments";
    return "it takes fewer arguments, or has some in registers as fastcall and thiscall do";
}

}  // namespace convoke
