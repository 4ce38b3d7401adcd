#include "report/explain_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "declaration/places.hpp"
#include "report/facts.hpp"
#include "report/machine.hpp"
#include "report/scene.hpp"

namespace convoke {
namespace {

constexpr std::size_t indent = 2;
constexpr std::size_t label_columns = 12;

/// Under the column that starts at `column`, or as far left of it as keeps the reason on one line.
void write_reason(TextWriter& out, const std::string& reason, std::size_t column, std::size_t longest) {
    if (reason.empty()) return;
    const std::size_t room = text_columns - std::min(longest, text_columns - 2 * indent);
    out.paragraph({reason, style::faint}, std::min(column, room));
}

/// Name, place, type and detail; a row for each piece and each remark.
std::vector<Row> rows_of(const ShownValue& shown, const Call& call) {
    const Style colour = value_style(shown.colour);
    std::vector<Row> rows;
    for (const Piece& piece : shown.value.pieces()) {
        rows.push_back({{},
                        {place_name(piece, call.function.target.architecture), colour},
                        {},
                        {describe_piece(shown, piece, call)}});
    }
    if (rows.empty()) rows.push_back({{}, {summarise_places(shown, call)}, {}, {}});
    for (std::string& remark : remarks_on(shown, call)) {
        if (!rows.back()[3].text.empty() || rows.size() > 1) rows.emplace_back(4);
        rows.back()[3].text = std::move(remark);
    }
    rows.front()[0] = {shown.name, colour};
    rows.front()[2] = {shown.type};
    return rows;
}

void write_values(TextWriter& out, const Call& call, std::span<const ShownValue> values) {
    std::vector<Row> rows;
    std::vector<std::size_t> ends;
    std::size_t longest_reason = 0;
    for (const ShownValue& shown : values) {
        std::ranges::move(rows_of(shown, call), std::back_inserter(rows));
        ends.push_back(rows.size());
        longest_reason = std::max(longest_reason, reason_of(shown.value.rule).size());
    }
    const std::string ditto = "(same reason)";
    std::vector<std::size_t> widths = natural_widths(rows);
    const bool reasons_fit_beside = widths[3] == 0 && indent + total_width(widths) + longest_reason <= text_columns;
    widths[3] = std::max(widths[3], reasons_fit_beside ? longest_reason : ditto.size());
    widths = fit_widths(widths, text_columns - indent);

    const std::size_t type_column = indent + widths[0] + widths[1] + 2 * column_gap;
    for (std::size_t index = 0, row = 0; index < values.size(); ++index) {
        const Rule rule = values[index].value.rule;
        const bool repeats = index > 0 && rule == values[index - 1].value.rule && rows[row][3].text.empty();
        const bool is_beside = reasons_fit_beside || repeats;
        if (is_beside) rows[row][3] = {reasons_fit_beside ? reason_of(rule) : ditto, style::faint};
        while (row < ends[index]) out.row(rows[row++], widths, indent);
        if (!is_beside) write_reason(out, reason_of(rule), type_column, longest_reason);
    }
}

std::string contents_of(const Box& box) {
    std::vector<std::string_view> texts;
    for (const Cell& cell : box.cells) {
        if (!cell.text.empty()) texts.push_back(cell.text);
    }
    return clip(fmt::format("{}", fmt::join(texts, ", ")), 40);
}

void write_facts(TextWriter& out, const std::vector<Fact>& facts) {
    constexpr std::size_t column = indent + label_columns + column_gap;
    for (const Fact& fact : facts) {
        out.row({{fact.label}, {fact.text}}, {label_columns, text_columns - column}, indent);
        write_reason(out, fact.reason, column, 0);
    }
}

void write_call(TextWriter& out, const Call& call, const std::vector<Fact>& facts) {
    out.declaration(call.function.declaration);
    out.paragraph({describe_target(call)});
    write_reason(out, reason_of(call.plan.convention_rule), 0, 0);
    out.blank_line();
    const std::vector<ShownValue> values = values_of(call);
    write_values(out, call, values);
    if (call.plan.facts.is_native) {
        out.blank_line();
        write_stack_text(out, call);
    }
    out.blank_line();
    write_facts(out, facts);
}

}  // namespace

Style value_style(std::size_t colour) {
    constexpr auto styles = std::to_array<Style>({"1;34", "1;33", "1;35", "1;36", "1;31"});
    return colour == 0 ? style::good : styles[(colour - 1) % styles.size()];
}

void write_stack_text(TextWriter& out, const Call& call) {
    const std::vector<ShownValue> values = values_of(call);
    const std::vector<Box> boxes = scene_of(call, values).stack;
    std::size_t inside = 24;
    std::size_t entry = 8;
    for (const Box& box : boxes) {
        inside = std::max(inside, columns_of(contents_of(box)));
        entry = std::max(entry, box.entry_address.size());
    }
    const std::string edge = fmt::format("+{:-<{}}+", "", inside + 2);
    const std::string margin(indent + label_columns + column_gap, ' ');
    out.line({{fmt::format("  {:<{}}  {}  ", "stack", label_columns, edge)},
              {fmt::format("{:<{}}  after prologue", "on entry", entry), style::faint}});
    for (const Box& box : boxes) {
        if (box.role == Box::Role::return_address && &box != &boxes.front()) out.line({{margin + edge}});
        const std::string contents = contents_of(box);
        out.line({{fmt::format("  {:>{}}  | ", box.place, label_columns)},
                  {contents, box.role == Box::Role::value ? value_style(values[box.value].colour) : style::faint},
                  {fmt::format("{} |  {:<{}}  {}", std::string(inside - columns_of(contents), ' '), box.entry_address,
                               entry, box.frame_address)}});
    }
    out.line({{margin + edge}});
}

void write_values_text(TextWriter& out, const Call& call) { write_values(out, call, values_of(call)); }

void write_call_text(TextWriter& out, const Call& call) {
    if (call.is_lowered()) return write_call(out, call, all_facts(call));
    const Declaration& function = call.function;
    out.declaration(heading_of(function));
    out.paragraph({"error: " + function.error, style::bad}, indent, indent);
}

void write_functions_text(TextWriter& out, std::span<const CallGroup> functions) {
    // Among several functions, each convention's facts are given once, at the end.
    std::map<std::string, const Call*> conventions;
    for (const CallGroup& calls : functions) {
        if (&calls != &functions.front()) {
            out.blank_line();
            out.blank_line();
        }
        const Call& call = calls.front();
        if (calls.size() > 1) {
            write_targets_text(out, calls);
        } else if (functions.size() == 1 || !call.is_lowered()) {
            write_call_text(out, call);
        } else {
            write_call(out, call, call_facts(call));
            conventions.emplace(describe_target(call), &call);
        }
    }
    for (const auto& [name, call] : conventions) {
        out.blank_line();
        out.paragraph({"Every call in " + name, style::strong});
        write_facts(out, convention_facts(*call));
    }
}

}  // namespace convoke
