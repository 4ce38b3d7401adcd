#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "commands/diff/diff.hpp"
#include "declaration/places.hpp"
#include "report/comparison.hpp"

namespace convoke {
namespace {

std::string places_of(const Value& value, Architecture architecture) {
    if (value.piece_count == 0) return "-";
    return (value.is_indirect() ? "address in " : "") + place_names(value, architecture);
}

Row row_of(const Diff& diff, const Reading& reading) {
    const Architecture architecture = diff.caller.function.target.architecture;
    const bool is_result = reading.reader == result_id;
    const ValueId caller = is_result ? reading.reader : reading.counterpart;
    const ValueId callee = is_result ? reading.counterpart : reading.reader;
    const bool is_wrong = is_blamed(diff, reading.reader);
    const Style look = is_wrong ? style::bad : reading.is_intact ? style::good : style::warning;
    return {{is_wrong ? "!" : "", look},
            {label_of(is_result ? diff.caller : diff.callee, reading.reader), style::strong},
            {caller ? places_of(value_of(diff.caller.plan, caller), architecture) : "-"},
            {callee ? places_of(value_of(diff.callee.plan, callee), architecture) : "-"},
            {describe_received(diff, reading), look}};
}

void write_table(TextWriter& out, const Diff& diff) {
    const Comparison& comparison = diff.comparison;
    std::vector<Row> rows = {faint_row({"", "value", "caller", "callee", "what arrives"})};
    for (const Reading* reading : readings_of(diff)) rows.push_back(row_of(diff, *reading));
    if (diff.caller.plan.callee_pops != 0 || diff.callee.plan.callee_pops != 0) {
        const Style look = comparison.stack_drift != 0 ? style::bad : style::good;
        rows.push_back(
            {{comparison.stack_drift != 0 ? "!" : "", look},
             {"callee pops", style::strong},
             {count_of(diff.caller.plan.callee_pops, "byte")},
             {count_of(diff.callee.plan.callee_pops, "byte")},
             {comparison.stack_drift != 0 ? fmt::format("drift {:+}", comparison.stack_drift) : "no drift", look}});
    }
    if (rows.size() == 1) return;
    out.blank_line();
    out.table(rows, 0);
}

void write_pair(TextWriter& out, const Diff& diff) {
    const std::string& name = diff.callee.function.name;
    if (diff.is_compatible()) {
        out.labelled({"compatible", style::good}, fmt::format("the call of '{}' works", name));
    } else {
        out.labelled({"incompatible", style::bad}, fmt::format("the call of '{}' goes wrong", name));
    }
    out.table({{{"caller", style::faint}, {describe_belief(diff.caller)}},
               {{"callee", style::faint}, {describe_belief(diff.callee)}}});
    if (diff.comparison.differences.empty() || diff.comparison.differences.front().moment != Moment::link)
        write_table(out, diff);
    if (!diff.mismatches.empty() || !diff.notes.empty()) out.blank_line();
    for (const Difference& remark : diff.mismatches) write_remark(out, {"mismatch", style::bad}, remark);
    for (const Difference& remark : diff.notes) write_remark(out, {"note", style::warning}, remark);
    for (const std::string& fix : diff.fixes) out.labelled({"help", style::good}, fix);
}

}  // namespace

std::string diff_text(const DiffReport& report, bool use_colour) {
    TextWriter out(use_colour);
    const bool is_single = report.pairs.size() == 1 && report.failed.empty();
    // Among many functions, those that simply agree are only counted.
    for (const Diff& diff : report.pairs) {
        if (!is_single && diff.is_compatible() && diff.notes.empty()) continue;
        write_pair(out, diff);
        if (!is_single) out.blank_line();
    }
    for (const auto& [side, names] :
         {std::pair{"caller", &report.only_caller}, std::pair{"callee", &report.only_callee}}) {
        if (names->empty()) continue;
        out.labelled({"note", style::warning},
                     fmt::format("not compared, since only the {} declares it: {}", side, fmt::join(*names, ", ")));
    }
    if (!is_single) {
        const auto wrong = std::ranges::count(report.pairs, false, &Diff::is_compatible);
        out.paragraph({fmt::format("{} compared, {} incompatible", count_of(report.pairs.size(), "function"), wrong),
                       report.is_compatible() ? style::good : style::bad});
    }
    return out.text();
}

}  // namespace convoke
