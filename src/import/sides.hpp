#pragma once

#include <utility>

#include "import/source.hpp"

namespace convoke {

/// What a caller believes and what its callee does, each from its own source.
struct Sides {
    struct One {
        Source source{};
        Selection selection{};
        Target target{};
    };

    One caller{};
    One callee{};
    /// The callee's `varargs` are its own, and not just the caller's.
    bool are_reads_known = false;
};

/// The caller's functions and the callee's. An InputError says which side it is about.
std::pair<std::vector<Declaration>, std::vector<Declaration>> import_sides(const Sides& sides);

}  // namespace convoke
