#pragma once

#include <memory>
#include <string>

#include "declaration/declaration.hpp"
#include "model/plan.hpp"

namespace convoke {

/// A function with its Plan: what `explain` shows and what `diff` compares.
struct Call {
    /// When `function.error` is set there is no Plan.
    Declaration function{};
    Plan plan{};
    /// The name in the object file, and what it would be under each linkage, if it can have one.
    std::string symbol{};
    std::string c_symbol{};
    std::string cxx_symbol{};
    /// Keeps `plan.params` alive.
    std::shared_ptr<Value[]> values{};

    [[nodiscard]] bool is_lowered() const { return function.error.empty(); }
};

/// Lowers a function for its target. A refusal becomes the function's `error`.
Call plan_call(Declaration function);

}  // namespace convoke
