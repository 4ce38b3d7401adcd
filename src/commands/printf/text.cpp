#include <fmt/format.h>

#include "commands/printf/show.hpp"
#include "compare/remarks.hpp"
#include "report/comparison.hpp"

namespace convoke {
namespace {

Style style_of(FormatVerdict verdict) {
    return std::to_array({style::good, style::warning, style::warning, style::bad})
        .at(static_cast<std::size_t>(verdict));
}

/// The part of the format around a conversion, with the conversion underlined.
void write_excerpt(TextWriter& out, std::string_view format, const ConversionReport& conversion) {
    constexpr std::size_t reach = 40;
    std::size_t start = conversion.position - std::min(conversion.position, reach);
    while (start < conversion.position && (static_cast<unsigned char>(format[start]) & 0xc0U) == 0x80) ++start;
    const std::string before =
        (start == 0 ? "\"" : "...") + printable(format.substr(start, conversion.position - start));
    const std::size_t room = text_columns - 4 - columns_of(before);
    const std::string rest = clip(std::string(format.substr(conversion.position, 4 * text_columns)) + '"', room);
    const std::size_t marks = std::min(columns_of(printable(conversion.text)), room);
    out.line({{"  | ", style::faint}, {before + rest}});
    out.line({{"  | ", style::faint},
              {std::string(columns_of(before), ' ')},
              {std::string(marks, '^'), style_of(conversion.verdict)}});
}

void write_heading(TextWriter& out, const FormatReport& report) {
    const Target& target = report.diff.caller.function.target;
    const std::string where = fmt::format("{} on {}, with {}", report.function, target.name, report.library);
    const Styled verdict = !report.diff.is_compatible()                    ? Styled{"wrong", style::bad}
                           : has_verdict(report, FormatVerdict::undecided) ? Styled{"undecided", style::warning}
                           : has_verdict(report, FormatVerdict::lucky)     ? Styled{"works by luck", style::warning}
                                                                           : Styled{"right", style::good};
    out.labelled(verdict, where);
}

void write_table(TextWriter& out, const FormatReport& report) {
    const Diff& diff = report.diff;
    const Architecture architecture = diff.caller.function.target.architecture;
    std::vector<Row> rows = {faint_row({"conversion", "reads", "from", "gets", "argument", ""})};
    for (const ConversionReport& conversion : report.conversions) {
        const Reading* reading = conversion.reader ? &diff.comparison.params[conversion.reader.index] : nullptr;
        const Parameter* argument =
            conversion.argument ? &diff.caller.function.params[conversion.argument.index] : nullptr;
        rows.push_back(
            {{conversion.is_star ? "* of " + conversion.text : conversion.text, style::strong},
             {reading != nullptr ? conversion.expects : "-"},
             {reading != nullptr ? places_read(*reading, architecture) : "-"},
             {reading != nullptr ? describe_received(diff, *reading) : "-"},
             {argument != nullptr
                  ? fmt::format("{}{} {}", argument->promoted_from.empty() ? "" : argument->promoted_from + " as ",
                                argument->type,
                                whereabouts(value_of(diff.caller.plan, conversion.argument), architecture))
                  : "none"},
             {std::string(name_of(conversion.verdict)), style_of(conversion.verdict)}});
    }
    if (rows.size() == 1) return;
    out.blank_line();
    out.table(rows);
}

}  // namespace

std::string printf_text(const FormatReport& report, bool use_colour) {
    TextWriter out(use_colour);
    write_heading(out, report);
    write_table(out, report);
    for (const auto& [remarks, label] : {std::pair{&report.diff.mismatches, Styled{"mismatch", style::bad}},
                                         std::pair{&report.diff.notes, Styled{"note", style::warning}}}) {
        for (const Remark& remark : *remarks) {
            out.blank_line();
            write_remark(out, label, remark);
            if (!remark.conversion) continue;
            const ConversionReport* conversion = &report.conversions[*remark.conversion];
            write_excerpt(out, report.format, *conversion);
            if (!conversion->fix.empty()) out.labelled({"help", style::good}, conversion->fix, 2);
        }
    }
    return out.text();
}

}  // namespace convoke
