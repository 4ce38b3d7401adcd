#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "report/machine.hpp"
#include "report/story.hpp"
#include "report/text.hpp"

namespace convoke {
namespace {

/// Which of its side's values a box holds. Among the arguments, the result stands for its pointer.
ValueId id_of(const Box& box, const Party& party, bool is_result_section) {
    if (box.role != Box::Role::value) return {};
    if (!party.values[box.value].is_result()) return parameter_id(box.value);
    return is_result_section ? result_id : result_pointer_id;
}

const Reading* reading_of(const Comparison& comparison, ValueId reader) {
    switch (reader.role) {
    case ValueId::Role::parameter:
        return reader.index < comparison.params.size() ? &comparison.params[reader.index] : nullptr;
    case ValueId::Role::result: return comparison.result ? &*comparison.result : nullptr;
    case ValueId::Role::result_pointer: return comparison.result_pointer ? &*comparison.result_pointer : nullptr;
    default: return nullptr;
    }
}

/// Says beside each value's first line what its reader gets. The caller reads the result.
void annotate(Section& section, bool is_result, const Diff& diff, std::span<const Party> parties) {
    const std::size_t side = is_result ? 0 : 1;
    std::set<std::size_t> seen;
    for (Line& line : section.lines) {
        Box& box = line.slots[side].box;
        if (box.role == Box::Role::constant) box.cells.front().text.insert(0, "at least ");
        const ValueId reader = id_of(box, parties[side], is_result);
        const Reading* reading = reading_of(diff.comparison, reader);
        if (reading == nullptr) continue;
        line.is_wrong = std::ranges::any_of(diff.mismatches, [&](const Remark& remark) {
            return (is_result ? remark.caller_value : remark.callee_value) == reader;
        });
        if (!seen.insert(box.value).second) continue;
        line.title = declare(parties[side].values[box.value]);
        const std::string received = describe_received(diff, *reading);
        const bool is_its_own =
            reading->counterpart && received == label_of(parties[1 - side].call, reading->counterpart);
        if (reading->is_intact && !line.is_wrong) {
            line.notes = {"arrives intact"};
        } else {
            line.notes = {fmt::format("gets {}{}", received, is_its_own && line.is_wrong ? ", but misreads it" : "")};
        }
    }
}

std::size_t step_of(const Remark& remark, const Timeline& timeline) {
    const ValueId sent = remark.caller_value;
    if (remark.moment == Moment::arguments && sent) {
        const std::size_t step =
            sent.role == ValueId::Role::parameter ? timeline.placed[sent.index] : timeline.placed.back();
        if (step != 0) return step;
    }
    // An argument that nobody places is missed when the call is made.
    return timeline.at(std::max(remark.moment, Moment::call));
}

void add_findings(Story& story, const Diff& diff) {
    for (const Remark& remark : diff.mismatches) story.messages.push_back({Tone::plain, remark.message, remark.why});
}

void add_notes(Story& story, const Diff& diff) {
    for (const Remark& note : diff.notes) story.facts.push_back({"note", note.message, note.why});
}

/// What each side expects `actor` to pop.
Line popping_line(Side actor, const Diff& diff, const Timeline& timeline) {
    Line line;
    const bool is_callee = actor == Side::callee;
    for (const Call* call : {&diff.caller, &diff.callee}) {
        const std::uint32_t bytes = is_callee ? call->plan.callee_pops : caller_pops(*call);
        const std::string code =
            is_callee ? return_instruction(*call) : machine_of(call->function.target).move_stack(bytes);
        const Cell cell{1, Cell::Fill::frame, bytes == 0 ? "pops nothing" : fmt::format("pops {}: {}", bytes, code)};
        line.slots.push_back({.box = {Box::Role::constant, {cell}, std::string(name_of(actor))},
                              .from = timeline.at(is_callee ? Moment::ret : Moment::after)});
    }
    const auto deed = [&](std::size_t side) { return line.slots[side].box.cells.front().text; };
    line.is_wrong = diff.comparison.stack_drift != 0 && deed(0) != deed(1);
    const std::string own = deed(is_callee ? 1 : 0);
    line.notes = {fmt::format("the {} {}", name_of(actor), own.substr(0, own.find(':')))};
    return line;
}

Story picture_of(const Diff& diff) {
    const Call& caller = diff.caller;
    const Call& callee = diff.callee;
    if (caller.function.target.architecture != callee.function.target.architecture || !caller.plan.facts.is_native ||
        !callee.plan.facts.is_native) {
        // The two share no machine to draw.
        return {.facts = {{"caller", fmt::format("{}\n{}", caller.function.declaration, describe_target(caller))},
                          {"callee", fmt::format("{}\n{}", callee.function.declaration, describe_target(callee))}}};
    }
    const std::array parties = {Party(diff.caller), Party(diff.callee)};
    Timeline timeline = timeline_of(parties[0], parties[1]);
    for (const Remark& remark : diff.mismatches)
        timeline.steps[step_of(remark, timeline)].faults.push_back(remark.message);
    Story story = tell(parties, timeline);
    annotate(story.registers, false, diff, parties);
    annotate(story.stack, false, diff, parties);
    annotate(story.result, true, diff, parties);
    if (caller.plan.callee_pops > 0 || callee.plan.callee_pops > 0) {
        story.cleanup.lines = {popping_line(Side::callee, diff, timeline), popping_line(Side::caller, diff, timeline)};
    }
    story.sides = {{"The caller believes", diff.caller.function.declaration, describe_target(diff.caller)},
                   {"The callee believes", diff.callee.function.declaration, describe_target(diff.callee)}};
    return story;
}

/// A format's arguments have no names, so their boxes give their types too.
void name_types(Story& story, const Call& caller) {
    const Declaration& function = caller.function;
    for (Section* section : {&story.registers, &story.stack}) {
        for (Line& line : section->lines) {
            Box& box = line.slots.front().box;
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

std::string describe_parting(const Story& story) {
    const auto step = std::ranges::find_if(story.steps, [](const Step& step) { return !step.faults.empty(); });
    if (step == story.steps.end()) return {};
    return fmt::format("The two beliefs part at step {} of {}, the {}'s \u201C{}\u201D.", step - story.steps.begin(),
                       story.steps.size() - 1, name_of(step->actor), step->title);
}

}  // namespace

Story story_of(const Diff& diff) {
    Story story = picture_of(diff);
    story.title = diff.caller.function.name;
    if (diff.callee.function.name != story.title) story.title += " \u2192 " + diff.callee.function.name;
    story.messages = {diff.is_compatible() ? Message{Tone::good, "Compatible"}
                                           : Message{Tone::bad, "Incompatible", describe_parting(story)}};
    add_findings(story, diff);
    for (const std::string& fix : diff.fixes) story.facts.push_back({"fix", fix});
    add_notes(story, diff);
    return story;
}

Story story_of(const FormatReport& report) {
    const Diff& diff = report.diff;
    Story story = picture_of(diff);
    story.title = fmt::format("{}(\"{}\", ...)", report.function, report.format);
    story.subtitle = fmt::format("{}, with {}", describe_target(diff.caller), report.library);
    const auto variadic_types = [](const Declaration& function) {
        std::vector<std::string_view> types;
        for (const Parameter& parameter : std::span(function.params).subspan(function.signature.named_count))
            types.push_back(parameter.type);
        return types.empty() ? "nothing" : fmt::format("{}", fmt::join(types, ", "));
    };
    story.sides = {{"The call passes", variadic_types(diff.caller.function)},
                   {"The format reads", variadic_types(diff.callee.function)}};

    const auto has = [&](FormatVerdict verdict) {
        return std::ranges::count(report.conversions, verdict, &ConversionReport::verdict) > 0;
    };
    story.messages = {!diff.is_compatible()           ? Message{Tone::bad, "Wrong here", describe_parting(story)}
                      : has(FormatVerdict::undecided) ? Message{Tone::warning, "Depends on how the C library was built"}
                      : has(FormatVerdict::lucky)     ? Message{Tone::warning, "Works here by luck"}
                                                      : Message{Tone::good, "Right"}};
    add_findings(story, diff);
    for (const ConversionReport& conversion : report.conversions) {
        if (!conversion.fix.empty()) story.facts.push_back({"fix " + conversion.text, conversion.fix});
        if (conversion.verdict != FormatVerdict::lucky) continue;
        story.messages.push_back(
            {Tone::plain, conversion.message, fmt::format("It breaks on {}", fmt::join(conversion.breaks_on, ", "))});
    }
    add_notes(story, diff);
    name_types(story, diff.caller);
    return story;
}

}  // namespace convoke
