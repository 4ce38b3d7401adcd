#include "report/picture/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "declaration/places.hpp"
#include "report/machine.hpp"
#include "report/merge.hpp"
#include "report/picture/markup.hpp"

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

/// Gives every diagram a row at each offset where any has one.
std::vector<Line> align_stacks(std::span<const Diagram> diagrams, const Machine& machine) {
    std::set<std::int64_t, std::greater<>> starts;
    for (const Diagram& diagram : diagrams) {
        for (const Box& row : diagram.stack) starts.insert(*row.stack);
        if (!diagram.stack.empty()) starts.insert(*diagram.stack.front().stack + diagram.stack.front().size());
    }
    if (!starts.empty()) starts.erase(starts.begin());
    std::vector<Line> lines(starts.size(), {std::vector<Box>(diagrams.size(), {Role::absent, {}})});
    for (std::size_t side = 0; side < diagrams.size(); ++side) {
        std::vector<Box> rows = diagrams[side].stack;
        auto row = rows.begin();
        for (auto line = lines.begin(); const std::int64_t start : starts) {
            Box& box = (line++)->boxes[side];
            if (row == rows.end() || start >= *row->stack + row->size()) continue;
            box = start > *row->stack ? split_off(*row, start, machine) : std::move(*row++);
        }
    }
    return lines;
}

std::vector<Line> align_registers(std::span<const Diagram> diagrams, std::vector<Box> Diagram::* part) {
    std::vector<std::vector<Box>> lists;
    for (const Diagram& diagram : diagrams) lists.push_back(diagram.*part);
    std::vector<Line> lines;
    for (const std::vector<Box*>& boxes : merge_by_name(lists, &Box::place)) {
        Line& line = lines.emplace_back();
        for (const Box* box : boxes) line.boxes.push_back(box != nullptr ? *box : Box{Role::absent, {}});
    }
    return lines;
}

/// Has each absent box name its place, and say that its side makes no use of it.
void fill_absent(std::vector<Line>& lines, std::string_view for_caller, std::string_view for_callee) {
    for (Line& line : lines) {
        for (std::size_t side = 0; side < line.boxes.size(); ++side) {
            Box& box = line.boxes[side];
            if (box.role != Role::absent) continue;
            box = line.boxes[1 - side];
            box.role = Role::absent;
            box.cells = {{1, Cell::Fill::absent, std::string(side == 0 ? for_caller : for_callee)}};
            box.pointee.clear();
        }
    }
}

void add_caller_frame(std::vector<Line>& lines, const Machine& machine) {
    if (lines.empty()) return;
    std::int64_t top = 0;
    for (const Box& box : lines.front().boxes) top = std::max(top, *box.stack + box.size());
    const auto line_of = [&, sides = lines.front().boxes.size()](std::string text, std::optional<std::int64_t> stack) {
        const Box box{.role = Role::caller_frame, .cells = {{1, Cell::Fill::frame, std::move(text)}}, .stack = stack};
        return Line{std::vector<Box>(sides, box)};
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

void schedule_argument(Box& box, bool is_callers, const Timeline& timeline) {
    if (box.role == Role::absent || box.role == Role::caller_frame) return;
    if (box.role == Role::value || box.role == Role::constant) {
        box.from = !is_callers                  ? timeline.at(Moment::body)
                   : box.role == Role::constant ? timeline.constant
                                                : timeline.placed[box.value];
    } else {
        box.from = box.stack ? step_where(timeline, 0, *box.stack, true) : timeline.at(Moment::call);
    }
    box.until = box.stack ? step_where(timeline, box.from, *box.stack, false) : timeline.at(Moment::ret);
}

}  // namespace

Picture picture_of(std::span<const Diagram> diagrams, const Timeline& timeline) {
    const Machine machine = machine_of(diagrams.front().call.function.target);
    Picture picture{
        .stack_pointer = machine.stack_pointer, .frame_pointer = machine.frame_pointer, .steps = timeline.steps};
    picture.registers.lines = align_registers(diagrams, &Diagram::registers);
    picture.stack.lines = align_stacks(diagrams, machine);
    picture.result.lines = align_registers(diagrams, &Diagram::result);
    fill_absent(picture.registers.lines, "not set", "not read");
    fill_absent(picture.stack.lines, "the caller's own data", "not read");
    fill_absent(picture.result.lines, "not read", "not set");
    add_caller_frame(picture.stack.lines, machine);
    if (!diagrams.front().call.plan.facts.is_native) picture.registers.title = "Evaluation stack";

    for (Section* section : {&picture.registers, &picture.stack}) {
        for (Line& line : section->lines) {
            for (Box& box : line.boxes) schedule_argument(box, &box == &line.boxes.front(), timeline);
        }
    }
    for (Line& line : picture.result.lines) {
        for (Box& box : line.boxes) box.from = timeline.at(Moment::result);
    }
    return picture;
}

Picture picture_of_error(const Declaration& function) {
    const std::string target(function.target.name);
    return {target, heading_of(function), target, {{"bad", "There is no answer for this function", function.error}}};
}

std::string draw(std::size_t group_count, GroupMaker make_group, const OutputForm& form) {
    return (form.format == "svg" ? svg_of : html_of)(group_count, make_group, form.theme);
}

}  // namespace convoke
