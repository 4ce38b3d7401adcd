#pragma once

#include <string>
#include <vector>

#include "import/source.hpp"
#include "report/answer.hpp"

namespace convoke {

/// A file, or text, on either side.
struct CheckInput {
    std::string path{};
    /// Unless it is a binary or an assembly.
    std::optional<Source> source{};
};

struct CheckRequest {
    CheckInput declarations{};
    Selection selection{};
    std::vector<CheckInput> against{};
    /// The caller's.
    std::vector<Target> targets{};
    /// Else `targets` is only the default, and each binary's platform replaces it.
    bool are_targets_named = false;
    /// Those of `targets` that the two sides cannot meet on are left out, and not refused.
    bool takes_any_target = false;
    std::optional<Compiler> compiler{};
    /// How a header's library is built, if not as the caller is.
    std::optional<Target> against_target{};
    std::optional<Compiler> against_compiler{};
    /// The libraries of the binding that the files stand for. Empty leaves that to their names and exports.
    std::vector<std::string> libraries{};
    /// More assemblies with the binding's types, or folders of them.
    std::vector<std::string> references{};
    /// The files of accepted findings to read and to write.
    std::string baseline{};
    std::string new_baseline{};
    bool is_verbose = false;
    /// The tool's, for SARIF.
    std::string_view version{};

    /// The first source, whose flags say how the program is built.
    [[nodiscard]] Source first_source() const;
};

/// Whether a file is to be read as text. Throws InputError for a broken assembly.
bool is_source(const std::string& path);

/// Throws InputError, also when no declaration has anything to do with the files.
Answer answer_check(const CheckRequest& request, const OutputForm& form);

}  // namespace convoke
