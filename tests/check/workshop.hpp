#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace convoke::testing {

struct Reported {
    std::string function;
    std::string kind;
    std::string message;
    /// These are empty for null.
    std::string fix;
    std::string advice;
    std::vector<std::string> targets;
};

/// The JSON of `convoke check`.
struct Checked {
    int status = 0;
    std::int64_t checked = 0;
    std::int64_t undecided = 0;
    std::vector<Reported> findings{};
    /// Each undecided function, with its reason.
    std::map<std::string, std::string> open{};

    /// `placement+stack`, or `undecided`, or nothing. An empty target stands for any.
    [[nodiscard]] std::string verdict(const std::string& function, const std::string& target = {}) const;
    /// The messages and fixes of one function's findings.
    [[nodiscard]] std::string text(const std::string& function) const;
    /// The functions that have a finding of the kind, or of any other.
    [[nodiscard]] std::set<std::string> functions(std::string_view kind, bool is_of_kind = true) const;
};

/// A folder in which real compilers build what is checked. Its methods throw when a command fails.
class Workshop : public ScratchFolder {
public:
    /// Returns what the shell command printed.
    std::string shell(const std::string& command) const;  // NOLINT(modernize-use-nodiscard)
    /// Build the file `name` from C#, with Mono's compiler or with that of .NET 10.
    void mono(const std::string& name, const std::string& source, const std::string& options = {}) const;
    void dotnet(const std::string& name, const std::string& source, const std::string& options = {}) const;
    /// Runs a program that `dotnet` built.
    [[nodiscard]] std::string run_dotnet(const std::string& name) const;

    [[nodiscard]] Outcome run_check(std::vector<std::string> arguments) const;
    [[nodiscard]] Checked check(std::vector<std::string> arguments) const;
};

}  // namespace convoke::testing
