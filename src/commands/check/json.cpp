#include "report/json.hpp"

#include "commands/check/show.hpp"

namespace convoke {
namespace {

using llvm::json::OStream;

void write_site(OStream& json, const Site& site) {
    write_text(json, "function", site.function);
    write_text(json, "qualified_name", site.qualified);
    write_text_or_null(json, "file", site.file);
    json.attribute("line", site.line == 0 ? llvm::json::Value(nullptr) : site.line);
}

void write_finding(OStream& json, const Finding& finding) {
    write_site(json, finding.site);
    write_text(json, "kind", name_of(finding.kind));
    write_text(json, "message", finding.message);
    write_text_or_null(json, "fix", finding.fix.declaration);
    write_text_or_null(json, "advice", finding.fix.advice);
    write_text(json, "subject", finding.subject);
    write_texts(json, "targets", {finding.targets.begin(), finding.targets.end()});
    write_text(json, "declaration", finding.site.declaration);
    write_texts(json, "evidence", finding.evidence);
}

void write_note(OStream& json, const Note& note) {
    write_site(json, note.site);
    write_text(json, "target", note.target);
    write_text(json, "message", note.text);
}

}  // namespace

std::string check_json(const CheckReport& report) {
    return json_document([&](OStream& json) {
        json.attribute("checked", report.checked());
        json.attribute("undecided", report.undecided.size());
        json.attribute("elsewhere", report.total(&Tally::elsewhere));
        for (const bool is_accepted : {false, true}) {
            json.attributeArray(is_accepted ? "accepted" : "findings", [&] {
                for (const Finding& finding : report.findings) {
                    if (finding.is_accepted == is_accepted) json.object([&] { write_finding(json, finding); });
                }
            });
        }
        write_texts(json, "stale", report.stale);
        write_objects(json, "notes", report.notes, write_note);
        write_objects(json, "undecided_functions", report.undecided, write_note);
        json.attributeArray("targets", [&] {
            for (const Tally& tally : report.tallies) {
                json.value(llvm::json::Object{{"target", json_text(tally.target)},
                                              {"agree", tally.agreeing},
                                              {"differ", tally.faulty},
                                              {"undecided", tally.undecided},
                                              {"elsewhere", tally.elsewhere}});
            }
        });
    });
}

}  // namespace convoke
