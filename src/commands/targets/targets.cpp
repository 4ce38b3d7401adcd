#include "commands/targets/targets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "import/target_names.hpp"
#include "lower/conventions.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace convoke {
namespace {

/// The target under each compiler that builds for it, the platform's own first.
std::vector<Target> variants_of(const Target& target) {
    std::vector<Target> variants = {target};
    for (const Compiler compiler : {Compiler::gcc, Compiler::clang, Compiler::msvc}) {
        if (compiler != target.compiler && builds_for(compiler, target)) variants.push_back(target.with(compiler));
    }
    return variants;
}

std::vector<std::string> short_names_of(const Target& target) {
    std::vector<std::string> names;
    for (const ShortName& entry : short_target_names) {
        if (entry.target == target.name) names.emplace_back(entry.name);
    }
    return names;
}

/// A row for each compiler that judges some of the variant's conventions.
void add_rows(std::vector<Row>& rows, const Target& variant, bool is_default) {
    const auto first = std::ssize(rows);
    for (const Convention convention : conventions_of(variant)) {
        std::string judge(judge_of(variant, convention));
        if (judge.empty()) judge = "nothing: explained only";
        const auto row =
            std::find_if(rows.begin() + first, rows.end(), [&](const Row& row) { return row[3].text == judge; });
        if (row == rows.end()) {
            rows.push_back({{}, {}, {std::string(name_of(convention))}, {judge}});
        } else {
            (*row)[2].text += fmt::format(" {}", name_of(convention));
        }
    }
    Row& head = rows[static_cast<std::size_t>(first)];
    if (is_default) head[0] = {std::string(variant.name), style::strong};
    head[1].text = name_of(variant.compiler);
}

std::string targets_text(bool use_colour) {
    std::vector<Row> rows = {faint_row({"target", "compiler", "conventions", "tested against"})};
    for (const Target& target : targets) {
        for (const Target& variant : variants_of(target)) add_rows(rows, variant, variant == target);
    }
    TextWriter out(use_colour);
    out.table(rows, 0);
    out.blank_line();
    out.paragraph({"Each target's first compiler and first convention are its defaults.", style::faint});
    out.blank_line();
    rows = {faint_row({"target", "short names"})};
    for (const Target& target : targets) {
        rows.push_back({{std::string(target.name)}, {fmt::format("{}", fmt::join(short_names_of(target), " "))}});
    }
    out.table(rows, 0);
    return out.text();
}

void write_variant(llvm::json::OStream& json, const Target& variant) {
    write_text(json, "name", name_of(variant.compiler));
    write_objects(json, "conventions", conventions_of(variant), [&](llvm::json::OStream& inner, Convention convention) {
        write_text(inner, "name", name_of(convention));
        write_text_or_null(inner, "tested_against", judge_of(variant, convention));
    });
}

void write_target(llvm::json::OStream& json, const Target& target) {
    write_text(json, "name", target.name);
    write_texts(json, "short_names", short_names_of(target));
    write_text(json, "default_compiler", name_of(target.compiler));
    write_text(json, "default_convention", name_of(conventions_of(target).front()));
    write_objects(json, "compilers", variants_of(target), write_variant);
}

}  // namespace

Answer answer_targets(const OutputForm& form) {
    if (form.format != "json") return {targets_text(form.use_colour)};
    return {json_document([](llvm::json::OStream& json) { write_objects(json, "targets", targets, write_target); })};
}

}  // namespace convoke
