#include "report/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/machine.hpp"
#include "report/picture/picture.hpp"

namespace convoke {
namespace {

/// Which of its side's values a box holds. Among the arguments, the result stands for its pointer.
ValueId id_of(const Box& box, const Diagram& diagram, bool is_result_section) {
    if (box.role != Box::Role::value) return {};
    if (!diagram.values[box.value].is_result()) return parameter_id(box.value);
    return is_result_section ? result_id : result_pointer_id;
}

/// Says beside each value's first line what its reader gets. The caller reads the result.
void annotate(Section& section, bool is_result, const Diff& diff, std::span<const Diagram> diagrams) {
    const std::size_t side = is_result ? 0 : 1;
    const std::vector<const Reading*> readings = readings_of(diff);
    std::set<std::size_t> seen;
    for (Line& line : section.lines) {
        Box& box = line.boxes[side];
        if (box.role == Box::Role::constant) box.cells.front().text.insert(0, "at least ");
        const ValueId reader = id_of(box, diagrams[side], is_result);
        const auto found = std::ranges::find(readings, reader, &Reading::reader);
        if (found == readings.end()) continue;
        const Reading* reading = *found;
        line.is_wrong = is_blamed(diff, reader);
        if (!seen.insert(box.value).second) continue;
        line.title = declare(diagrams[side].values[box.value]);
        const std::string received = describe_received(diff, *reading);
        const bool is_its_own =
            reading->counterpart && received == label_of(diagrams[1 - side].call, reading->counterpart);
        if (reading->is_intact && !line.is_wrong) {
            line.notes = {"arrives intact"};
        } else {
            line.notes = {fmt::format("gets {}{}", received, is_its_own && line.is_wrong ? ", but misreads it" : "")};
        }
    }
}

std::size_t step_of(const Difference& remark, const Timeline& timeline) {
    const ValueId sent = remark.caller_value;
    if (remark.moment == Moment::arguments && sent) {
        const std::size_t step =
            sent.role == ValueId::Role::parameter ? timeline.placed[sent.index] : timeline.placed.back();
        if (step != 0) return step;
    }
    // An argument that nobody places is missed when the call is made.
    return timeline.at(std::max(remark.moment, Moment::call));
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
        line.boxes.push_back({.role = Box::Role::constant,
                              .cells = {cell},
                              .place = std::string(name_of(actor)),
                              .from = timeline.at(is_callee ? Moment::ret : Moment::after)});
    }
    const auto deed = [&](std::size_t side) { return line.boxes[side].cells.front().text; };
    line.is_wrong = diff.comparison.stack_drift != 0 && deed(0) != deed(1);
    const std::string own = deed(is_callee ? 1 : 0);
    line.notes = {fmt::format("the {} {}", name_of(actor), own.substr(0, own.find(':')))};
    return line;
}

Picture both_sides(const Diff& diff) {
    const Call& caller = diff.caller;
    const Call& callee = diff.callee;
    if (caller.function.target.architecture != callee.function.target.architecture || !caller.plan.facts.is_native ||
        !callee.plan.facts.is_native) {
        // The two share no machine to draw.
        return {.facts = {{"caller", describe_belief(caller)}, {"callee", describe_belief(callee)}}};
    }
    const std::array diagrams = {Diagram(diff.caller), Diagram(diff.callee)};
    Timeline timeline = timeline_of(diagrams[0], diagrams[1]);
    for (const Difference& remark : diff.mismatches)
        timeline.steps[step_of(remark, timeline)].faults.push_back(remark.message);
    Picture picture = picture_of(diagrams, timeline);
    annotate(picture.registers, false, diff, diagrams);
    annotate(picture.stack, false, diff, diagrams);
    annotate(picture.result, true, diff, diagrams);
    if (caller.plan.callee_pops > 0 || callee.plan.callee_pops > 0) {
        picture.cleanup.lines = {popping_line(Side::callee, diff, timeline),
                                 popping_line(Side::caller, diff, timeline)};
    }
    picture.sides = {{"The caller believes", diff.caller.function.declaration, describe_target(diff.caller)},
                     {"The callee believes", diff.callee.function.declaration, describe_target(diff.callee)}};
    return picture;
}

std::string describe_parting(const Picture& picture) {
    const auto step = std::ranges::find_if(picture.steps, [](const Step& step) { return !step.faults.empty(); });
    if (step == picture.steps.end()) return {};
    return fmt::format("The two beliefs part at step {} of {}, the {}'s \u201C{}\u201D.", step - picture.steps.begin(),
                       picture.steps.size() - 1, name_of(step->actor), step->title);
}

}  // namespace

Picture picture_of(const Diff& diff, Message verdict, std::span<const Fact> fixes) {
    Picture picture = both_sides(diff);
    verdict.detail = describe_parting(picture);
    picture.messages = {std::move(verdict)};
    for (const Difference& remark : diff.mismatches) picture.messages.push_back({"plain", remark.message, remark.why});
    picture.facts.insert(picture.facts.end(), fixes.begin(), fixes.end());
    for (const Difference& note : diff.notes) picture.facts.push_back({"note", note.message, note.why});
    return picture;
}

}  // namespace convoke
