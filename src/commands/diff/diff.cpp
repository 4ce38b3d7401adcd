#include "commands/diff/diff.hpp"

#include "report/comparison.hpp"
#include "report/picture/picture.hpp"

namespace convoke {
namespace {

std::string diff_json(const DiffReport& report) {
    return json_document([&](llvm::json::OStream& json) {
        write_verdict(json, report.is_compatible(), report.pairs);
        write_texts(json, "only_caller", report.only_caller);
        write_texts(json, "only_callee", report.only_callee);
        json.attributeArray("functions", [&] {
            for (const Diff& diff : report.pairs) {
                json.object([&] {
                    write_text(json, "name", diff.callee.function.name);
                    json.attribute("compatible", diff.is_compatible());
                    json.attribute("stack_drift", diff.comparison.stack_drift);
                    write_sides(json, diff);
                });
            }
            for (const Declaration& function : report.failed)
                json.object([&] { write_call(json, {.function = function}); });
        });
    });
}

PictureGroup group_of_pair(const Diff& diff) {
    std::vector<Fact> fixes;
    for (const std::string& fix : diff.fixes) fixes.push_back({"fix", fix});
    Picture picture =
        picture_of(diff, diff.is_compatible() ? Message{"good", "Compatible"} : Message{"bad", "Incompatible"}, fixes);
    const std::string& name = diff.caller.function.name;
    picture.title = name == diff.callee.function.name ? name : name + " \u2192 " + diff.callee.function.name;
    return {name, {std::move(picture)}};
}

PictureGroup unpaired(const std::string& name, const std::string& side) {
    return {name, {{.title = name, .messages = {{"warning", "Only the " + side + " declares it"}}}}};
}

std::string diff_picture(const DiffReport& report, const OutputForm& form) {
    // What is wrong comes first.
    std::vector<const Diff*> pairs;
    for (const Diff& pair : report.pairs) pairs.push_back(&pair);
    std::ranges::stable_sort(pairs, {}, &Diff::is_compatible);
    std::vector<PictureGroup> others;
    for (const Declaration& function : report.failed) others.push_back({function.name, {picture_of_error(function)}});
    for (const std::string& name : report.only_caller) others.push_back(unpaired(name, "caller"));
    for (const std::string& name : report.only_callee) others.push_back(unpaired(name, "callee"));
    const auto make_group = [&](std::size_t index) {
        return index < pairs.size() ? group_of_pair(*pairs[index]) : others[index - pairs.size()];
    };
    return draw(pairs.size() + others.size(), make_group, form);
}

}  // namespace

Answer answer_diff(const Sides& sides, const OutputForm& form) {
    auto [callers, callees] = import_sides(sides);
    const DiffReport report = diff_functions(std::move(callers), std::move(callees), sides.are_reads_known);
    Answer answer{form.format == "text"   ? diff_text(report, form.use_colour)
                  : form.format == "json" ? diff_json(report)
                                          : diff_picture(report, form),
                  status_of(report.is_compatible())};
    for (const Declaration& function : report.failed)
        answer.fail("cannot compare " + function.name + ": " + function.error);
    return answer;
}

}  // namespace convoke
