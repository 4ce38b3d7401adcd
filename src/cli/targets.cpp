#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/output.hpp"
#include "import/target_names.hpp"
#include "lower/conventions.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace convoke::cli {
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

std::string as_text(bool use_colour) {
    std::vector<Row> rows = {{{"target", style::faint},
                              {"compiler", style::faint},
                              {"conventions", style::faint},
                              {"tested against", style::faint}}};
    for (const Target& target : targets) {
        for (const Target& variant : variants_of(target)) add_rows(rows, variant, variant == target);
    }
    TextWriter out(use_colour);
    out.table(rows, 0);
    out.blank_line();
    out.paragraph({"Each target's first compiler and first convention are its defaults.", style::faint});
    out.blank_line();
    rows = {{{"target", style::faint}, {"short names", style::faint}}};
    for (const Target& target : targets) {
        rows.push_back({{std::string(target.name)}, {fmt::format("{}", fmt::join(short_names_of(target), " "))}});
    }
    out.table(rows, 0);
    return out.text();
}

void write_variant(llvm::json::OStream& json, const Target& variant) {
    json.attribute("name", json_text(name_of(variant.compiler)));
    json.attributeArray("conventions", [&] {
        for (const Convention convention : conventions_of(variant)) {
            const std::string_view judge = judge_of(variant, convention);
            json.object([&] {
                json.attribute("name", json_text(name_of(convention)));
                json.attribute("tested_against", judge.empty() ? nullptr : json_text(judge));
            });
        }
    });
}

void write_target(llvm::json::OStream& json, const Target& target) {
    json.attribute("name", json_text(target.name));
    write_texts(json, "short_names", short_names_of(target));
    json.attribute("default_compiler", json_text(name_of(target.compiler)));
    json.attribute("default_convention", json_text(name_of(conventions_of(target).front())));
    json.attributeArray("compilers", [&] {
        for (const Target& variant : variants_of(target)) json.object([&] { write_variant(json, variant); });
    });
}

std::string as_json() {
    return json_document([](llvm::json::OStream& json) {
        json.attributeArray("targets", [&] {
            for (const Target& target : targets) json.object([&] { write_target(json, target); });
        });
    });
}

class Targets : public Command {
public:
    std::vector<Option> options() override {
        std::vector<Option> options;
        output_.add_to(options);
        return options;
    }

    ExitStatus run() override {
        output_.write(output_.format == "json" ? as_json() : as_text(output_.wants_colour()));
        return ExitStatus::all_is_well;
    }

private:
    OutputOptions output_;
};

const Registration<Targets> targets_command("targets", "What is supported, and against which compiler it is tested",
                                            "convoke targets");

}  // namespace
}  // namespace convoke::cli
