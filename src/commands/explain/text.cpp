#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "commands/explain/show.hpp"
#include "report/picture/diagram.hpp"
#include "report/value_table.hpp"

namespace convoke {
namespace {

constexpr std::size_t indent = 2;
constexpr std::size_t label_columns = 12;

std::string contents_of(const Box& box) {
    std::vector<std::string_view> texts;
    for (const Cell& cell : box.cells) {
        if (!cell.text.empty()) texts.push_back(cell.text);
    }
    return clip(fmt::to_string(fmt::join(texts, ", ")), 40);
}

void write_facts(TextWriter& out, const std::vector<Fact>& facts) {
    constexpr std::size_t column = indent + label_columns + column_gap;
    for (const Fact& fact : facts) {
        out.row({{fact.label}, {fact.text}}, {label_columns, text_columns - column}, indent);
        write_reason(out, fact.reason, column);
    }
}

void write_in_full(TextWriter& out, const Call& call, const std::vector<Fact>& facts) {
    out.declaration(call.function.declaration);
    out.paragraph({describe_target(call)});
    write_reason(out, reason_of(call.plan.convention_rule), 0);
    out.blank_line();
    write_value_table(out, call);
    if (call.plan.facts.is_native) {
        out.blank_line();
        write_stack_text(out, call);
    }
    out.blank_line();
    write_facts(out, facts);
}

}  // namespace

void write_stack_text(TextWriter& out, const Call& call) {
    const std::vector<Box> boxes = Diagram(call).stack;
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
                  {contents, box.role == Box::Role::value ? value_style(box.colour) : style::faint},
                  {fmt::format("{} |  {:<{}}  {}", std::string(inside - columns_of(contents), ' '), box.entry_address,
                               entry, box.frame_address)}});
    }
    out.line({{margin + edge}});
}

std::string explain_text(std::span<const CallGroup> functions, bool use_colour) {
    TextWriter out(use_colour);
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
        } else if (!call.is_lowered()) {
            out.declaration(heading_of(call.function));
            out.paragraph({"error: " + call.function.error, style::bad}, indent, indent);
        } else if (functions.size() == 1) {
            write_in_full(out, call, all_facts(call));
        } else {
            write_in_full(out, call, call_facts(call));
            conventions.emplace(describe_target(call), &call);
        }
    }
    for (const auto& [name, call] : conventions) {
        out.blank_line();
        out.paragraph({"Every call in " + name, style::strong});
        write_facts(out, convention_facts(*call));
    }
    return out.text();
}

}  // namespace convoke
