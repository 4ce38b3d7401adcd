#include "report/json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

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

void write_finding(OStream& json, const CheckFinding& finding) {
    const Problem& problem = finding.problem;
    write_site(json, finding.site);
    write_text(json, "kind", name_of(problem.kind));
    write_text(json, "message", problem.message);
    write_text(json, "fix", fix_of(problem));
    write_text_or_null(json, "advice", problem.advice);
    write_text(json, "subject", problem.subject);
    write_texts(json, "targets", {finding.targets.begin(), finding.targets.end()});
    write_text(json, "declaration", finding.site.declaration);
    write_texts(json, "evidence", problem.evidence);
}

void write_remarks(OStream& json, llvm::StringRef key, const std::vector<CheckRemark>& remarks) {
    json.attributeArray(key, [&] {
        for (const CheckRemark& remark : remarks) {
            json.object([&] {
                write_site(json, remark.site);
                write_text(json, "target", remark.target);
                write_text(json, "message", remark.text);
            });
        }
    });
}

/// In the order of `ProblemKind`.
constexpr auto rule_texts = std::to_array<std::string_view>({
    "The declaration and the library follow different calling conventions.",
    "The two sides disagree on the bytes of arguments, so a call unbalances the stack.",
    "An argument or the result is not where, or not as wide as, the other side expects.",
    "The two sides lay out a struct, an array or text differently.",
    "The library has no function of the declared name.",
});

std::string uri_of(std::string_view path) {
    std::string uri = path.starts_with('/') ? "file://" : "";
    for (const char c : path) {
        const bool is_plain = llvm::isAlnum(c) || std::string_view("/-._~").find(c) != std::string_view::npos;
        uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return uri;
}

llvm::json::Object sarif_location(const Site& site) {
    using llvm::json::Object;
    Object location{{"logicalLocations", llvm::json::Array{Object{{"name", json_text(site.function)},
                                                                  {"fullyQualifiedName", json_text(site.qualified)},
                                                                  {"kind", "function"}}}}};
    if (site.file.empty()) return location;
    Object physical{{"artifactLocation", Object{{"uri", uri_of(site.file)}}}};
    if (site.line != 0) physical["region"] = Object{{"startLine", site.line}};
    location["physicalLocation"] = std::move(physical);
    return location;
}

llvm::json::Object sarif_result(const CheckFinding& finding) {
    using llvm::json::Array;
    using llvm::json::Object;
    const Problem& problem = finding.problem;
    std::string text =
        fmt::format("{}, on {}: {}.\n{}\nFix: {}", finding.site.qualified, fmt::join(finding.targets, ", "),
                    problem.message, fmt::join(problem.evidence, "\n"), fix_of(problem));
    if (!problem.corrected.empty() && !problem.advice.empty()) text += "\n" + problem.advice;
    Object result{
        {"ruleId", json_text(name_of(problem.kind))},
        {"ruleIndex", static_cast<int>(problem.kind)},
        {"level", "error"},
        {"message", Object{{"text", json_text(text)}}},
        {"locations", Array{sarif_location(finding.site)}},
        {"partialFingerprints", Object{{"convoke/v1", json_text(baseline_entry(finding, finding.targets.front()))}}},
        {"properties", Object{{"fix", json_text(fix_of(problem))}}},
    };
    if (finding.is_accepted) result["suppressions"] = Array{Object{{"kind", "external"}}};
    return result;
}

}  // namespace

std::string check_json(const CheckReport& report) {
    return json_document([&](OStream& json) {
        json.attribute("checked", report.checked());
        json.attribute("undecided", report.undecided.size());
        json.attribute("elsewhere", report.total(&Tally::elsewhere));
        for (const bool is_accepted : {false, true}) {
            json.attributeArray(is_accepted ? "accepted" : "findings", [&] {
                for (const CheckFinding& finding : report.findings) {
                    if (finding.is_accepted == is_accepted) json.object([&] { write_finding(json, finding); });
                }
            });
        }
        write_texts(json, "stale", report.stale);
        write_remarks(json, "notes", report.notes);
        write_remarks(json, "undecided_functions", report.undecided);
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

std::string check_sarif(const CheckReport& report, std::string_view version) {
    using llvm::json::Array;
    using llvm::json::Object;
    Array rules;
    for (std::size_t index = 0; index < problem_kinds.size(); ++index) {
        rules.push_back(Object{{"id", json_text(problem_kinds[index])},
                               {"shortDescription", Object{{"text", json_text(rule_texts.at(index))}}}});
    }
    Array results;
    for (const CheckFinding& finding : report.findings) results.push_back(sarif_result(finding));
    Object driver{{"name", "convoke"}, {"version", json_text(version)}, {"rules", std::move(rules)}};
    Object run{{"tool", Object{{"driver", std::move(driver)}}},
               {"results", std::move(results)},
               {"properties", Object{{"checked", report.checked()}, {"undecided", report.undecided.size()}}}};
    std::string text;
    llvm::raw_string_ostream stream(text);
    OStream(stream, 2).value(Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                                    {"version", "2.1.0"},
                                    {"runs", Array{std::move(run)}}});
    return text + "\n";
}

}  // namespace convoke
