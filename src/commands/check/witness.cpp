#include "commands/check/witness.hpp"

#include <algorithm>
#include <map>

#include "common/progress.hpp"

namespace convoke::check {
namespace {

using Witnesses = std::span<const std::unique_ptr<Witness>>;

/// Findings outrank agreement, and agreement outranks silence. Of equals the first stays, so a header
/// speaks before a binary.
void weigh(std::optional<Verdict>& best, std::optional<Verdict> next) {
    const auto rank = [](const Verdict& verdict) {
        return !verdict.findings.empty() ? 2 : verdict.undecided.empty() ? 1 : 0;
    };
    if (next && (!best || rank(*next) > rank(*best))) best = std::move(next);
}

std::optional<Verdict> examine(const Import& declared, Witnesses headers, Witnesses binaries) {
    std::optional<Verdict> declared_as;
    std::optional<Verdict> built_as;
    for (const auto& header : headers) weigh(declared_as, header->examine(declared));
    for (const auto& binary : binaries) weigh(built_as, binary->examine(declared));
    if (!built_as) {
        for (const auto& binary : binaries) {
            std::optional<Verdict> absence = binary->examine_absence(declared);
            // One file that may have it from elsewhere keeps the others from calling it missing.
            if (absence && absence->findings.empty()) built_as.reset();
            const bool is_open = built_as && built_as->findings.empty();
            if (!is_open) weigh(built_as, std::move(absence));
        }
        if (declared_as && built_as) {
            std::ranges::move(declared_as->findings, std::back_inserter(built_as->findings));
            declared_as->findings.clear();
        }
    }
    weigh(declared_as, std::move(built_as));
    if (declared_as) return declared_as;
    for (const auto& header : headers) weigh(declared_as, header->examine_absence(declared));
    return declared_as;
}

bool reads_the_same(const Finding& one, const Finding& other) {
    const auto words = [](const Finding& of) {
        return std::tie(of.kind, of.subject, of.message, of.evidence, of.fix.declaration, of.fix.advice);
    };
    return words(one) == words(other);
}

}  // namespace

bool serves(const Binary& binary, const Target& target) {
    const FileFormat format = target.system == System::windows ? FileFormat::coff
                              : target.system == System::apple ? FileFormat::mach_o
                                                               : FileFormat::elf;
    return binary.format() == format && std::ranges::any_of(binary.members(), [&](const Member& member) {
               return member.target && member.target->architecture == target.architecture;
           });
}

void examine_imports(const Question& question, Witnesses headers, Witnesses binaries, CheckReport& report) {
    const Target& target = question.target;
    std::multimap<Site, std::size_t> earlier;
    for (std::size_t index = 0; index < report.findings.size(); ++index)
        earlier.emplace(report.findings[index].site, index);

    Tally tally{target.name};
    Progress progress;
    for (const Import& declared : question.imports) {
        progress.show(target.name, static_cast<std::size_t>(&declared - question.imports.data()),
                      question.imports.size());
        const bool is_wanted = declared.library.empty() || question.libraries.empty() ||
                               std::ranges::count(question.libraries, declared.library) != 0;
        std::optional<Verdict> verdict = is_wanted ? examine(declared, headers, binaries) : std::nullopt;
        if (!verdict) {
            ++tally.elsewhere;
            continue;
        }
        const Declaration& function = declared.call.function;
        const Site site{function.name, declared.qualified_name, function.declaration, function.file, function.line};
        for (std::string& note : verdict->notes) report.notes.push_back({site, target.name, std::move(note)});
        const bool is_open = verdict->findings.empty() && !verdict->undecided.empty();
        ++(is_open ? tally.undecided : verdict->findings.empty() ? tally.agreeing : tally.faulty);
        if (is_open) report.undecided.push_back({site, target.name, std::move(verdict->undecided)});
        for (Finding& finding : verdict->findings) {
            const auto [first, last] = earlier.equal_range(site);
            const auto same = std::find_if(
                first, last, [&](const auto& entry) { return reads_the_same(report.findings[entry.second], finding); });
            if (same != last) {
                report.findings[same->second].targets.push_back(target.name);
            } else {
                finding.site = site;
                finding.targets = {target.name};
                report.findings.push_back(std::move(finding));
            }
        }
    }
    report.tallies.push_back(tally);
}

}  // namespace convoke::check
