#include "commands/symbol/symbol.hpp"

#include <fmt/format.h>

#include "import/symbol.hpp"
#include "report/json.hpp"
#include "report/value_table.hpp"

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
    add("kind", fmt::format("{} {} on {}", name_of(report.scheme),
                            report.kind == SymbolKind::unknown ? "name" : name_of(report.kind), report.target.name));
    if (report.kind != SymbolKind::data) add("convention", convention_name(report));
    if (report.argument_bytes) add("arguments", count_of(*report.argument_bytes, "byte"));
    if (report.call && report.call->plan.callee_pops != 0)
        add("callee pops", count_of(report.call->plan.callee_pops, "byte"));
    if (!report.obstacle.empty()) add("placement", "unknown: " + report.obstacle);
    if (report.call && !report.is_decided())
        add("placement", "not decided by the name; it is as below if the assumptions hold");
    out.table(rows);

    if (report.call) {
        out.blank_line();
        write_value_table(out, *report.call);
    }
    if (!report.assumptions.empty() || !report.notes.empty()) out.blank_line();
    for (const std::string& sentence : report.assumptions) out.labelled({"assumed", style::warning}, sentence, 2);
    for (const std::string& sentence : report.notes) out.labelled({"note", style::faint}, sentence, 2);
}

std::string symbol_text(std::span<const SymbolReport> reports, bool use_colour) {
    TextWriter out(use_colour);
    for (const SymbolReport& report : reports) {
        if (!report.error.empty()) continue;
        if (!out.text().empty()) out.blank_line();
        write_symbol(out, report);
    }
    return out.text();
}

void write_plan(llvm::json::OStream& json, llvm::StringRef key, const SymbolReport& report, bool is_shown) {
    if (!is_shown || !report.call) return json.attribute(key, nullptr);
    json.attributeObject(key, [&] { write_call(json, *report.call); });
}

void write_symbol_keys(llvm::json::OStream& json, const SymbolReport& report) {
    write_text(json, "symbol", report.symbol);
    if (!report.error.empty()) return write_text(json, "error", report.error);
    write_text(json, "name", report.name);
    write_text(json, "convention", convention_name(report));
    write_text_or_null(json, "declaration", report.declaration);
    json.attribute("argument_bytes", report.argument_bytes);
    write_text(json, "kind", name_of(report.kind));
    write_text(json, "scheme", name_of(report.scheme));
    write_text(json, "target", report.target.name);
    json.attribute("import", report.is_import);
    write_text_or_null(json, "version", report.version);
    write_plan(json, "plan", report, report.is_decided());
    write_plan(json, "assumed_plan", report, !report.is_decided());
    write_text_or_null(json, "no_plan_because", report.obstacle);
    write_texts(json, "assumptions", report.assumptions);
    write_texts(json, "notes", report.notes);
}

std::string symbol_json(std::span<const SymbolReport> reports) {
    return json_document(
        [&](llvm::json::OStream& json) { write_objects(json, "symbols", reports, write_symbol_keys); });
}

}  // namespace

Answer answer_symbol(std::span<const std::string> names, const Target& target, bool is_chosen, const OutputForm& form) {
    Answer answer;
    std::vector<SymbolReport> reports;
    for (const std::string& name : names) {
        const SymbolReport& report = reports.emplace_back(explain_symbol(name, target, is_chosen));
        if (!report.error.empty())
            answer.fail(fmt::format("cannot read '{}': {}.", clip(report.symbol, text_columns), report.error));
    }
    answer.result = form.format == "json" ? symbol_json(reports) : symbol_text(reports, form.use_colour);
    return answer;
}

}  // namespace convoke
