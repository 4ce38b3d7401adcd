#include "commands/symbol/text.hpp"

#include <fmt/format.h>

#include "report/diff_text.hpp"
#include "report/explain_text.hpp"

namespace convoke {
namespace {

void write_symbol(TextWriter& out, const SymbolReport& report) {
    out.paragraph({report.symbol, style::strong});
    std::vector<Row> rows;
    const auto add = [&](std::string key, std::string_view value) {
        rows.push_back({{std::move(key), style::faint}, {std::string(value)}});
    };
    add(report.declaration.empty() ? "name" : "declaration",
        report.declaration.empty() ? report.name : report.declaration);
    add("kind", fmt::format("{} {} on {}", report.scheme,
                            report.kind == SymbolKind::unknown ? "name" : name_of(report.kind), report.target.name));
    if (report.kind != SymbolKind::data) add("convention", convention_name(report));
    if (report.argument_bytes) add("arguments", count_of(*report.argument_bytes, "byte"));
    if (report.call && report.call->plan.callee_pops != 0)
        add("callee pops", count_of(report.call->plan.callee_pops, "byte"));
    if (!report.obstacle.empty()) add("placement", "unknown: " + report.obstacle);
    if (report.call && !report.is_decided)
        add("placement", "not decided by the name; it is as below if the assumptions hold");
    out.table(rows);

    if (report.call) {
        out.blank_line();
        write_values_text(out, *report.call);
    }
    if (!report.assumptions.empty() || !report.notes.empty()) out.blank_line();
    for (const std::string& sentence : report.assumptions)
        write_labelled(out, {"assumed", style::warning}, sentence, 2);
    for (const std::string& sentence : report.notes) write_labelled(out, {"note", style::faint}, sentence, 2);
}

}  // namespace

std::string symbol_text(std::span<const SymbolReport> reports, bool use_colour) {
    TextWriter out(use_colour);
    for (const SymbolReport& report : reports) {
        if (!report.error.empty()) continue;
        if (!out.text().empty()) out.blank_line();
        write_symbol(out, report);
    }
    return out.text();
}

}  // namespace convoke
