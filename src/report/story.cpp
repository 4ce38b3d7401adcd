#include "report/story.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "declaration/places.hpp"
#include "report/machine.hpp"
#include "report/merge.hpp"
#include "report/text.hpp"

namespace convoke {
namespace {

using Role = Box::Role;

/// Takes the bytes from `stack` on out of a row.
Box split_off(Box& row, std::int64_t stack, const Machine& machine) {
    Box high = row;
    high.stack = stack;
    high.place = fmt::format("+{}", stack);
    high.entry_address = entry_address_name(stack, machine.architecture);
    high.frame_address = machine.frame_address(stack);
    high.cells.clear();
    std::int64_t start = *row.stack;
    for (Cell& cell : row.cells) {
        const auto above =
            static_cast<std::uint32_t>(std::clamp<std::int64_t>(start + cell.size - stack, 0, cell.size));
        start += cell.size;
        if (above == 0) continue;
        cell.size -= above;
        high.cells.push_back({above, cell.fill, cell.text, cell.short_text});
        if (cell.size > 0 && cell.fill == Cell::Fill::value) high.cells.back().text += " (continued)";
    }
    std::erase_if(row.cells, [](const Cell& cell) { return cell.size == 0; });
    return high;
}

/// Gives every party a row at each offset where any has one.
std::vector<Line> align_stacks(std::span<const Party> parties, const Machine& machine) {
    std::set<std::int64_t, std::greater<>> starts;
    for (const Party& party : parties) {
        for (const Box& row : party.scene.stack) starts.insert(*row.stack);
        if (!party.scene.stack.empty())
            starts.insert(*party.scene.stack.front().stack + party.scene.stack.front().size());
    }
    if (!starts.empty()) starts.erase(starts.begin());
    std::vector<Line> lines(starts.size(), {std::vector<Holding>(parties.size(), {{Role::absent, {}}})});
    for (std::size_t side = 0; side < parties.size(); ++side) {
        std::vector<Box> rows = parties[side].scene.stack;
        auto row = rows.begin();
        for (auto line = lines.begin(); const std::int64_t start : starts) {
            Box& box = (line++)->slots[side].box;
            if (row == rows.end() || start >= *row->stack + row->size()) continue;
            box = start > *row->stack ? split_off(*row, start, machine) : std::move(*row++);
        }
    }
    return lines;
}

std::vector<Line> align_registers(std::span<const Party> parties, std::vector<Box> Scene::* part) {
    std::vector<std::vector<Box>> lists;
    for (const Party& party : parties) lists.push_back(party.scene.*part);
    std::vector<Line> lines;
    for (const std::vector<Box*>& boxes : merge_by_name(lists, &Box::place)) {
        Line& line = lines.emplace_back();
        for (const Box* box : boxes) line.slots.push_back({box != nullptr ? *box : Box{Role::absent, {}}});
    }
    return lines;
}

/// Has each absent box name its place, and say that its side makes no use of it.
void fill_absent(std::vector<Line>& lines, std::string_view for_caller, std::string_view for_callee) {
    for (Line& line : lines) {
        for (std::size_t side = 0; side < line.slots.size(); ++side) {
            Box& box = line.slots[side].box;
            if (box.role != Role::absent) continue;
            box = line.slots[1 - side].box;
            box.role = Role::absent;
            box.cells = {{1, Cell::Fill::absent, std::string(side == 0 ? for_caller : for_callee)}};
            box.pointee.clear();
        }
    }
}

void add_caller_frame(std::vector<Line>& lines, const Machine& machine) {
    if (lines.empty()) return;
    std::int64_t top = 0;
    for (const Holding& slot : lines.front().slots) top = std::max(top, *slot.box.stack + slot.box.size());
    const auto line_of = [&, sides = lines.front().slots.size()](std::string text, std::optional<std::int64_t> stack) {
        const Box box{.role = Role::caller_frame, .cells = {{1, Cell::Fill::frame, std::move(text)}}, .stack = stack};
        return Line{std::vector<Holding>(sides, {box})};
    };
    lines.insert(lines.begin(), {line_of(fmt::format("an older saved {}", machine.frame_pointer), {}),
                                 line_of("the caller's locals", top)});
}

/// The first step after `after` that leaves the stack pointer at or below `stack`, or above it.
std::size_t step_where(const Timeline& timeline, std::size_t after, std::int64_t stack, bool is_covered) {
    std::size_t step = after + 1;
    while (step < timeline.steps.size() && (timeline.steps[step].stack_pointer <= stack) != is_covered) ++step;
    return step;
}

void schedule_argument(Holding& slot, bool is_callers, const Timeline& timeline) {
    const Box& box = slot.box;
    if (box.role == Role::absent || box.role == Role::caller_frame) return;
    if (box.role == Role::value || box.role == Role::constant) {
        const std::size_t placed = box.role == Role::constant ? timeline.constant
                                   : is_callers               ? timeline.placed[box.value]
                                                              : 0;
        slot.from = is_callers ? placed : timeline.at(Moment::body);
    } else {
        slot.from = box.stack ? step_where(timeline, 0, *box.stack, true) : timeline.at(Moment::call);
    }
    slot.until = box.stack ? step_where(timeline, slot.from, *box.stack, false) : timeline.at(Moment::ret);
}

std::string note_on_frame(const Box& box, const Call& call, const Machine& machine) {
    const bool has_link = !machine.link_register.empty();
    switch (box.role) {
    case Role::constant: return reason_of(call.plan.constant->rule);
    case Role::shadow: return "room for the callee to store its register arguments";
    case Role::return_address:
        if (has_link && box.stack) return "stored by the prologue";
        return fmt::format("{} by {}", has_link ? "set" : "pushed", machine.call);
    case Role::saved_frame: return "stored by the prologue; it leads to the caller's frame";
    default: return {};
    }
}

/// Gives each value's first line its declaration and its reason.
void annotate(Story& story, const Party& party) {
    const Machine machine = machine_of(party.call.function.target);
    std::vector<bool> is_pictured(party.values.size());
    for (Section* section : {&story.registers, &story.stack, &story.result}) {
        for (Line& line : section->lines) {
            const Box& box = line.box();
            if (box.role != Role::value) {
                line.notes = {note_on_frame(box, party.call, machine)};
            } else if (const ShownValue& shown = party.values[box.value]; !is_pictured[box.value]) {
                is_pictured[box.value] = true;
                line.title = declare(shown);
                line.notes = remarks_on(shown, party.call);
                line.notes.insert(line.notes.begin(), reason_of(shown.value.rule));
            }
            std::erase(line.notes, "");
        }
    }
    for (std::size_t index = 0; index < party.values.size(); ++index) {
        const ShownValue& shown = party.values[index];
        if (is_pictured[index]) continue;
        story.unpictured.push_back({shown.name, fmt::format("{}: {}", shown.type, summarise_places(shown, party.call)),
                                    reason_of(shown.value.rule)});
    }
}

}  // namespace

std::string declare(const ShownValue& shown) {
    const bool is_conversion = shown.name.find('%') != std::string::npos;
    const bool reads_as_c = !shown.is_result() && !is_conversion && shown.type.find_first_of("([") == std::string::npos;
    if (!reads_as_c) return fmt::format("{}: {}", shown.name, shown.type);
    return fmt::format("{}{}{}", shown.type, shown.type.ends_with('*') || shown.type.ends_with('&') ? "" : " ",
                       shown.name);
}

Story tell(std::span<const Party> parties, const Timeline& timeline) {
    const Machine machine = machine_of(parties.front().call.function.target);
    Story story{
        .stack_pointer = machine.stack_pointer, .frame_pointer = machine.frame_pointer, .steps = timeline.steps};
    story.registers.lines = align_registers(parties, &Scene::registers);
    story.stack.lines = align_stacks(parties, machine);
    story.result.lines = align_registers(parties, &Scene::result);
    fill_absent(story.registers.lines, "not set", "not read");
    fill_absent(story.stack.lines, "the caller's own data", "not read");
    fill_absent(story.result.lines, "not read", "not set");
    add_caller_frame(story.stack.lines, machine);
    if (!parties.front().call.plan.facts.is_native) story.registers.title = "Evaluation stack";

    for (Section* section : {&story.registers, &story.stack, &story.result}) {
        for (Line& line : section->lines) {
            for (std::size_t side = 0; side < parties.size(); ++side) {
                Holding& slot = line.slots[side];
                if (slot.box.role == Role::value) slot.colour = parties[side].values[slot.box.value].colour;
                if (section == &story.result) {
                    slot.from = timeline.at(Moment::result);
                } else {
                    schedule_argument(slot, side == 0, timeline);
                }
            }
        }
    }
    return story;
}

Story story_of(const Call& call, bool with_listings) {
    const Declaration& function = call.function;
    Story story;
    if (call.is_lowered()) {
        const Party party(call);
        const Timeline timeline = timeline_of(party, party);
        story = tell({&party, 1}, timeline);
        if (with_listings) story.listings = excerpts_of(call, timeline);
        annotate(story, party);
        story.subtitle = describe_target(call);
        story.facts = call_facts(call);
        story.convention = convention_facts(call);
        story.convention.insert(story.convention.begin(), {"convention", std::string(name_of(call.plan.convention)),
                                                           reason_of(call.plan.convention_rule)});
    } else {
        story.subtitle = function.target.name;
        story.messages = {{Tone::bad, "There is no answer for this function", function.error}};
    }
    story.tab = function.target.name;
    story.title = heading_of(function);
    return story;
}

}  // namespace convoke
