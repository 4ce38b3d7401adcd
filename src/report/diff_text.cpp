#include "report/diff_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <utility>

#include "compare/remarks.hpp"
#include "declaration/places.hpp"
#include "report/facts.hpp"

namespace convoke {
namespace {

std::string describe_side(const Call& call) { return call.function.declaration + "\n" + describe_target(call); }

std::string places_of(const Value& value, Architecture architecture) {
    if (value.piece_count == 0) return "-";
    return (value.is_indirect() ? "address in " : "") + place_names(value, architecture);
}

Row row_of(const Diff& diff, const Reading& reading) {
    const Architecture architecture = diff.caller.function.target.architecture;
    const bool is_result = reading.reader == result_id;
    const ValueId caller = is_result ? reading.reader : reading.counterpart;
    const ValueId callee = is_result ? reading.counterpart : reading.reader;
    const bool is_blamed = std::ranges::any_of(diff.mismatches, [&](const Remark& remark) {
        return is_result ? remark.caller_value == caller : remark.callee_value == callee;
    });
    const Style look = is_blamed ? style::bad : reading.is_intact ? style::good : style::warning;
    return {{is_blamed ? "!" : "", look},
            {label_of(is_result ? diff.caller : diff.callee, reading.reader), style::strong},
            {caller ? places_of(value_of(diff.caller.plan, caller), architecture) : "-"},
            {callee ? places_of(value_of(diff.callee.plan, callee), architecture) : "-"},
            {describe_received(diff, reading), look}};
}

void write_table(TextWriter& out, const Diff& diff) {
    const Comparison& comparison = diff.comparison;
    std::vector<Row> rows{{{},
                           {"value", style::faint},
                           {"caller", style::faint},
                           {"callee", style::faint},
                           {"what arrives", style::faint}}};
    if (comparison.result_pointer) rows.push_back(row_of(diff, *comparison.result_pointer));
    for (const Reading& reading : comparison.params) rows.push_back(row_of(diff, reading));
    if (comparison.result) rows.push_back(row_of(diff, *comparison.result));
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
        write_labelled(out, {"compatible", style::good}, fmt::format("the call of '{}' works", name));
    } else {
        write_labelled(out, {"incompatible", style::bad}, fmt::format("the call of '{}' goes wrong", name));
    }
    out.table({{{"caller", style::faint}, {describe_side(diff.caller)}},
               {{"callee", style::faint}, {describe_side(diff.callee)}}});
    if (diff.comparison.findings.empty() || diff.comparison.findings.front().moment != Moment::link)
        write_table(out, diff);
    if (!diff.mismatches.empty() || !diff.notes.empty()) out.blank_line();
    for (const Remark& remark : diff.mismatches) write_remark(out, {"mismatch", style::bad}, remark);
    for (const Remark& remark : diff.notes) write_remark(out, {"note", style::warning}, remark);
    for (const std::string& fix : diff.fixes) write_labelled(out, {"help", style::good}, fix);
}

}  // namespace

void write_labelled(TextWriter& out, const Styled& label, std::string_view text, std::size_t indent) {
    const std::size_t margin = indent + label.text.size() + 2;
    bool is_first = true;
    for (const std::string& line : wrap(text, text_columns - margin)) {
        if (std::exchange(is_first, false)) {
            out.line({{std::string(indent, ' ')}, label, {": " + line}});
        } else {
            out.line({{std::string(margin, ' ') + line}});
        }
    }
}

void write_remark(TextWriter& out, const Styled& label, const Remark& remark) {
    write_labelled(out, label, remark.message);
    if (remark.why.empty()) return;
    for (const auto line : std::views::split(remark.why, '\n')) {
        out.paragraph({"= " + std::string(line.begin(), line.end())}, 2, 2);
    }
}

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
        write_labelled(out, {"note", style::warning},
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
