// SARIF 2.1.0, as GitHub's code scanning takes it.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>

#include "commands/check/baseline.hpp"
#include "commands/check/show.hpp"
#include "report/json.hpp"

namespace convoke {
namespace {

using llvm::json::Array;
using llvm::json::Object;

struct SarifRule {
    std::string_view title;
    std::string_view description;
    std::string_view help;
};

/// In the order of `FindingKind`.
constexpr auto sarif_rules = std::to_array<SarifRule>({
    {"Wrong calling convention", "The declaration and the library follow different calling conventions.",
     "Declare the function, or its callback, with the library's convention."},
    {"Unbalanced stack", "The two sides disagree on the bytes of arguments, so a call unbalances the stack.",
     "Give the declaration as many parameters as the library's function has, of the same sizes."},
    {"Misplaced value", "An argument or the result is not where, or not as wide as, the other side expects.",
     "Give each parameter, and the result, a type of the size and kind that the library's has."},
    {"Different layout", "The two sides lay out a struct, an array or text differently.",
     "Match the library's members, their order and their packing, and the width of its elements."},
    {"Missing function", "The library has no function of the declared name.",
     "Check the name, the linkage and the version of the library."},
});

/// Relative where it can be: an alert is matched to a file of the repository.
std::string uri_of(const std::filesystem::path& file) {
    const std::string below =
        std::filesystem::absolute(file).lexically_normal().lexically_relative(std::filesystem::current_path());
    const std::string path = below.starts_with("../") ? file.string() : below;
    std::string uri = path.starts_with('/') ? "file://" : "";
    for (const char c : path) {
        const bool is_plain = llvm::isAlnum(c) || std::string_view("/-._~").find(c) != std::string_view::npos;
        uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return uri;
}

/// In a message, braces hold placeholders and `[text](target)` is a link.
Object sarif_text(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (c == '{' || c == '}') escaped += c;
        if (c == '(' && escaped.ends_with(']')) escaped += ' ';
        escaped += c;
    }
    return Object{{"text", json_text(escaped)}};
}

/// Code scanning drops a result without a file and a line. An assembly has no lines, and typed text has no file.
Object sarif_location(const Site& site) {
    return Object{{"physicalLocation",
                   Object{{"artifactLocation", Object{{"uri", uri_of(site.file.empty() ? "declarations" : site.file)}}},
                          {"region", Object{{"startLine", std::max(site.line, 1U)}}}}},
                  {"logicalLocations", Array{Object{{"name", json_text(site.function)},
                                                    {"fullyQualifiedName", json_text(site.qualified)},
                                                    {"kind", "function"}}}}};
}

Object sarif_result(const Finding& finding) {
    const Fix& fix = finding.fix;
    const std::string text =
        fmt::format("{}, on {}: {}.\n{}\nFix: {}{}{}", finding.site.qualified, fmt::join(finding.targets, ", "),
                    finding.message, fmt::join(finding.evidence, "\n"), fix.declaration,
                    fix.declaration.empty() || fix.advice.empty() ? "" : "\n", fix.advice);
    const std::string entry = baseline_entry(finding, finding.targets.front());
    // Code scanning tells alerts apart by this one alone, and would else hash a line that they may share.
    const std::string hash = fmt::format("{:016x}:1", llvm::xxHash64(entry + finding.site.declaration));
    return Object{
        {"ruleId", json_text(name_of(finding.kind))},
        {"ruleIndex", static_cast<int>(finding.kind)},
        {"level", "error"},
        {"message", sarif_text(text)},
        {"locations", Array{sarif_location(finding.site)}},
        {"partialFingerprints", Object{{"convoke/v1", json_text(entry)}, {"primaryLocationLineHash", hash}}},
        {"properties", Object{{"fix", fix.declaration.empty() ? nullptr : json_text(fix.declaration)}}},
    };
}

}  // namespace

std::string check_sarif(const CheckReport& report, std::string_view version) {
    Array rules;
    for (const auto& [index, rule] : llvm::enumerate(sarif_rules)) {
        rules.push_back(Object{{"id", json_text(finding_kinds.at(index))},
                               {"shortDescription", sarif_text(rule.title)},
                               {"fullDescription", sarif_text(rule.description)},
                               {"help", sarif_text(rule.help)},
                               {"defaultConfiguration", Object{{"level", "error"}}}});
    }
    // Code scanning refuses a run with more results, and ignores `suppressions`.
    constexpr std::size_t most_results = 25000;
    Array results;
    for (const Finding& finding : report.findings) {
        if (!finding.is_accepted && results.size() < most_results) results.push_back(sarif_result(finding));
    }
    Object driver{{"name", "convoke"}, {"version", json_text(version)}, {"rules", std::move(rules)}};
    Object run{{"tool", Object{{"driver", std::move(driver)}}},
               {"results", std::move(results)},
               {"properties", Object{{"checked", report.checked()},
                                     {"undecided", report.undecided.size()},
                                     {"findings", report.findings.size() - report.accepted()},
                                     {"accepted", report.accepted()}}}};
    std::string text;
    llvm::raw_string_ostream stream(text);
    llvm::json::OStream(stream, 2).value(Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                                                {"version", "2.1.0"},
                                                {"runs", Array{std::move(run)}}});
    return text + "\n";
}

}  // namespace convoke
