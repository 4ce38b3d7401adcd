#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "binary/binary.hpp"
#include "declaration/call.hpp"
#include "import/dotnet/imports.hpp"

namespace convoke {

enum class ProblemKind : std::uint8_t { convention, stack, placement, layout, missing };

inline constexpr auto problem_kinds =
    std::to_array<std::string_view>({"convention", "stack", "placement", "layout", "missing"});

constexpr std::string_view name_of(ProblemKind kind) { return problem_kinds.at(static_cast<std::size_t>(kind)); }

/// One way in which a declaration is certainly wrong.
struct Problem {
    ProblemKind kind{};
    /// The values that it is about: `stack`, `n`, `options->flags`.
    std::string subject{};
    /// What happens at run time, or at the link.
    std::string message{};
    /// What shows it, in sentences.
    std::vector<std::string> evidence{};
    /// The corrected declaration, and what to do besides or instead. At least one is set.
    std::string corrected{};
    std::string advice{};

    friend bool operator==(const Problem&, const Problem&) = default;
};

/// Which declaration something is about.
struct Site {
    std::string function{};
    /// With the class, for a method of an assembly.
    std::string qualified{};
    std::string declaration{};
    std::string file{};
    std::uint32_t line = 0;

    friend auto operator<=>(const Site&, const Site&) = default;
};

struct CheckFinding {
    Site site{};
    Problem problem{};
    /// All the targets on which it reads the same.
    std::vector<std::string_view> targets{};
    /// A baseline lists it.
    bool is_accepted = false;
};

struct CheckRemark {
    Site site{};
    std::string_view target{};
    std::string text{};
};

/// Declarations, each counted once.
struct Tally {
    std::string_view target{};
    std::size_t agreeing = 0;
    std::size_t faulty = 0;
    std::size_t undecided = 0;
    /// They belong to other libraries than those given.
    std::size_t elsewhere = 0;
};

struct CheckReport {
    std::vector<CheckFinding> findings{};
    /// With the reason.
    std::vector<CheckRemark> undecided{};
    /// Differences that do the call no harm.
    std::vector<CheckRemark> notes{};
    std::vector<Tally> tallies{};
    /// Lines of the baseline that match no finding.
    std::vector<std::string> stale{};

    [[nodiscard]] std::size_t total(std::size_t Tally::* count) const;
    [[nodiscard]] std::size_t checked() const { return total(&Tally::agreeing) + total(&Tally::faulty); }
    [[nodiscard]] std::size_t accepted() const;
};

/// What a caller believes.
struct Caller {
    Call call{};
    /// Of a method in an assembly. Its function has moved into `call`.
    std::optional<dotnet::Import> import{};
    /// The user vouches that the given libraries should have it. Else it may be another library's.
    bool is_expected = true;
};

struct Header {
    /// The path, or what stands for text.
    std::string name{};
    std::vector<Declaration> functions{};
};

/// All that is known of the callees on one target.
struct Against {
    std::vector<Header> headers{};
    std::vector<const Binary*> binaries{};
    /// The names in `DllImport` that the files stand for. Empty leaves that to their names and exports.
    std::vector<std::string> libraries{};
    /// Nobody said which compiler builds the caller, so the library's own is taken to.
    bool is_compiler_open = false;
    /// The declarations as a compiler for another target reads them. Empty when it cannot.
    std::function<std::vector<Declaration>(const Target&)> redeclare{};
    /// Told how many declarations are done.
    std::function<void(std::size_t)> progress{};
};

/// Whether code for `target` could link to or load the binary at all.
bool serves(const Binary& binary, const Target& target);

/// Adds what holds on one target to the report.
void check_declarations(std::span<const Caller> declarations, const Target& target, const Against& against,
                        CheckReport& report);

/// What stands for a finding on one target in a baseline. No line number or wording is part of it.
std::string baseline_entry(const CheckFinding& finding, std::string_view target);

std::string write_baseline(const CheckReport& report);

/// Marks the findings that the baseline lists. Throws InputError for a line that is no entry.
void accept_baseline(CheckReport& report, std::string_view baseline, std::string_view path);

}  // namespace convoke
