#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "commands/emit/listing.hpp"
#include "common/input_error.hpp"
#include "compare/diff.hpp"
#include "declaration/places.hpp"
#include "lower/register_names.hpp"
#include "report/facts.hpp"
#include "report/machine.hpp"
#include "report/value_table.hpp"
#include "report/values.hpp"

namespace convoke::listing {
namespace {

using fmt::format;

/// The comment's own margin takes the place of this much.
constexpr std::size_t margin = 1;

void describe_side(TextWriter& out, std::string_view heading, const Call& call) {
    out.paragraph({std::string(heading)}, margin);
    out.blank_line();
    for (const std::string& line : wrap_declaration(heading_of(call.function), text_columns - 4))
        out.paragraph({line}, 2);
    out.paragraph({describe_target(call)}, 2);
    out.blank_line();
    write_value_table(out, call);
    std::vector<Row> rows;
    for (const Fact& fact : call_facts(call)) {
        if (!fact.label.starts_with("as C") && fact.label != "va_list") rows.push_back({{fact.label}, {fact.text}});
    }
    out.blank_line();
    out.table(rows);
    out.blank_line();
}

std::string object_duty(const ShownValue& shown, Role role) {
    const bool callee_destroys = shown.value.destroyed_by == Side::callee;
    if (shown.is_result()) {
        return role == Role::caller ? "the call constructs the object there, and you destroy it"
                                    : "construct the object there";
    }
    if (role == Role::callee)
        return callee_destroys ? "the object itself, which you must destroy"
                               : "the object itself, which its caller destroys";
    return format("a temporary that you construct; {}, and {}",
                  shown.value.is_indirect() ? "its address is passed, not a copy" : "its bytes are moved",
                  callee_destroys ? "the callee destroys it" : "you destroy it after the call");
}

void describe_array(TextWriter& out, const Bridge& bridge) {
    std::vector<Row> rows;
    for (const ShownValue& shown : values_of(bridge.subject())) {
        std::string text = shown.is_result() ? "points to room for " + shown.type : "points to " + declare(shown);
        if (shown.is_result() && shown.value.type->kind == Kind::void_type) text = "is not used";
        if (shown.is_result() && shown.value.type != bridge.subject().function.signature.result &&
            shown.value.type->kind == Kind::pointer)
            text = "points to room for `this`, which this ABI returns";
        if (!shown.is_result() && shown.type.ends_with('&')) text += ", which is held as a pointer";
        if (is_object(shown.value)) text += ": " + object_duty(shown, bridge.role);
        rows.push_back({{shown.is_result() ? "result" : format("args[{}]", rows.size())}, {text}});
    }
    out.table(rows);
}

std::vector<std::string> caveats(const Bridge& bridge) {
    std::vector<std::string> said;
    const Declaration& function = bridge.subject().function;
    if (!bridge.clashing_symbol.empty()) {
        said.push_back(format("Both sides would have the symbol {}, so the adapter is {}. {} chooses another name.",
                              bridge.clashing_symbol, bridge.defined.symbol, setting_name(Setting::symbol)));
    }
    if (function.signature.is_variadic) {
        const std::size_t count = function.params.size() - function.signature.named_count;
        said.push_back(format("This listing serves calls with exactly {} after the `...`. {} gives their types.",
                              count_of(count, "argument"), setting_name(Setting::varargs)));
    }
    if (bridge.role == Role::adapter && std::ranges::any_of(bridge.called.plan.params, is_object))
        said.emplace_back("C++ objects are handed on as they come: the adapter constructs and destroys nothing.");
    if (bridge.role == Role::adapter &&
        bridge.defined.function.signature.is_variadic == function.signature.is_variadic &&
        bridge.defined.plan.convention == bridge.called.plan.convention && function.signature.custom == nullptr &&
        bridge.defined.function.signature.custom == nullptr &&
        diff_places(bridge.defined.function, bridge.called.function, true).is_compatible())
        said.push_back(format("The two sides agree already. For another convention, give {} or a second declaration.",
                              setting_name(Setting::adapter_convention)));
    if (bridge.role != Role::callee && !bridge.dispatch.slot && !function.needs_symbol)
        said.push_back(format("The source does not promise that a library defines {}.", bridge.called.symbol));
    return said;
}

}  // namespace

std::string introduce(const Bridge& bridge, bool lacks_unwinding) {
    TextWriter out(false);
    if (bridge.role == Role::adapter) {
        describe_side(out, "An adapter, which is called as", bridge.defined);
        describe_side(out, "It passes the call on to", bridge.called);
    } else {
        const bool is_caller = bridge.role == Role::caller;
        describe_side(out, is_caller ? "A caller of" : "A skeleton of", bridge.subject());
        out.paragraph(
            {is_caller ? "Call it from C, or from C++ as extern \"C\":"
                       : "Write its body below, or leave it as it is and define this in C, or in C++ as extern \"C\":"},
            margin);
        out.blank_line();
        out.paragraph({(is_caller ? bridge.defined : bridge.called).function.declaration + ";"}, 2);
        out.blank_line();
        describe_array(out, bridge);
        out.blank_line();
    }
    for (std::string& caveat : caveats(bridge)) out.paragraph({std::move(caveat)}, margin);
    if (lacks_unwinding)
        out.paragraph({"Windows' unwind tables cannot describe this frame, so no exception may pass through it."},
                      margin);
    return out.text();
}

BodyGuide guide_to_body(const Bridge& bridge, const Stub& stub, Style style) {
    const Call& call = bridge.defined;
    const Target& target = bridge.target();
    const Register frame{Bank::integer, stub.processor.frame_pointer, static_cast<std::uint8_t>(target.pointer_size())};
    BodyGuide guide;
    Namer namer;
    std::vector<Row> rows;
    for (const ShownValue& shown : values_of(call)) {
        std::string label = shown.is_result() ? "result" : declare(shown);
        for (const Piece& piece : shown.value.pieces()) {
            std::string place = piece.reg ? register_name(piece.reg, target.architecture) : "";
            if (piece.reg.bank == Bank::integer && piece.reg.number == frame.number) {
                place = format("the saved {}", place);
            } else if (!piece.reg) {
                std::string name = format("arg_{}", identifier_for(shown.name));
                if (piece.offset != 0) name += format("_{}", piece.offset);
                while (!namer.keeps(name) || name == call.symbol || name == bridge.called.symbol) name += '_';
                namer.reserve(name);
                guide.names.push_back(
                    format(".set {}, {}", name, piece.stack + std::int64_t{stub.processor.arguments_from_frame}));
                place = spell_address(frame, name, target, style);
            }
            const bool is_outgoing = shown.is_result() && !shown.value.is_indirect();
            rows.push_back({{std::exchange(label, "")},
                            {is_outgoing ? "goes in " + place : place},
                            {describe_piece(shown, piece, call)}});
        }
    }
    if (call.plan.returned_pointer) {
        rows.push_back(
            {{}, {"goes in " + register_name(call.plan.returned_pointer, target.architecture)}, {"that address"}});
    }

    const RegisterSet free = call.plan.facts.scratch | stub.saved_set(target.architecture);
    TextWriter out(false);
    out.paragraph({"BODY. Replace all from here to END OF BODY with your own code. At this point:"}, margin);
    out.table(rows, 3);
    out.paragraph({format("Yours to change: {}, and {} bytes from {} up.",
                          fmt::join(register_names(free, target.architecture, true), " "), stub.room,
                          machine_of(target).stack_pointer)},
                  margin);
    out.paragraph({format("Keep {} and the other registers as they are. The stack is aligned for a call.",
                          register_name(frame, target.architecture))},
                  margin);
    guide.text = out.text();
    return guide;
}

}  // namespace convoke::listing
