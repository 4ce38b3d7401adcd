#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "commands/explain/show.hpp"
#include "declaration/places.hpp"
#include "report/machine.hpp"
#include "report/merge.hpp"
#include "report/values.hpp"

namespace convoke {
namespace {

constexpr std::size_t most_side_by_side = 3;
constexpr std::size_t widest_symbol = 120;

std::string describe_value(const ShownValue& shown, const Call& call) {
    std::string text;
    if (shown.value.is_indirect() || shown.value.pieces().empty()) {
        text = summarise_places(shown, call);
    } else {
        for (const Piece& piece : shown.value.pieces()) {
            const std::string detail = describe_piece(shown, piece, call);
            text +=
                fmt::format("{}{}{}", text.empty() ? "" : "\n", place_name(piece, call.function.target.architecture),
                            detail.empty() ? "" : fmt::format(" ({})", detail));
        }
    }
    for (const std::string& remark : remarks_on(shown, call)) text += "\n" + remark;
    return text;
}

std::vector<Fact> facts_to_compare(const Call& call) {
    std::vector<Fact> facts = {convention_fact(call)};
    for (const ShownValue& shown : values_of(call))
        facts.push_back({shown.name, describe_value(shown, call), reason_of(shown.value.rule)});
    facts.push_back({"stack", count_of(call.plan.stack_bytes, "byte")});
    std::ranges::move(all_facts(call), std::back_inserter(facts));
    return facts;
}

/// Lines up each target's facts by their labels. `absent` is the text where a target has no such fact.
std::vector<Aspect> line_up(std::vector<std::vector<Fact>> facts, const std::string& absent = {}) {
    std::vector<Aspect> aspects;
    for (const std::vector<Fact*>& alike : merge_by_name(facts, &Fact::label)) {
        Aspect& aspect = aspects.emplace_back();
        for (const Fact* fact : alike) {
            if (fact != nullptr) aspect.label = fact->label;
            aspect.texts.push_back(fact != nullptr ? fact->text : absent);
            aspect.reasons.push_back(fact != nullptr ? fact->reason : "");
        }
    }
    return aspects;
}

/// A column for each target, then each one's stack.
void write_side_by_side(TextWriter& out, const std::vector<const Call*>& calls) {
    const std::vector<Aspect> aspects = aspects_of(calls);
    std::vector<Row> rows(1, Row(2));
    for (const Call* call : calls) {
        const Target& target = call->function.target;
        rows.front().push_back({fmt::format("{} ({})", target.name, name_of(target.compiler)), style::strong});
    }
    for (const Aspect& aspect : aspects) {
        const Style emphasis = aspect.differs() ? style::warning : Style{};
        rows.push_back({{aspect.differs() ? "*" : "", emphasis}, {aspect.label, emphasis}});
        for (const std::string& text : aspect.texts) rows.back().push_back({text.empty() ? "-" : text});
    }
    std::vector<std::size_t> widths = natural_widths(rows);
    std::fill(widths.begin() + 2, widths.end(), text_columns);
    widths = fit_widths(widths, text_columns);

    out.row(rows.front(), widths, 0);
    for (std::size_t index = 0; index < aspects.size(); ++index) {
        out.row(rows[index + 1], widths, 0);
        const std::vector<std::string>& reasons = aspects[index].reasons;
        if (std::ranges::count(reasons, reasons.front()) < std::ssize(reasons)) {
            Row row(2);
            for (const std::string& reason : reasons) row.push_back({reason, style::faint});
            out.row(row, widths, 0);
        } else if (!reasons.front().empty()) {
            out.paragraph({reasons.front(), style::faint}, widths[0] + widths[1] + 2 * column_gap);
        }
    }
    out.paragraph({"* differs between the targets", style::faint});
    for (const Call* call : calls) {
        if (call->plan.stack_bytes == 0) continue;
        out.blank_line();
        out.paragraph({std::string(call->function.target.name), style::strong});
        write_stack_text(out, *call);
    }
}

std::string brief_places(const ShownValue& shown, const Call& call) {
    std::vector<std::string> names;
    for (const Piece& piece : shown.value.pieces()) {
        names.push_back(piece.reg ? place_name(piece, call.function.target.architecture)
                                  : fmt::format("+{}", piece.stack));
    }
    if (names.empty()) return summarise_places(shown, call);
    return fmt::format("{}{}", shown.value.is_indirect() ? "&" : "", fmt::join(names, ":"));
}

/// With `columns_for_arguments` false, one cell holds them all.
std::vector<Fact> brief_cells(const Call& call, bool columns_for_arguments) {
    std::vector<Fact> cells = {convention_fact(call)};
    if (call.plan.keyword_ignored) cells.front().text += "!";
    std::vector<std::string> arguments;
    for (const ShownValue& shown : values_of(call)) {
        if (shown.is_result() && call.plan.constant)
            arguments.push_back(fmt::format("{}={}", constant_name(call), call.plan.constant->value));
        if (shown.is_result() && !columns_for_arguments)
            cells.push_back({"arguments", fmt::to_string(fmt::join(arguments, " "))});
        if (shown.is_result() || columns_for_arguments) cells.push_back({shown.name, brief_places(shown, call)});
        arguments.push_back(fmt::format("{}={}", shown.name, brief_places(shown, call)));
    }
    if (columns_for_arguments && call.plan.constant)
        cells.push_back({constant_name(call), fmt::format("{}", call.plan.constant->value)});
    cells.push_back({"pops", fmt::format("{}", call.plan.callee_pops)});
    cells.push_back({"symbol", clip(call.symbol, widest_symbol)});
    return cells;
}

std::vector<Row> rows_by_target(const std::vector<const Call*>& calls, bool columns_for_arguments) {
    std::vector<Row> rows = {{{"target", style::strong}}};
    std::vector<std::vector<Fact>> cells;
    for (const Call* call : calls) {
        rows.push_back({{std::string(call->function.target.name)}});
        cells.push_back(brief_cells(*call, columns_for_arguments));
    }
    for (const Aspect& column : line_up(std::move(cells), "-")) {
        for (std::size_t index = 0; index < calls.size(); ++index) rows[index + 1].push_back({column.texts[index]});
        rows.front().push_back(
            {column.label + (column.differs() ? "*" : ""), column.differs() ? style::warning : style::strong});
    }
    return rows;
}

/// A row for each target.
void write_one_table(TextWriter& out, const std::vector<const Call*>& calls) {
    constexpr std::size_t least_for_symbol = 12;
    std::vector<Row> rows = rows_by_target(calls, true);
    std::vector<std::size_t> widths = natural_widths(rows);
    widths.back() = std::min(widths.back(), least_for_symbol);
    if (total_width(widths) > text_columns) {
        rows = rows_by_target(calls, false);
        widths = natural_widths(rows);
    } else {
        widths.back() = natural_widths(rows).back();
    }
    // The targets' names stay whole.
    const std::size_t names = widths.front();
    widths = fit_widths({widths.begin() + 1, widths.end()}, text_columns - names - column_gap);
    widths.insert(widths.begin(), names);
    for (const Row& row : rows) out.row(row, widths, 0);

    out.blank_line();
    const bool ignores = std::ranges::any_of(calls, [](const Call* call) { return call->plan.keyword_ignored; });
    out.paragraph(
        {fmt::format(
             "* differs between the targets. +N is a stack offset, and & marks where an address goes. pops counts "
             "the bytes that the callee pops.{} Name up to three targets to see the reasons.",
             ignores ? " ! means that the declaration's keyword is ignored." : ""),
         style::faint});
}

/// Targets that fail alike share one message.
void write_failures(TextWriter& out, const CallGroup& calls) {
    std::map<std::string_view, std::vector<std::string_view>> targets_by_error;
    for (const Call& call : calls) {
        std::string_view error = call.function.error;
        const std::string prefix = fmt::format("on {}: ", call.function.target.name);
        if (error.starts_with(prefix)) error.remove_prefix(prefix.size());
        if (!call.is_lowered()) targets_by_error[error].push_back(call.function.target.name);
    }
    for (const auto& [error, names] : targets_by_error) {
        out.blank_line();
        out.paragraph({fmt::format("No answer on {}:", fmt::join(names, ", ")), style::bad});
        out.paragraph({std::string(error)}, 2);
    }
}

}  // namespace

std::vector<const Call*> lowered_calls(const CallGroup& calls) {
    std::vector<const Call*> lowered;
    for (const Call& call : calls) {
        if (call.is_lowered()) lowered.push_back(&call);
    }
    return lowered;
}

std::vector<Aspect> aspects_of(std::span<const Call* const> calls) {
    std::vector<std::vector<Fact>> facts;
    for (const Call* call : calls) facts.push_back(facts_to_compare(*call));
    return line_up(std::move(facts));
}

void write_targets_text(TextWriter& out, const CallGroup& calls) {
    const std::vector<const Call*> lowered = lowered_calls(calls);
    const Declaration& function = (lowered.empty() ? calls.front() : *lowered.front()).function;
    out.declaration(heading_of(function));
    if (!lowered.empty()) {
        out.blank_line();
        lowered.size() > most_side_by_side ? write_one_table(out, lowered) : write_side_by_side(out, lowered);
    }
    write_failures(out, calls);
}

}  // namespace convoke
