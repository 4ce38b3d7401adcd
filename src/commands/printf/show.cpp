#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands/printf/printf.hpp"
#include "compare/remarks.hpp"
#include "report/comparison.hpp"
#include "report/picture/picture.hpp"

namespace convoke {
namespace {

/// How a fit shows: for one conversion, as the heading of a text, and in a picture.
struct Look {
    const char* word;
    const char* heading;
    Style style;
    Message banner;
};

const Look& look_of(Fit fit) {
    static const auto looks = std::to_array<Look>({
        {"right", "right", style::good, {"good", "Right"}},
        {"lucky", "works by luck", style::warning, {"warning", "Works here by luck"}},
        {"undecided", "undecided", style::warning, {"warning", "Depends on how the C library was built"}},
        {"wrong", "wrong", style::bad, {"bad", "Wrong here"}},
    });
    return looks.at(static_cast<std::size_t>(std::min(fit, Fit::wrong)));
}

const Look& look_of(const FormatReport& report) {
    Fit worst = report.diff.is_compatible() ? Fit::right : Fit::wrong;
    for (const CheckedConversion& conversion : report.conversions) worst = std::max(worst, conversion.fit);
    return look_of(worst);
}

/// The part of the format around a conversion, with the conversion underlined.
void write_excerpt(TextWriter& out, std::string_view format, const CheckedConversion& conversion) {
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
              {std::string(marks, '^'), look_of(conversion.fit).style}});
}

void write_table(TextWriter& out, const FormatReport& report) {
    const Diff& diff = report.diff;
    const Architecture architecture = diff.caller.function.target.architecture;
    std::vector<Row> rows = {faint_row({"conversion", "reads", "from", "gets", "argument", ""})};
    for (const CheckedConversion& conversion : report.conversions) {
        const Reading* reading = conversion.reader ? &diff.comparison.params[conversion.reader.index] : nullptr;
        const Parameter* argument =
            conversion.argument ? &diff.caller.function.params[conversion.argument.index] : nullptr;
        rows.push_back(
            {{conversion.label(), style::strong},
             {reading != nullptr ? conversion.argument_type() : "-"},
             {reading != nullptr ? places_read(*reading, architecture) : "-"},
             {reading != nullptr ? describe_received(diff, *reading) : "-"},
             {argument != nullptr
                  ? fmt::format("{}{} {}", argument->promoted_from.empty() ? "" : argument->promoted_from + " as ",
                                argument->type,
                                whereabouts(value_of(diff.caller.plan, conversion.argument), architecture))
                  : "none"},
             {look_of(conversion.fit).word, look_of(conversion.fit).style}});
    }
    if (rows.size() == 1) return;
    out.blank_line();
    out.table(rows);
}

std::string printf_text(const FormatReport& report, bool use_colour) {
    TextWriter out(use_colour);
    const Look& look = look_of(report);
    out.labelled({look.heading, look.style},
                 fmt::format("{} on {}, with {}", report.function, report.diff.caller.function.target.name,
                             name_of(report.dialect.library)));
    write_table(out, report);
    for (const auto& [remarks, label] : {std::pair{&report.diff.mismatches, Styled{"mismatch", style::bad}},
                                         std::pair{&report.diff.notes, Styled{"note", style::warning}}}) {
        for (const Difference& remark : *remarks) {
            out.blank_line();
            write_remark(out, label, remark);
            if (!remark.conversion) continue;
            const CheckedConversion& conversion = report.conversions[*remark.conversion];
            write_excerpt(out, report.format, conversion);
            if (!conversion.fix.empty()) out.labelled({"help", style::good}, conversion.fix, 2);
        }
    }
    return out.text();
}

std::string printf_json(const FormatReport& report) {
    const auto write_conversion = [&](llvm::json::OStream& json, const CheckedConversion& conversion) {
        write_text(json, "conversion", conversion.text);
        json.attribute("position", conversion.position);
        write_text_or_null(json, "expects", conversion.reader ? conversion.argument_type() : "");
        write_text_or_null(json, "argument",
                           conversion.argument ? label_of(report.diff.caller, conversion.argument) : "");
        write_text(json, "verdict", look_of(conversion.fit).word);
        write_text(json, "message", conversion.message);
        write_texts(json, "breaks_on", conversion.breaks_on);
        write_text_or_null(json, "fix", conversion.fix);
    };
    return json_document([&](llvm::json::OStream& json) {
        write_verdict(json, report.diff.is_compatible(), {&report.diff, 1});
        write_text(json, "function", report.function);
        write_text(json, "format", report.format);
        write_text(json, "library", name_of(report.dialect.library));
        write_objects(json, "conversions", report.conversions, write_conversion);
        write_sides(json, report.diff);
    });
}

/// A format's arguments have no names, so their boxes give their types too.
void name_types(Picture& picture, const Call& caller) {
    const Declaration& function = caller.function;
    for (Section* section : {&picture.registers, &picture.stack}) {
        for (Line& line : section->lines) {
            Box& box = line.boxes.front();
            if (box.role != Box::Role::value || box.value < function.signature.named_count ||
                box.value >= function.params.size())
                continue;
            Cell& cell = box.cells.front();
            if (!cell.short_text.empty()) continue;
            cell.short_text = cell.text;
            cell.text += ": " + function.params[box.value].type;
        }
    }
}

std::string variadic_types(const Declaration& function) {
    std::vector<std::string_view> types;
    for (const Parameter& parameter : std::span(function.params).subspan(function.signature.named_count))
        types.push_back(parameter.type);
    return types.empty() ? "nothing" : fmt::to_string(fmt::join(types, ", "));
}

PictureGroup group_of_format(const FormatReport& report) {
    const Diff& diff = report.diff;
    std::vector<Fact> fixes;
    for (const CheckedConversion& conversion : report.conversions) {
        if (!conversion.fix.empty()) fixes.push_back({"fix " + conversion.text, conversion.fix});
    }
    Picture picture = picture_of(diff, look_of(report).banner, fixes);
    picture.title = fmt::format("{}(\"{}\", ...)", report.function, report.format);
    picture.subtitle = fmt::format("{}, with {}", describe_target(diff.caller), name_of(report.dialect.library));
    picture.sides = {{"The call passes", variadic_types(diff.caller.function)},
                     {"The format reads", variadic_types(diff.callee.function)}};
    for (const CheckedConversion& conversion : report.conversions) {
        if (conversion.fit != Fit::lucky) continue;
        picture.messages.push_back({"plain", conversion.message,
                                    conversion.breaks_on.empty()
                                        ? "C leaves it undefined"
                                        : fmt::format("It breaks on {}", fmt::join(conversion.breaks_on, ", "))});
    }
    name_types(picture, diff.caller);
    return {report.function, {std::move(picture)}};
}

}  // namespace

Answer answer_printf(const FormatCall& call, const Target& target, const OutputForm& form) {
    const FormatReport report = check_format(call, target);
    const auto make_group = [&](std::size_t /*only*/) { return group_of_format(report); };
    return {form.format == "text"   ? printf_text(report, form.use_colour)
            : form.format == "json" ? printf_json(report)
                                    : draw(1, make_group, form),
            status_of(report.diff.is_compatible())};
}

}  // namespace convoke
