#include "commands/printf/show.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "report/comparison.hpp"
#include "report/picture/picture.hpp"

namespace convoke {
namespace {

std::string printf_json(const FormatReport& report) {
    const auto write_conversion = [&](llvm::json::OStream& json, const ConversionReport& conversion) {
        write_text(json, "conversion", conversion.text);
        json.attribute("position", conversion.position);
        write_text_or_null(json, "expects", conversion.expects);
        write_text_or_null(json, "argument",
                           conversion.argument ? label_of(report.diff.caller, conversion.argument) : "");
        write_text(json, "verdict", name_of(conversion.verdict));
        write_text(json, "message", conversion.message);
        write_texts(json, "breaks_on", conversion.breaks_on);
        write_text_or_null(json, "fix", conversion.fix);
    };
    return json_document([&](llvm::json::OStream& json) {
        write_verdict(json, report.diff.is_compatible(), {&report.diff, 1});
        write_text(json, "function", report.function);
        write_text(json, "format", report.format);
        write_text(json, "library", report.library);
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
    for (const ConversionReport& conversion : report.conversions) {
        if (!conversion.fix.empty()) fixes.push_back({"fix " + conversion.text, conversion.fix});
    }
    const Message verdict = !diff.is_compatible() ? Message{"bad", "Wrong here"}
                            : has_verdict(report, FormatVerdict::undecided)
                                ? Message{"warning", "Depends on how the C library was built"}
                            : has_verdict(report, FormatVerdict::lucky) ? Message{"warning", "Works here by luck"}
                                                                        : Message{"good", "Right"};
    Picture picture = picture_of(diff, verdict, fixes);
    picture.title = fmt::format("{}(\"{}\", ...)", report.function, report.format);
    picture.subtitle = fmt::format("{}, with {}", describe_target(diff.caller), report.library);
    picture.sides = {{"The call passes", variadic_types(diff.caller.function)},
                     {"The format reads", variadic_types(diff.callee.function)}};
    for (const ConversionReport& conversion : report.conversions) {
        if (conversion.verdict != FormatVerdict::lucky) continue;
        picture.messages.push_back(
            {"plain", conversion.message, fmt::format("It breaks on {}", fmt::join(conversion.breaks_on, ", "))});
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
