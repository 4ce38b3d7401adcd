#pragma once

#include "commands/check/corrections.hpp"
#include "commands/check/verdict.hpp"

namespace convoke::check {

/// Two values that meet in a call.
struct Meeting {
    const Type* bound;
    const Type* native;
    /// As the declaration calls it, and its place among the declaration's parameters.
    std::string label;
    std::size_t index;
};

struct CallVerdict {
    Verdict verdict{};
    /// The library's side, with any variadic arguments. Not lowered when the verdict is undecided for that.
    Call native{};
    std::vector<Meeting> meetings{};
};

/// What `diff` finds between the two, less what cannot go wrong, as one problem for each kind.
/// Structs that differ in layout alone are left to the caller. The problems have no correction yet.
CallVerdict judge_call(const Declaration& bound, const Declaration& native, bool library_calls, bool is_managed);

}  // namespace convoke::check
