// A baseline is a stored format: a later version must make the same entry for the same finding.

#include "commands/check/baseline.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>

#include "common/input_error.hpp"

namespace convoke {
namespace {

std::string single_spaced(llvm::StringRef line) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(line, words);
    return llvm::join(words, " ");
}

}  // namespace

std::string baseline_entry(const Finding& finding, std::string_view target) {
    std::string entry =
        fmt::format("{} {} {} {}", name_of(finding.kind), finding.site.qualified, finding.subject, target);
    std::ranges::replace(entry, '#', '_');
    return single_spaced(entry);
}

std::string write_baseline(const CheckReport& report) {
    std::set<std::string> entries;
    for (const Finding& finding : report.findings) {
        for (const std::string_view target : finding.targets) entries.insert(baseline_entry(finding, target) + "\n");
    }
    return "# Findings that `convoke check` accepts: kind, function, subject and target.\n" + llvm::join(entries, "");
}

void accept_baseline(CheckReport& report, std::string_view baseline, std::string_view path) {
    std::set<std::string> listed;
    std::size_t number = 0;
    for (const llvm::StringRef line : llvm::split(baseline, '\n')) {
        ++number;
        const std::string entry = single_spaced(line.split('#').first);
        if (entry.empty()) continue;
        if (std::ranges::count(finding_kinds, entry.substr(0, entry.find(' '))) == 0 ||
            std::ranges::count(entry, ' ') < 3) {
            throw InputError(
                fmt::format("{}:{}: a baseline's line is a kind, a function, a subject and a target. "
                            "{} writes such a file.",
                            path, number, setting_usage(Setting::new_baseline)));
        }
        listed.insert(entry);
    }

    std::set<std::string> unused = listed;
    std::vector<Finding> findings;
    for (const Finding& finding : report.findings) {
        for (const bool is_accepted : {false, true}) {
            Finding part = finding;
            part.targets.clear();
            part.is_accepted = is_accepted;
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
