#pragma once

#include <map>
#include <string>
#include <vector>

namespace convoke::harness {

/// How often each kind of trial has been made.
using Tally = std::map<std::string, std::size_t>;

/// What is wrong with one case. An empty text means nothing is.
struct Verdict {
    /// What differs from the Plan, when compiled code calls and when it is called.
    std::string as_caller{};
    std::string as_callee{};
    /// A refusal, a symbol, a layout, or source that does not compile.
    std::string other{};
    /// The compiler's own caller and callee fail with each other.
    bool contradicts_itself = false;
    /// The kinds of trial that it went through, in a row that has many.
    std::vector<std::string> tried{};
    /// Why the library declines the case, where it may.
    std::string refusal{};

    /// No Plan can suit both sides of a compiler that contradicts itself, but it must suit one.
    [[nodiscard]] bool is_failure() const {
        const int failed = static_cast<int>(!as_caller.empty()) + static_cast<int>(!as_callee.empty());
        return !other.empty() || failed > (contradicts_itself ? 1 : 0);
    }
};

}  // namespace convoke::harness
