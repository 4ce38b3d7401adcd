#include "report/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "commands/check/show.hpp"
#include "common/input_error.hpp"

namespace convoke {
namespace {

using fmt::format;

std::string label_of(const Site& site) {
    return site.line == 0 || site.file.empty() ? site.qualified
                                               : format("{}:{}: {}", site.file, site.line, site.qualified);
}

/// Findings of one declaration share its heading, and those with one fix share that.
void write_findings(TextWriter& out, const CheckReport& report) {
    std::vector<const Finding*> findings;
    std::map<Site, std::size_t> order;
    for (const Finding& finding : report.findings) {
        if (finding.is_accepted) continue;
        findings.push_back(&finding);
        order.emplace(finding.site, order.size());
    }
    std::ranges::stable_sort(findings, {}, [&](const Finding* finding) { return order.at(finding->site); });

    for (std::size_t index = 0; index < findings.size(); ++index) {
        const auto& [kind, subject, message, evidence, fix, site, targets, is_accepted] = *findings[index];
        if (index == 0 || findings[index - 1]->site != site) {
            out.paragraph({label_of(site), style::strong}, 0, 4);
            out.paragraph({site.declaration, style::faint}, 2, 4);
        }
        out.paragraph({format("{}, on {}: {}", name_of(kind), fmt::join(targets, ", "), message), style::bad}, 2, 2);
        for (const std::string& line : evidence) out.paragraph({line}, 4, 2);

        const Finding* next =
            index + 1 < findings.size() && findings[index + 1]->site == site ? findings[index + 1] : nullptr;
        if (next != nullptr && next->fix.declaration == fix.declaration && next->fix.advice == fix.advice) continue;
        if (!fix.declaration.empty()) out.paragraph({"fix: " + fix.declaration, style::good}, 2, 5);
        if (!fix.advice.empty()) out.paragraph({"help: " + fix.advice}, 2, 6);
        if (next == nullptr) out.blank_line();
    }
}

void write_remarks(TextWriter& out, std::string_view kind, const std::vector<Note>& remarks) {
    std::map<std::pair<Site, std::string>, std::vector<std::string_view>> merged;
    for (const Note& remark : remarks) merged[{remark.site, remark.text}].push_back(remark.target);
    for (const auto& [remark, targets] : merged) {
        out.paragraph(
            {format("{}: {}, on {}: {}", kind, label_of(remark.first), fmt::join(targets, ", "), remark.second)}, 0, 4);
    }
    if (!merged.empty()) out.blank_line();
}

}  // namespace

std::string check_text(const CheckReport& report, bool is_verbose, bool use_colour) {
    TextWriter out(use_colour);
    write_findings(out, report);
    write_remarks(out, "note", report.notes);
    if (is_verbose) write_remarks(out, "undecided", report.undecided);
    for (const std::string& entry : report.stale)
        out.paragraph({"no longer found, though the baseline has it: " + entry}, 0, 4);

    std::vector<Row> rows{{{"target", style::faint},
                           {"agree", style::faint},
                           {"differ", style::faint},
                           {"undecided", style::faint},
                           {"not in these files", style::faint}}};
    for (const Tally& tally : report.tallies) {
        rows.push_back({{std::string(tally.target)},
                        {std::to_string(tally.agreeing)},
                        {std::to_string(tally.faulty), tally.faulty != 0 ? style::bad : ""},
                        {std::to_string(tally.undecided)},
                        {std::to_string(tally.elsewhere)}});
    }
    out.table(rows, 0);
    const std::size_t open = report.findings.size() - report.accepted();
    std::string summary = format("{} checked, {} undecided: {}", report.checked(), report.undecided.size(),
                                 report.checked() == 0 ? "nothing could be checked"
                                 : open == 0           ? "no findings"
                                                       : count_of(open, "finding"));
    if (report.accepted() != 0) summary += format(", and {} accepted", report.accepted());
    if (!is_verbose && !report.undecided.empty())
        summary += format(". {} says what is undecided, and why", setting_name(Setting::verbose));
    out.paragraph({summary + ".", open == 0 && report.checked() != 0 ? style::good : style::bad});
    return out.text();
}

}  // namespace convoke
