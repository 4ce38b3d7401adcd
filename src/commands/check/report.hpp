#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "import/binding.hpp"

namespace convoke {

enum class FindingKind : std::uint8_t { convention, stack, placement, layout, missing };

inline constexpr auto finding_kinds =
    std::to_array<std::string_view>({"convention", "stack", "placement", "layout", "missing"});

constexpr std::string_view name_of(FindingKind kind) { return finding_kinds.at(static_cast<std::size_t>(kind)); }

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

/// One way in which a declaration is certainly wrong.
struct Finding {
    FindingKind kind{};
    /// The values that it is about: `stack`, `n`, `options->flags`.
    std::string subject{};
    /// What happens at run time, or at the link.
    std::string message{};
    /// What shows it, in sentences.
    std::vector<std::string> evidence{};
    Fix fix{};
    Site site{};
    /// All the targets on which it reads the same.
    std::vector<std::string_view> targets{};
    /// A baseline lists it.
    bool is_accepted = false;
};

/// What some evidence says about one declaration.
struct Verdict {
    std::vector<Finding> findings{};
    /// Why the evidence leaves the declaration open. Beside a finding it does not matter.
    std::string undecided{};
    std::vector<std::string> notes{};
};

/// One sentence from the first few of the clauses.
std::string sentence_of(std::span<const std::string> clauses);

struct Note {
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
    std::vector<Finding> findings{};
    /// With the reason.
    std::vector<Note> undecided{};
    /// Differences that do the call no harm.
    std::vector<Note> notes{};
    std::vector<Tally> tallies{};
    /// Lines of the baseline that match no finding.
    std::vector<std::string> stale{};

    [[nodiscard]] std::size_t total(std::size_t Tally::* count) const;
    [[nodiscard]] std::size_t checked() const { return total(&Tally::agreeing) + total(&Tally::faulty); }
    [[nodiscard]] std::size_t accepted() const;
};

}  // namespace convoke
