#include "report/picture/picture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands/explain/show.hpp"
#include "common/input_error.hpp"
#include "report/listing/blocks.hpp"
#include "report/machine.hpp"

namespace convoke {
namespace {

using isa::Purpose;
using listing::Block;

std::size_t callers_step(const Block& block, const Timeline& timeline) {
    switch (block.purpose) {
    case Purpose::allocate:
    case Purpose::probe_stack: return timeline.reserved;
    case Purpose::send_argument: return timeline.placed[block.argument];
    case Purpose::send_result_pointer: return timeline.placed.back();
    case Purpose::send_constant: return timeline.constant;
    case Purpose::dispatch:
    case Purpose::call: return timeline.at(Moment::call);
    default: return block.purpose > Purpose::call ? timeline.at(Moment::after) : 0;
    }
}

/// The prologue is the step before the arguments are read, and the epilogue the one before the return.
std::size_t callees_step(const Block& block, const Timeline& timeline) {
    if (block.purpose < Purpose::keep) return timeline.at(Moment::body) - 1;
    if (block.purpose < Purpose::send_result) return timeline.at(Moment::body);
    return block.purpose == Purpose::send_result ? timeline.at(Moment::result) : timeline.at(Moment::ret) - 1;
}

Assembly assembly_of(const Call& call, listing::Role role, const Timeline& timeline) {
    const bool is_caller = role == listing::Role::caller;
    Assembly assembly{is_caller ? "A caller" : "The callee",
                      fmt::format("emit {}: {}", setting_name(Setting::role, name_of(role)),
                                  is_caller ? "it takes the values from args[]" : "it hands the values to a C body")};
    std::vector<Block> blocks;
    try {
        listing::Namer namer;
        const listing::Bridge bridge = is_caller ? caller_of(call, namer) : callee_of(call, namer);
        const listing::Style style{listing::Syntax::intel, false};
        blocks = blocks_of(bridge, compile(bridge, style), style);
    } catch (const InputError& error) {
        assembly.hint = fmt::format("There is no listing: {}", error.what());
    }
    for (Block& block : blocks) {
        const std::size_t step = is_caller ? callers_step(block, timeline) : callees_step(block, timeline);
        const std::span<const std::string> lines = block.lines;
        const std::size_t returns = !is_caller && block.purpose == Purpose::leave ? 1 : 0;
        assembly.parts.push_back(
            {std::move(block.comment), fmt::to_string(fmt::join(lines.first(lines.size() - returns), "\n")), step});
        if (returns != 0) assembly.parts.push_back({"", lines.back(), step + 1});
    }
    return assembly;
}

std::string note_on_frame(const Box& box, const Call& call, const Machine& machine) {
    const bool has_link = !machine.link_register.empty();
    switch (box.role) {
    case Box::Role::constant: return reason_of(call.plan.constant->rule);
    case Box::Role::shadow: return "room for the callee to store its register arguments";
    case Box::Role::return_address:
        if (has_link && box.stack) return "stored by the prologue";
        return fmt::format("{} by {}", has_link ? "set" : "pushed", machine.call);
    case Box::Role::saved_frame: return "stored by the prologue; it leads to the caller's frame";
    default: return {};
    }
}

/// Gives each value's first line its declaration and its reason.
void annotate(Picture& picture, const Diagram& diagram) {
    const Machine machine = machine_of(diagram.call.function.target);
    std::vector<bool> is_pictured(diagram.values.size());
    for (Section* section : {&picture.registers, &picture.stack, &picture.result}) {
        for (Line& line : section->lines) {
            const Box& box = line.box();
            if (box.role != Box::Role::value) {
                line.notes = {note_on_frame(box, diagram.call, machine)};
            } else if (const ShownValue& shown = diagram.values[box.value]; !is_pictured[box.value]) {
                is_pictured[box.value] = true;
                line.title = declare(shown);
                line.notes = remarks_on(shown, diagram.call);
                line.notes.insert(line.notes.begin(), reason_of(shown.value.rule));
            }
            std::erase(line.notes, "");
        }
    }
    for (std::size_t index = 0; index < diagram.values.size(); ++index) {
        const ShownValue& shown = diagram.values[index];
        if (is_pictured[index]) continue;
        picture.unpictured.push_back({shown.name,
                                      fmt::format("{}: {}", shown.type, summarise_places(shown, diagram.call)),
                                      reason_of(shown.value.rule)});
    }
}

Picture picture_of_call(const Call& call, bool with_listings) {
    const Diagram diagram(call);
    const Timeline timeline = timeline_of(diagram, diagram);
    Picture picture = picture_of({&diagram, 1}, timeline);
    if (with_listings && call.plan.facts.is_native) {
        for (const auto role : {listing::Role::caller, listing::Role::callee})
            picture.listings.push_back(assembly_of(call, role, timeline));
    }
    annotate(picture, diagram);
    picture.tab = call.function.target.name;
    picture.title = heading_of(call.function);
    picture.subtitle = describe_target(call);
    picture.facts = call_facts(call);
    picture.convention = convention_facts(call);
    picture.convention.insert(picture.convention.begin(), convention_fact(call));
    return picture;
}

PictureGroup group_of(const CallGroup& calls, bool with_listings) {
    PictureGroup group{calls.front().function.name, {}};
    const std::vector<const Call*> lowered = lowered_calls(calls);
    for (const Call* call : lowered) group.pictures.push_back(picture_of_call(*call, with_listings));
    for (const Call& call : calls) {
        if (!call.is_lowered()) group.pictures.push_back(picture_of_error(call.function));
    }
    if (lowered.size() > 1) {
        for (const Call* call : lowered) group.targets.emplace_back(call->function.target.name);
        group.aspects = aspects_of(lowered);
    }
    return group;
}

}  // namespace

std::string explain_picture(std::span<const CallGroup> functions, const OutputForm& form) {
    return draw(
        functions.size(), [&](std::size_t index) { return group_of(functions[index], form.format == "html"); }, form);
}

}  // namespace convoke
