#include "report/json.hpp"

#include "commands/inspect/show.hpp"

namespace convoke {
namespace {

using llvm::json::OStream;

void write_reads(OStream& json, const Inspection& function) {
    json.attributeBegin("reads");
    json.rawValue([&](llvm::raw_ostream& stream) {
        OStream flat(stream);
        flat.array([&] {
            for (const auto& [place, read, instruction] : function.reads) {
                flat.object([&] {
                    read.reg ? flat.attribute("register", place) : flat.attribute("stack", read.stack);
                    flat.attribute("size", read.size);
                    if (read.float_size != 0) flat.attribute("float_size", read.float_size);
                    if (read.is_read_through || read.is_written_through) flat.attribute("pointer", true);
                    flat.attribute("address", shown_address(function, read.address));
                    if (!instruction.empty()) write_text(flat, "instruction", instruction);
                });
            }
        });
    });
    json.attributeEnd();
}

void write_code(OStream& json, const Inspection& function, const CodeEvidence& code) {
    write_reads(json, function);
    write_texts(json, "possible_registers", function.possible_registers);
    json.attribute("never_returns", code.never_returns);
    json.attribute("variadic", code.saves_variadic_registers);
    write_text_or_null(json, "result_pointer", result_pointer_of(function));
    write_text_or_null(json, "result_in", code.returns_x87 == true ? "x87" : code.returns_vector ? "vector" : "");
}

void write_function(OStream& json, const Inspection& function) {
    const std::optional<CodeEvidence>& code = function.evidence.code;
    write_text(json, "name", function.symbol->name);
    json.attribute("callee_pops", function.callee_pops());
    write_texts(json, "registers", registers_read(function));
    json.attribute("stack_read", code ? code->stack_read : 0);
    write_texts(json, "conventions", names_of(function.conventions));
    json.attribute("likely_conventions", function.likely_count);
    write_text_or_null(json, "undecided", function.undecided());
    json.attribute("complete", code && code->is_complete);
    write_text_or_null(json, "declaration", function.declaration);
    write_text_or_null(json, "forwards_to", function.evidence.forwards_to);
    const Member& member = function.member();
    write_text_or_null(json, "target", member.has_own_target() ? member.target->name : "");
    if (member.float_abi) write_text(json, "float_abi", name_of(*member.float_abi));
    if (!member.name.empty()) write_text(json, "member", member.name);
    if (function.symbol->ordinal) json.attribute("ordinal", *function.symbol->ordinal);
    if (code) write_code(json, function, *code);
    if (!function.notes.empty()) write_texts(json, "notes", function.notes);
}

}  // namespace

std::string inspect_json(std::span<const Inspection> functions) {
    return json_document([&](OStream& json) {
        const Binary& binary = *functions.front().binary;
        write_text(json, "file", binary.path());
        write_text(json, "format", name_of(binary.format()));
        write_text(json, "kind", name_of(binary.kind()));
        json.attributeArray("functions", [&] {
            for (const Inspection& function : functions) json.object([&] { write_function(json, function); });
        });
    });
}

}  // namespace convoke
