#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "common/input_error.hpp"
#include "report/json.hpp"
#include "report/merge.hpp"
#include "report/pictures.hpp"

namespace convoke::cli {
namespace {

std::uint32_t position_of(const std::vector<Declaration*>& found) {
    std::uint32_t position = 0;
    for (const Declaration* function : found)
        position = std::max(position, function != nullptr ? function->position : 0);
    return position;
}

/// Fails only when the source serves no target. Elsewhere a target's failure is each function's there.
std::vector<CallGroup> plan_calls(const Source& source, const Selection& selection, const std::vector<Target>& chosen) {
    std::vector<std::vector<Declaration>> imported(chosen.size());
    std::vector<std::string> failures(chosen.size());
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        try {
            imported[index] = import_source(source, selection, chosen[index]);
        } catch (const InputError& error) {
            failures[index] = error.what();
        }
    }
    if (std::ranges::none_of(failures, &std::string::empty)) throw InputError(failures.front());

    auto merged = merge_by_name(imported, &Declaration::name);
    // Only their places in the source order two functions that no target has both of.
    if (chosen.size() > 1) merged.sort([](const auto& a, const auto& b) { return position_of(a) < position_of(b); });

    std::vector<CallGroup> functions;
    for (const std::vector<Declaration*>& found : merged) {
        const std::string name = (*std::ranges::find_if(found, std::identity{}))->name;
        CallGroup& calls = functions.emplace_back();
        for (std::size_t index = 0; index < chosen.size(); ++index) {
            if (found[index] != nullptr) {
                calls.push_back(plan_call(std::move(*found[index])));
            } else if (!failures[index].empty()) {
                calls.push_back({.function = {.name = name,
                                              .target = chosen[index],
                                              .error = fmt::format("on {}: {}", chosen[index].name, failures[index])}});
            }
        }
    }
    return functions;
}

/// Says on standard error what has no answer, since the result may have gone to a file.
ExitStatus report_failures(const std::vector<CallGroup>& functions) {
    std::vector<const Declaration*> failed;
    for (const CallGroup& calls : functions) {
        for (const Call& call : calls) {
            if (!call.is_lowered()) failed.push_back(&call.function);
        }
    }
    if (failed.empty()) return ExitStatus::all_is_well;
    fmt::print(stderr, "convoke: cannot explain {}: {}\n", printable(failed.front()->name),
               printable(failed.front()->error));
    if (failed.size() > 1) fmt::print(stderr, "convoke: the result lists {} more.\n", failed.size() - 1);
    return ExitStatus::bad_input;
}

class Explain : public Command {
public:
    std::vector<Option> options() override {
        std::vector<Option> options = {
            {"SOURCE", "", "C or C++ text, a file, or - for standard input", &source_, {}, true},
            {"-t,--target", "TARGET", "A triple, a short name such as win64, or all; repeat it to compare", &targets_},
            {"--compiler",
             "COMPILER",
             "Whose rules apply where compilers disagree",
             &compiler_,
             {"gcc", "clang", "msvc"}},
        };
        add_selection(options, selection_);
        source_options_.add_to(options);
        output_.add_to(options, {"text", "json", "svg", "html"});
        return options;
    }

    ExitStatus run() override {
        const std::vector<Target> chosen = resolve_targets(targets_, compiler_);
        const std::vector<CallGroup> functions = plan_calls(source_options_.read(source_), selection_, chosen);
        output_.write(render(functions));
        return report_failures(functions);
    }

private:
    [[nodiscard]] std::string render(const std::vector<CallGroup>& functions) const {
        if (output_.format == "text") {
            TextWriter out(output_.wants_colour());
            write_functions_text(out, functions);
            return out.text();
        }
        if (output_.format != "json") return draw(functions, {output_.format, output_.theme});
        return json_document([&](llvm::json::OStream& json) {
            json.attributeArray("functions", [&] {
                for (const CallGroup& calls : functions) {
                    for (const Call& call : calls) write_call(json, call);
                }
            });
        });
    }

    std::string source_;
    std::vector<std::string> targets_;
    std::string compiler_;
    Selection selection_;
    SourceOptions source_options_;
    OutputOptions output_;
};

const Registration<Explain> explain_command("explain", "Where each argument goes, who pops, and by which rule",
                                            "convoke explain 'int __stdcall f(int a, double b)' --target win32");

}  // namespace
}  // namespace convoke::cli
