#pragma once

#include <initializer_list>
#include <string>

#include "declaration/call.hpp"

namespace convoke::testing {

/// A declaration, and its Plan in one line: `(rdi, xmm0 rsi, +8) -> rax, al 1, pops 8`.
///
/// A value is its pieces' places. `-` is no place. `&` marks the address of a copy or of room for
/// the result, `&&` that of a C++ object, and `new` an object that is built in its slot. A refusal
/// is its message, of which `expected` need only be the end.
struct Placement {
    std::string source;
    std::string expected;
    std::string varargs{};
};

/// The last function that the source declares.
Call call_of(const Target& target, const std::string& source, const std::string& varargs = {});

std::string placement_of(const Call& call);

void expect_placements(const Target& target, std::initializer_list<Placement> table);

}  // namespace convoke::testing
