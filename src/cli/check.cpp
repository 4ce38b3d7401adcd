#include "commands/check/check.hpp"

#include <algorithm>

#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "commands/check/baseline.hpp"
#include "commands/check/show.hpp"
#include "common/input_error.hpp"
#include "common/text_file.hpp"

namespace convoke::cli {
namespace {

class Check : public Command {
public:
    std::vector<Option> options() override {
        std::vector<Option> options = {
            {"DECLARATIONS",
             "",
             "A .NET assembly, or C or C++: text, a file, or - for standard input",
             &declarations_,
             {},
             true},
            {"FILE", "", "More files to check against", &more_},
            {"--against", "FILE", "A library, an object or a header; repeatable", &against_, {}, true},
            {"-t,--target", "TARGET", "The caller's, or all; repeatable. By default the binary's, or the host",
             &targets_},
            {"--compiler", "COMPILER", "Whose rules the caller follows", &compiler_, {"gcc", "clang", "msvc"}},
            {"--against-target", "TARGET", "The target that a header's library is built for, if another",
             &against_target_},
            {"--against-compiler",
             "COMPILER",
             "Whose rules a header's library follows",
             &against_compiler_,
             {"gcc", "clang", "msvc"}},
            {"--against-lang", "LANG", "A header's language", &against_language_, {"c", "c++"}},
            {"--library", "NAME", "Check only an assembly's imports from NAME, which the files stand for; repeatable",
             &request_.libraries},
            {"--reference", "PATH", "An assembly that the declarations refer to, or a folder of them; repeatable",
             &request_.references},
            {"--baseline", "FILE", "Accept the findings that FILE lists", &baseline_},
            {"--write-baseline", "FILE", "List all of this run's findings in FILE, and accept them", &new_baseline_},
            {"-v,--verbose", "", "Say which declarations are undecided, and why", &is_verbose_},
        };
        add_selection(options, request_.selection);
        source_options_.add_to(options);
        output_.add_to(options, {"text", "json", "sarif"});
        return options;
    }

    ExitStatus run() override {
        const std::string accepted = baseline_.empty() || !new_baseline_.empty() ? "" : read_text_file(baseline_);
        CheckReport report = run_check(request());
        if (!new_baseline_.empty() && report.checked() != 0)
            OutputOptions{.path = new_baseline_}.write(write_baseline(report));
        accept_baseline(report, new_baseline_.empty() ? accepted : write_baseline(report), baseline_);
        if (output_.format == "text") {
            TextWriter out(output_.wants_colour());
            write_check_text(out, report, is_verbose_);
            output_.write(out.text());
        } else {
            output_.write(output_.format == "json" ? check_json(report) : check_sarif(report, CONVOKE_VERSION));
        }
        if (report.checked() == 0) {
            const Note& first = report.undecided.front();
            throw InputError("nothing could be checked. " + first.site.qualified + " is undecided: " + first.text +
                             ".");
        }
        return report.findings.size() == report.accepted() ? ExitStatus::all_is_well : ExitStatus::found_something;
    }

private:
    const CheckRequest& request() {
        const auto read = [this](const std::string& path) {
            return is_source(path) ? CheckInput{path, source_options_.read(path)} : CheckInput{path};
        };
        request_.declarations = read(declarations_);
        if (!against_language_.empty()) source_options_.language = against_language_;
        source_options_.default_convention.clear();
        std::ranges::transform(against_, std::back_inserter(request_.against), read);
        std::ranges::transform(more_, std::back_inserter(request_.against), read);
        request_.are_targets_named = !targets_.empty();
        // A binary's platform may have a compiler that the default target lacks.
        const bool has_binary = !std::ranges::all_of(request_.against, [](const CheckInput& file) { return file.source.has_value(); });
 if (!targets_.empty() || !has_binary) request_.targets = resolve_targets(targets_, compiler_, request_.first_source());
        request_.takes_any_target = std::ranges::count(targets_, "all") != 0;
        request_.compiler = compiler_named(compiler_);
        if (!against_target_.empty()) request_.against_target = resolve_target(against_target_, "");
        request_.against_compiler = compiler_named(against_compiler_);
        return request_;
    }

    CheckRequest request_;
    SourceOptions source_options_;
    std::string declarations_;
    std::vector<std::string> against_;
    std::vector<std::string> targets_;
    std::string compiler_;
    std::string against_target_;
    std::string against_compiler_;
    std::string against_language_;
    std::vector<std::string> more_;
    std::string baseline_;
    std::string new_baseline_;
    bool is_verbose_ = false;
    OutputOptions output_;
};

const Registration<Check> check_command(
    "check", "Whether declarations or a .NET assembly agree with a library or its header",
    "convoke check Bindings.dll --against native.h --target win32 --target linux64");

}  // namespace
}  // namespace convoke::cli
