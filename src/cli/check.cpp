#include "cli/check_inputs.hpp"
#include "cli/output.hpp"
#include "commands/check/show.hpp"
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
             &inputs_.declarations,
             {},
             true},
            {"FILE", "", "More files to check against", &more_},
            {"--against", "FILE", "A library, an object or a header; repeatable", &inputs_.against, {}, true},
            {"-t,--target", "TARGET", "The caller's, or all; repeatable. By default the binary's, or the host",
             &inputs_.targets},
            {"--compiler", "COMPILER", "Whose rules the caller follows", &inputs_.compiler, {"gcc", "clang", "msvc"}},
            {"--against-target", "TARGET", "The target that a header's library is built for, if another",
             &inputs_.against_target},
            {"--against-compiler",
             "COMPILER",
             "Whose rules a header's library follows",
             &inputs_.against_compiler,
             {"gcc", "clang", "msvc"}},
            {"--against-lang", "LANG", "A header's language", &inputs_.against_language, {"c", "c++"}},
            {"--library", "NAME", "Check only an assembly's imports from NAME, which the files stand for; repeatable",
             &inputs_.libraries},
            {"--reference", "PATH", "An assembly that the declarations refer to, or a folder of them; repeatable",
             &inputs_.references},
            {"--baseline", "FILE", "Accept the findings that FILE lists", &baseline_},
            {"--write-baseline", "FILE", "List all of this run's findings in FILE, and accept them", &new_baseline_},
            {"-v,--verbose", "", "Say which declarations are undecided, and why", &is_verbose_},
        };
        add_selection(options, inputs_.selection);
        inputs_.source_options.add_to(options);
        output_.add_to(options, {"text", "json", "sarif"});
        return options;
    }

    ExitStatus run() override {
        inputs_.against.insert(inputs_.against.end(), more_.begin(), more_.end());
        const std::string accepted = baseline_.empty() || !new_baseline_.empty() ? "" : read_text_file(baseline_);
        CheckReport report = run_check(inputs_);
        if (!new_baseline_.empty()) OutputOptions{.path = new_baseline_}.write(write_baseline(report));
        accept_baseline(report, new_baseline_.empty() ? accepted : write_baseline(report), baseline_);

        if (output_.format == "text") {
            TextWriter out(output_.wants_colour());
            write_check_text(out, report, is_verbose_);
            output_.write(out.text());
        } else {
            output_.write(output_.format == "json" ? check_json(report) : check_sarif(report, CONVOKE_VERSION));
        }
        return report.findings.size() == report.accepted() ? ExitStatus::all_is_well : ExitStatus::found_something;
    }

private:
    CheckInputs inputs_;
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
