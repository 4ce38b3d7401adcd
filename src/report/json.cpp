#include "report/json.hpp"

#include <llvm/Support/raw_ostream.h>

#include "declaration/places.hpp"
#include "lower/rules.hpp"
#include "report/facts.hpp"
#include "report/machine.hpp"
#include "report/members.hpp"
#include "report/values.hpp"

namespace convoke {
namespace {

using llvm::json::OStream;

/// An array on one line, which keeps lists of registers and pieces short for those who read the file.
void write_flat_array(OStream& json, llvm::StringRef key, llvm::function_ref<void(OStream&)> write_items) {
    json.attributeBegin(key);
    json.rawValue([&](llvm::raw_ostream& stream) {
        OStream flat(stream);
        flat.array([&] { write_items(flat); });
    });
    json.attributeEnd();
}

void write_rule(OStream& json, const std::string& key, Rule rule) {
    const RuleText& text = describe(rule);
    write_text(json, key, text.reason);
    write_text(json, key + "_id", text.id);
    write_text(json, key + "_source", text.source);
}

void write_fields(OStream& json, const Value& value) {
    const auto write_members = [&](std::uint32_t offset, std::uint32_t size, llvm::json::Value piece) {
        for (const FieldRange& member : members_in(*value.type, offset, size)) {
            json.object([&] {
                if (member.kind == FieldRange::Kind::named) {
                    write_text(json, "name", member.name());
                } else {
                    json.attribute(member.kind == FieldRange::Kind::padding ? "padding" : "elided", true);
                }
                json.attribute("offset", member.offset);
                json.attribute("size", member.size);
                json.attribute("piece", piece);
            });
        }
    };
    if (value.is_indirect()) return write_members(0, value.type->size, nullptr);
    for (std::uint32_t index = 0; const Piece& piece : value.pieces()) write_members(piece.offset, piece.size, index++);
}

void write_va_arg(OStream& json, const VaArg& argument) {
    for (const VaRead& read : argument.reads()) {
        json.object([&] {
            json.attribute("offset", read.piece.offset);
            json.attribute("size", read.piece.size);
            write_text(json, "area", name_of(read.area));
            write_text(json, "base", read.base);
            json.attribute("base_offset", read.offset);
        });
    }
}

void write_value(OStream& json, const ShownValue& shown, const Machine& machine) {
    constexpr auto modes = std::to_array({"direct", "ignored", "in_place", "indirect_copy", "indirect_object"});
    const Value& value = shown.value;
    if (!shown.is_result()) write_text(json, "name", shown.parameter->name);
    write_text(json, "type", shown.type);
    json.attribute("size", value.type != nullptr ? value.type->size : 0);
    json.attribute("mode", modes.at(static_cast<std::size_t>(value.mode)));
    write_rule(json, "rule", value.rule);
    write_flat_array(json, "pieces", [&](OStream& flat) {
        for (const Piece& piece : value.pieces()) flat.object([&] { write_piece(flat, piece, machine.architecture); });
    });
    for (const Piece& piece : value.pieces()) {
        if (piece.reg) continue;
        json.attribute("entry_address", entry_address_name(piece.stack, machine.architecture));
        json.attribute("frame_address", machine.frame_address(piece.stack));
        break;
    }
    if (value.type != nullptr && (value.type->is_record() || value.type->kind == Kind::complex)) {
        write_flat_array(json, "fields", [&](OStream& flat) { write_fields(flat, value); });
    }
    if (!nontrivial_member(value).empty()) write_text(json, "nontrivial_member", nontrivial_member(value));
    if (value.destroyed_by != Side::nobody) write_text(json, "destroyed_by", name_of(value.destroyed_by));
    if (shown.va_arg_reads) {
        json.attribute("variadic", true);
        write_text_or_null(json, "promoted_from", shown.parameter->promoted_from);
        write_flat_array(json, "va_arg", [&](OStream& flat) { write_va_arg(flat, *shown.va_arg_reads); });
    }
}

void write_va_field(OStream& json, const VaListField& field) {
    write_text(json, "name", field.name);
    write_text(json, "type", field.type);
    json.attribute("offset", field.offset);
    json.attribute("size", field.size);
    write_text(json, "meaning", field.meaning);
    json.attribute("start", field.start);
}

void write_va_list(OStream& json, const VaList& list) {
    write_text(json, "type", list.type);
    json.attribute("size", list.size);
    write_text(json, "summary", list.summary);
    json.attribute("first_stack", list.first_stack);
    write_objects(json, "fields", list.fields(), write_va_field);
}

void write_machine_facts(OStream& json, const Call& call, const Machine& machine) {
    const Plan& plan = call.plan;
    const ConventionFacts& facts = plan.facts;
    write_text(json, "pops", name_of(facts.pops));
    write_rule(json, "pop_rule", plan.pop_rule);
    json.attribute("return_instruction", return_instruction(call));
    json.attribute("caller_pops", caller_pops(call));
    write_text_or_null(json, "cleanup_instruction", caller_pops(call) > 0 ? machine.move_stack(caller_pops(call)) : "");
    write_text(json, "prologue", machine.prologue);
    write_text(json, "prologue_note", machine.caveat);
    write_texts(json, "preserved", register_names(facts.preserved, machine.architecture));
    json.attribute("preserved_vector_bytes", facts.preserved_vector_bytes);
    write_texts(json, "scratch", register_names(facts.scratch, machine.architecture));
    json.attribute("stack_align", std::max<std::uint32_t>(plan.stack_align, facts.stack_align));
    json.attribute("callee_copies", facts.callee_copies);
    json.attribute("red_zone", facts.red_zone);
    json.attribute("shadow_space", facts.shadow_space);
    write_text(json, "extends_arguments", name_of(facts.extends_arguments));
    json.attribute("extends_to", facts.extends_to);
    write_rule(json, "extension_rule", facts.extension_rule);
    if (plan.returned_pointer)
        json.attribute("returned_pointer", register_name(plan.returned_pointer, machine.architecture));
    if (plan.constant) {
        json.attribute(constant_name(call), plan.constant->value);
        write_rule(json, constant_name(call) + "_rule", plan.constant->rule);
    }
    if (const Declaration& function = call.function; function.signature.is_variadic) {
        json.attributeObject("va_list",
                             [&] { write_va_list(json, va_list_of(function.signature, function.target, plan)); });
    }
}

void write_lowered(OStream& json, const Call& call) {
    const Declaration& function = call.function;
    const Plan& plan = call.plan;
    const Machine machine = machine_of(function.target);
    const std::vector<ShownValue> values = values_of(call);
    write_text(json, "declaration", function.declaration);
    write_text(json, "target", function.target.name);
    write_text(json, "compiler", name_of(function.target.compiler));
    write_text(json, "convention", name_of(plan.convention));
    write_rule(json, "convention_rule", plan.convention_rule);
    write_text_or_null(json, "ignored_keyword", ignored_keyword(call));
    write_text_or_null(json, "symbol", call.symbol);
    write_text_or_null(json, "c_symbol", call.c_symbol);
    write_text_or_null(json, "cxx_symbol", call.cxx_symbol);
    json.attribute("stack_bytes", plan.stack_bytes);
    json.attribute("callee_pops", plan.callee_pops);
    json.attributeObject("result", [&] { write_value(json, values.back(), machine); });
    write_objects(json, "params", std::span(values).first(values.size() - 1),
                  [&](OStream& inner, const ShownValue& shown) { write_value(inner, shown, machine); });
    json.attribute("variadic", function.signature.is_variadic);
    if (function.virtual_slot) json.attribute("virtual_slot", *function.virtual_slot);
    json.attribute("push_order", plan.facts.push_order == PushOrder::left_to_right ? "left_to_right" : "right_to_left");
    json.attribute("native", plan.facts.is_native);
    if (plan.facts.is_native) write_machine_facts(json, call, machine);
    write_texts(json, "notes", function.notes);
}

}  // namespace

llvm::json::Value json_text(std::string_view text) {
    return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

void write_text(OStream& json, llvm::StringRef key, std::string_view text) { json.attribute(key, json_text(text)); }

void write_text_or_null(OStream& json, llvm::StringRef key, std::string_view text) {
    json.attribute(key, text.empty() ? nullptr : json_text(text));
}

void write_texts(OStream& json, llvm::StringRef key, const std::vector<std::string>& texts) {
    write_flat_array(json, key, [&](OStream& flat) {
        for (const std::string& text : texts) flat.value(json_text(text));
    });
}

std::string json_document(llvm::function_ref<void(OStream&)> write_keys) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    stream.SetBuffered();
    OStream json(stream, 2);
    json.object([&] {
        json.attribute("schema", 1);
        write_keys(json);
    });
    stream << '\n';
    stream.flush();
    return text;
}

void write_piece(OStream& json, const Piece& piece, Architecture architecture) {
    json.attribute("offset", piece.offset);
    json.attribute("size", piece.size);
    if (piece.reg) {
        json.attribute("register", register_name(piece.reg, architecture));
    } else {
        json.attribute("stack", piece.stack);
    }
    if (piece.extension != Extension::none)
        json.attribute("extend", piece.extension == Extension::sign ? "sign" : "zero");
}

void write_call(OStream& json, const Call& call) {
    write_text(json, "name", call.function.name);
    call.is_lowered() ? write_lowered(json, call) : write_text(json, "error", call.function.error);
}

}  // namespace convoke
