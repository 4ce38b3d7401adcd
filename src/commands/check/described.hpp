#pragma once

#include "commands/check/code.hpp"

namespace convoke::check {

/// The signatures that a binary's function may have. A declaration is right if it agrees with any.
struct Described {
    std::vector<Declaration> candidates{};
    /// "The debug information of libz.so has".
    std::string source{};
};

/// From debug information, or else from a C++ name. Where neither records the convention, it is the
/// declared one unless the code contradicts that.
Described describe_function(const Import& declared, const Sighting& sighting, const std::optional<Declaration>& debug,
                            const Target& built_for);

}  // namespace convoke::check
