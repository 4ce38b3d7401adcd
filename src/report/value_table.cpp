#include "report/value_table.hpp"

#include <algorithm>

#include "declaration/places.hpp"
#include "report/values.hpp"

namespace convoke {
namespace {

constexpr std::size_t indent = 2;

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

}  // namespace

void write_value_table(TextWriter& out, const Call& call) {
    const std::vector<ShownValue> values = values_of(call);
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

void write_reason(TextWriter& out, const std::string& reason, std::size_t column, std::size_t longest) {
    if (reason.empty()) return;
    const std::size_t room = text_columns - std::min(longest, text_columns - 2 * indent);
    out.paragraph({reason, style::faint}, std::min(column, room));
}

Style value_style(std::size_t colour) {
    constexpr auto styles = std::to_array<Style>({"1;34", "1;33", "1;35", "1;36", "1;31"});
    return colour == 0 ? style::good : styles[(colour - 1) % styles.size()];
}

}  // namespace convoke
