#include "report/pictures.hpp"

#include "report/markup.hpp"

namespace convoke {
namespace {

std::string draw(const Book& book, const PictureOptions& options) {
    return options.format == "svg" ? svg_of(book, options.theme) : html_of(book, options.theme);
}

Chapter chapter_of(const CallGroup& calls, bool with_listings = false) {
    Chapter chapter{calls.front().function.name, {}};
    for (const Call& call : calls) chapter.stories.push_back(story_of(call, with_listings));
    std::ranges::stable_partition(chapter.stories, [](const Story& story) { return !story.steps.empty(); });
    if (const std::vector<const Call*> lowered = lowered_calls(calls); lowered.size() > 1) {
        for (const Call* call : lowered) chapter.targets.emplace_back(call->function.target.name);
        chapter.contrasts = contrast(lowered);
    }
    return chapter;
}

Chapter unpaired(const std::string& name, const char* side) {
    return {name, {{.title = name, .messages = {{Tone::warning, std::string("Only the ") + side + " declares it"}}}}};
}

}  // namespace

std::string draw(std::span<const CallGroup> functions, const PictureOptions& options) {
    const auto chapter = [&](std::size_t index) { return chapter_of(functions[index], options.format == "html"); };
    return draw({functions.size(), chapter}, options);
}

std::string draw(const DiffReport& report, const PictureOptions& options) {
    // What is wrong comes first.
    std::vector<const Diff*> pairs;
    pairs.reserve(report.pairs.size());
    for (const Diff& pair : report.pairs) pairs.push_back(&pair);
    std::ranges::stable_sort(pairs, {}, &Diff::is_compatible);
    std::vector<Chapter> others;
    others.reserve(report.failed.size() + report.only_caller.size() + report.only_callee.size());
    for (const Declaration& function : report.failed) others.push_back(chapter_of({{.function = function}}));
    for (const std::string& name : report.only_caller) others.push_back(unpaired(name, "caller"));
    for (const std::string& name : report.only_callee) others.push_back(unpaired(name, "callee"));
    const auto chapter = [&](std::size_t index) {
        if (index >= pairs.size()) return others[index - pairs.size()];
        return Chapter{pairs[index]->caller.function.name, {story_of(*pairs[index])}};
    };
    return draw({pairs.size() + others.size(), chapter}, options);
}

std::string draw(const FormatReport& report, const PictureOptions& options) {
    return draw({1, [&](std::size_t) { return Chapter{report.function, {story_of(report)}}; }}, options);
}

}  // namespace convoke
