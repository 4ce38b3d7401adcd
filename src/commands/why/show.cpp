#include <fmt/format.h>

#include "commands/why/why.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace convoke {
namespace {

void write_error(TextWriter& out, const LinkError& error) {
    out.paragraph({!error.symbol.empty() ? error.symbol
                   : !error.file.empty() ? error.file
                                         : fmt::format("line {}", error.line),
                   style::strong});
    std::vector<Row> rows;
    const auto add = [&](std::string key, const std::string& value, Style look = {}) {
        if (!value.empty()) rows.push_back({{std::move(key), style::faint}, {value, look}});
    };
    add("asks for", error.asks_for);
    if (!error.symbol.empty()) add("used in", error.file);
    add("cause", std::string(name_of(error.cause)), error.cause == Cause::unknown ? style::warning : style::bad);
    add("found", error.found.empty() || error.found_in.empty() ? error.found
                                                               : fmt::format("{} in {}", error.found, error.found_in));
    add("because", error.message);
    for (const std::string& note : error.notes) add("note", note);
    add("fix", error.fix);
    out.table(rows);
}

std::string why_text(const WhyReport& report, bool use_colour) {
    TextWriter out(use_colour);
    if (report.errors.empty())
        out.paragraph(
            {"The log shows no linker error. Linkers write to standard error, so capture it with 2>&1.", style::good});
    for (const LinkError& error : report.errors) {
        if (!out.text().empty()) out.blank_line();
        write_error(out, error);
    }
    return out.text();
}

void write_error_keys(llvm::json::OStream& json, const LinkError& error) {
    write_text_or_null(json, "symbol", error.symbol);
    write_text_or_null(json, "declaration", error.declaration);
    write_text(json, "cause", name_of(error.cause));
    write_text_or_null(json, "found", error.found);
    write_text(json, "fix", error.fix);
    write_text(json, "message", error.message);
    write_text_or_null(json, "asks_for", error.asks_for);
    write_text_or_null(json, "found_declaration", error.found_declaration);
    write_text_or_null(json, "found_in", error.found_in);
    write_text_or_null(json, "file", error.file);
    json.attribute("line", error.line);
    write_texts(json, "notes", error.notes);
}

std::string why_json(const WhyReport& report) {
    return json_document([&](llvm::json::OStream& json) {
        json.attribute("files_searched", report.files_searched);
        write_objects(json, "errors", report.errors, write_error_keys);
    });
}

}  // namespace

Answer answer_why(std::string_view log, const WhyRequest& request, const OutputForm& form) {
    const WhyReport report = explain_link_log(log, request);
    Answer answer{form.format == "json" ? why_json(report) : why_text(report, form.use_colour),
                  status_of(report.errors.empty())};
    for (const std::string& warning : report.warnings) answer.say("left out: " + warning);
    return answer;
}

}  // namespace convoke
