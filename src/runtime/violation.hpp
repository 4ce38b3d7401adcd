#pragma once

#include <convoke/convoke.h>

#include "model/signature.hpp"

namespace convoke {

/// What a caller believed of the stack.
struct Promise {
    Convention convention;
    std::uint32_t stack_bytes;
    std::uint32_t pops;
};

/// Puts the violation's other fields into words.
void write_message(const Promise& promise, convoke_violation& violation);

}  // namespace convoke
