#include "commands/symbol/json.hpp"

#include "report/json.hpp"

namespace convoke {
namespace {

using llvm::json::OStream;

void write_plan(OStream& json, llvm::StringRef key, const SymbolReport& report, bool is_shown) {
    json.attributeBegin(key);
    if (is_shown && report.call) {
        write_call(json, *report.call);
    } else {
        json.value(nullptr);
    }
    json.attributeEnd();
}

void write_symbol(OStream& json, const SymbolReport& report) {
    write_text(json, "symbol", report.symbol);
    if (!report.error.empty()) return write_text(json, "error", report.error);
    write_text(json, "name", report.name);
    write_text(json, "convention", convention_name(report));
    write_text_or_null(json, "declaration", report.declaration);
    json.attribute("argument_bytes", report.argument_bytes);
    write_text(json, "kind", name_of(report.kind));
    write_text(json, "scheme", report.scheme);
    write_text(json, "target", report.target.name);
    json.attribute("import", report.is_import);
    write_text_or_null(json, "version", report.version);
    write_plan(json, "plan", report, report.is_decided);
    write_plan(json, "assumed_plan", report, !report.is_decided);
    write_text_or_null(json, "no_plan_because", report.obstacle);
    write_texts(json, "assumptions", report.assumptions);
    write_texts(json, "notes", report.notes);
}

}  // namespace

std::string symbol_json(std::span<const SymbolReport> reports) {
    return json_document([&](OStream& json) {
        json.attributeArray("symbols", [&] {
            for (const SymbolReport& report : reports) json.object([&] { write_symbol(json, report); });
        });
    });
}

}  // namespace convoke
