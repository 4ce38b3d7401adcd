#include "report/listing/blocks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compare/diff.hpp"
#include "declaration/places.hpp"
#include "report/machine.hpp"
#include "report/text.hpp"
#include "report/values.hpp"

namespace convoke::listing {
namespace {

using fmt::format;
using isa::Purpose;

/// One value, without the cost of all the others.
ShownValue value_at(const Call& call, std::uint32_t argument) {
    const Parameter& parameter = call.function.params[argument];
    return {call.plan.params[argument], label_of(call, parameter_id(argument)), {}, &parameter};
}

std::string result_places(const Call& call) { return summarise_places({call.plan.result, {}, {}}, call); }

std::string comment_on_sending(const Call& call, const Stub& stub, const Run& run) {
    const ShownValue shown = value_at(call, run.argument);
    const std::string places = summarise_places(shown, call);
    if (shown.value.mode != Mode::indirect_copy)
        return format("{}: {}{}", shown.name, shown.value.is_indirect() ? "" : "to ", places);
    const auto is_alike = [&](const Run& other) {
        return other.purpose == run.purpose && other.argument == run.argument;
    };
    if (std::any_of(&run + 1, stub.runs.data() + stub.runs.size(), is_alike)) return shown.name + ": make a copy";
    return format("{}: a copy's {}", shown.name, places);
}

std::string comment_on_call(const Bridge& bridge, const Stub& stub) {
    const std::string name = clip(bridge.called.function.name, 60);
    if (stub.shape == isa::Shape::leaf) return format("{} returns straight to our caller", name);
    const std::uint32_t pops = bridge.called.plan.callee_pops;
    return format("call {}{}{}", name, stub.calls_through_register ? " through the global offset table" : "",
                  pops != 0 ? format(", which pops {} bytes", pops) : "");
}

std::string comment_on(const Bridge& bridge, const Stub& stub, const Run& run) {
    const Call& defined = bridge.defined;
    const Call& called = bridge.called;
    const Architecture architecture = bridge.target().architecture;
    switch (run.purpose) {
    case Purpose::enter: return stub.shape == isa::Shape::leaf ? "an indirect call may land here" : "make a frame";
    case Purpose::allocate: return "reserve room, aligned for the call";
    case Purpose::save:
        return format("our caller counts on {}",
                      fmt::join(register_names(stub.saved_set(architecture), architecture, true), " "));
    case Purpose::probe_stack: return "touch each page of a large frame in turn";
    case Purpose::keep: return "move our own pointers out of the way";
    case Purpose::receive_argument: {
        const ShownValue shown = value_at(defined, run.argument);
        const std::string places = summarise_places(shown, defined);
        if (!shown.value.is_indirect()) return format("{}: from {} to the frame", shown.name, places);
        if (bridge.role == Role::callee) return format("args[{}] = &{}: the {}", run.argument, shown.name, places);
        return format("{}: keep the {}", shown.name, places);
    }
    case Purpose::receive_result_pointer: return "result: keep the " + result_places(defined);
    case Purpose::list_argument: return format("args[{}] = &{}", run.argument, value_at(defined, run.argument).name);
    case Purpose::send_argument: return comment_on_sending(called, stub, run);
    case Purpose::send_result_pointer: return "room for the result: " + result_places(called);
    case Purpose::send_constant: return format("{}: {}", constant_name(called), reason_of(called.plan.constant->rule));
    case Purpose::dispatch:
        return bridge.dispatch.slot ? format("find the vtable, for its slot {}", *bridge.dispatch.slot)
                                    : "adjust `this`";
    case Purpose::prepare_handler: return "pass result and args";
    case Purpose::call: return comment_on_call(bridge, stub);
    case Purpose::receive_result:
        if (called.plan.result.is_indirect() || called.plan.result.piece_count == 0) return "tidy up after the call";
        return "result: from " + result_places(called);
    case Purpose::send_result:
        if (!defined.plan.result.is_indirect()) return "result: to " + result_places(defined);
        return "result: hand its address back in " + register_name(defined.plan.returned_pointer, architecture);
    case Purpose::restore: return "give back what was saved";
    case Purpose::leave: break;
    }
    if (defined.plan.callee_pops != 0) return format("return, and pop {} bytes", defined.plan.callee_pops);
    const bool cleans_up = bridge.role != Role::callee && called.plan.stack_bytes > called.plan.callee_pops;
    return cleans_up ? "the stack arguments go with the frame; return" : "return";
}

void append(Lines& lines, Lines more) { std::ranges::move(more, std::back_inserter(lines)); }

}  // namespace

std::vector<Block> blocks_of(const Bridge& bridge, const Stub& stub, Style style, std::size_t number,
                             const Directives& after) {
    std::vector<Block> blocks;
    int loops = 0;
    const auto label = [&](std::string_view kind) {
        return local_label(format("{}{}", kind, number), bridge.target());
    };
    const auto loop_label = [&] { return format("{}_{}", label("loop"), loops); };
    for (const Run& run : stub.runs) {
        Lines lines;
        for (const Instruction& instruction : run.instructions) {
            if (instruction.starts_loop) {
                ++loops;
                lines.push_back(loop_label() + ":");
            }
            if (instruction.flow == Instruction::Flow::onward) {
                lines.push_back(spell(instruction.mnemonic, instruction.operands));
            } else if (instruction.flow == Instruction::Flow::loop) {
                lines.push_back(spell(instruction.mnemonic, instruction.operands + loop_label()));
            } else {
                append(lines, spell_call(bridge, stub, run, instruction, label("table"), style));
            }
            if (after) append(lines, after(run, instruction));
        }
        blocks.push_back({run.purpose, run.argument, comment_on(bridge, stub, run), std::move(lines)});
    }
    return blocks;
}

}  // namespace convoke::listing
