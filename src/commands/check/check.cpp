#include "commands/check/check.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <numeric>
#include <set>

#include "commands/check/witness.hpp"
#include "common/input_error.hpp"

namespace convoke {
namespace {

using check::Verdict;
using Witnesses = std::vector<std::unique_ptr<check::Witness>>;

Site site_of(const Caller& declared) {
    const Declaration& function = declared.call.function;
    return {function.name, declared.import ? declared.import->owner + "." + function.name : function.name,
            function.declaration, function.file, function.line};
}

/// Problems outrank agreement, and agreement outranks silence. Of equals the first stays, so a header
/// speaks before a binary.
void weigh(std::optional<Verdict>& best, std::optional<Verdict> next) {
    const auto rank = [](const Verdict& verdict) {
        return !verdict.problems.empty() ? 2 : verdict.undecided.empty() ? 1 : 0;
    };
    if (next && (!best || rank(*next) > rank(*best))) best = std::move(next);
}

std::optional<Verdict> examine(const Caller& declared, const Witnesses& headers, const Witnesses& binaries) {
    std::optional<Verdict> declared_as;
    std::optional<Verdict> built_as;
    for (const auto& header : headers) weigh(declared_as, header->examine(declared));
    for (const auto& binary : binaries) weigh(built_as, binary->examine(declared));
    if (!built_as) {
        for (const auto& binary : binaries) {
            std::optional<Verdict> absence = binary->examine_absence(declared);
            // One file that may have it from elsewhere keeps the others from calling it missing.
            if (absence && absence->problems.empty()) built_as.reset();
            const bool is_open = built_as && built_as->problems.empty();
            if (!is_open) weigh(built_as, std::move(absence));
        }
        if (declared_as && built_as) {
            std::ranges::move(declared_as->problems, std::back_inserter(built_as->problems));
            declared_as->problems.clear();
        }
    }
    weigh(declared_as, std::move(built_as));
    if (declared_as) return declared_as;
    for (const auto& header : headers) weigh(declared_as, header->examine_absence(declared));
    return declared_as;
}

std::string single_spaced(llvm::StringRef line) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(line, words);
    return llvm::join(words, " ");
}

}  // namespace

std::string check::sentence_of(std::span<const std::string> clauses) {
    constexpr std::size_t shown = 3;
    const std::string text = llvm::join(clauses.first(std::min(clauses.size(), shown)), "; ");
    return clauses.size() <= shown ? text : fmt::format("{}; and {} more", text, clauses.size() - shown);
}

std::size_t CheckReport::total(std::size_t Tally::* count) const {
    return std::transform_reduce(tallies.begin(), tallies.end(), std::size_t{0}, std::plus(), std::mem_fn(count));
}

std::size_t CheckReport::accepted() const {
    return static_cast<std::size_t>(std::ranges::count_if(findings, &CheckFinding::is_accepted));
}

bool serves(const Binary& binary, const Target& target) {
    const FileFormat format = target.system == System::windows ? FileFormat::coff
                              : target.system == System::apple ? FileFormat::mach_o
                                                               : FileFormat::elf;
    return binary.format() == format && std::ranges::any_of(binary.members(), [&](const Member& member) {
               return member.target && member.target->architecture == target.architecture;
           });
}

void check_declarations(std::span<const Caller> declarations, const Target& target, const Against& against,
                        CheckReport& report) {
    Witnesses headers;
    Witnesses binaries;
    for (const Header& header : against.headers)
        headers.push_back(check::header_witness(header, declarations, target, against));
    for (const Binary* binary : against.binaries)
        binaries.push_back(check::binary_witness(*binary, declarations, target, against));

    std::multimap<Site, std::size_t> earlier;
    for (std::size_t index = 0; index < report.findings.size(); ++index)
        earlier.emplace(report.findings[index].site, index);

    Tally tally{target.name};
    for (const Caller& declared : declarations) {
        if (against.progress) against.progress(static_cast<std::size_t>(&declared - declarations.data()));
        const bool is_wanted = !declared.import || against.libraries.empty() ||
                               std::ranges::count(against.libraries, declared.import->syntax.library) != 0;
        std::optional<Verdict> verdict = is_wanted ? examine(declared, headers, binaries) : std::nullopt;
        if (!verdict) {
            ++tally.elsewhere;
            continue;
        }
        const Site site = site_of(declared);
        for (std::string& note : verdict->notes) report.notes.push_back({site, target.name, std::move(note)});
        const bool is_open = verdict->problems.empty() && !verdict->undecided.empty();
        ++(is_open ? tally.undecided : verdict->problems.empty() ? tally.agreeing : tally.faulty);
        if (is_open) report.undecided.push_back({site, target.name, std::move(verdict->undecided)});
        for (Problem& problem : verdict->problems) {
            const auto [first, last] = earlier.equal_range(site);
            const auto same = std::find_if(
                first, last, [&](const auto& entry) { return report.findings[entry.second].problem == problem; });
            if (same != last) {
                report.findings[same->second].targets.push_back(target.name);
            } else {
                report.findings.push_back({site, std::move(problem), {target.name}});
            }
        }
    }
    report.tallies.push_back(tally);
}

std::string baseline_entry(const CheckFinding& finding, std::string_view target) {
    std::string entry = fmt::format("{} {} {} {}", name_of(finding.problem.kind), finding.site.qualified,
                                    finding.problem.subject, target);
    std::ranges::replace(entry, '#', '_');
    return single_spaced(entry);
}

std::string write_baseline(const CheckReport& report) {
    std::set<std::string> entries;
    for (const CheckFinding& finding : report.findings) {
        for (const std::string_view target : finding.targets) entries.insert(baseline_entry(finding, target) + "\n");
    }
    return "# Findings that `convoke check --baseline` accepts: kind, function, subject and target.\n" +
           llvm::join(entries, "");
}

void accept_baseline(CheckReport& report, std::string_view baseline, std::string_view path) {
    std::set<std::string> listed;
    std::size_t number = 0;
    for (const llvm::StringRef line : llvm::split(baseline, '\n')) {
        ++number;
        const std::string entry = single_spaced(line.split('#').first);
        if (entry.empty()) continue;
        if (std::ranges::count(problem_kinds, entry.substr(0, entry.find(' '))) == 0 ||
            std::ranges::count(entry, ' ') < 3) {
            throw InputError(
                fmt::format("{}:{}: a baseline's line is a kind, a function, a subject and a target. "
                            "--write-baseline FILE writes such a file.",
                            path, number));
        }
        listed.insert(entry);
    }

    std::set<std::string> unused = listed;
    std::vector<CheckFinding> findings;
    for (const CheckFinding& finding : report.findings) {
        for (const bool is_accepted : {false, true}) {
            CheckFinding part{finding.site, finding.problem, {}, is_accepted};
            for (const std::string_view target : finding.targets) {
                const std::string entry = baseline_entry(finding, target);
                unused.erase(entry);
                if (listed.contains(entry) == is_accepted) part.targets.push_back(target);
            }
            if (!part.targets.empty()) findings.push_back(std::move(part));
        }
    }
    report.findings = std::move(findings);
    for (const std::string& entry : unused) {
        const auto is_of = [&](const Tally& tally) { return entry.substr(entry.rfind(' ') + 1) == tally.target; };
        if (std::ranges::any_of(report.tallies, is_of)) report.stale.push_back(entry);
    }
}

}  // namespace convoke
