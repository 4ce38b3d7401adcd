#pragma once

#include "cli/inputs.hpp"
#include "import/sides.hpp"

namespace convoke::cli {

/// How a callee's side differs from its caller's: a second source, and the `--callee-` options.
struct CalleeOptions {
    std::string source;
    std::string target;
    std::string compiler;
    std::string language;
    std::string default_convention;
    /// A list, so that an empty value differs from none.
    std::vector<std::string> varargs;
    std::vector<std::string> functions;
    std::vector<std::string> defines;

    friend bool operator==(const CalleeOptions&, const CalleeOptions&) = default;
};

/// The caller's options, which hold for the callee too unless it has its own.
struct SideOptions {
    std::string source;
    std::string target;
    std::string compiler;
    Selection selection;
    SourceOptions source_options;
    CalleeOptions callee;

    /// All but the two sources, `--target` and `--compiler`.
    void add_to(std::vector<Option>& options);
    [[nodiscard]] Sides read() const;
};

}  // namespace convoke::cli
