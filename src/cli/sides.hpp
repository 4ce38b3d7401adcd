#pragma once

#include "cli/inputs.hpp"

namespace convoke::cli {

/// Says which side an error is about.
std::vector<Declaration> import_side(std::string_view side, const Source& source, const Selection& selection,
                                     const Target& target);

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

    /// All but `source`, which is positional.
    void add_to(std::vector<Option>& options);
    [[nodiscard]] bool is_given() const { return *this != CalleeOptions{}; }

    [[nodiscard]] Target resolve(const std::string& caller_target, const std::string& caller_compiler) const;
    /// `caller` is what was read from `caller_argument`, with the same options and selection.
    [[nodiscard]] std::vector<Declaration> import(const std::string& caller_argument, const Source& caller,
                                                  SourceOptions options, Selection selection,
                                                  const Target& resolved) const;

    friend bool operator==(const CalleeOptions&, const CalleeOptions&) = default;
};

}  // namespace convoke::cli
