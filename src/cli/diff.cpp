#include <fmt/format.h>

#include "cli/output.hpp"
#include "cli/sides.hpp"
#include "report/diff_json.hpp"
#include "report/diff_text.hpp"
#include "report/pictures.hpp"

namespace convoke::cli {
namespace {

class DiffCommand : public Command {
public:
    std::vector<Option> options() override {
        const std::vector<std::string> compilers = {"gcc", "clang", "msvc"};
        std::vector<Option> options = {
            {"CALLER", "", "What the caller believes: C or C++ text, a file, or -", &caller_, {}, true},
            {"CALLEE", "", "What the callee believes; CALLER by default", &callee_.source},
            {"-t,--target", "TARGET", "A triple or a short name such as win32", &target_},
            {"--compiler", "COMPILER", "Whose rules apply where compilers disagree", &compiler_, compilers},
        };
        add_selection(options, selection_);
        source_options_.add_to(options);
        callee_.add_to(options);
        output_.add_to(options, {"text", "json", "svg", "html"});
        return options;
    }

    ExitStatus run() override {
        const Target caller_target = resolve_target(target_, compiler_);
        const Target callee_target = callee_.resolve(target_, compiler_);
        const Source caller = source_options_.read(caller_);
        std::vector<Declaration> callers = import_side("caller", caller, selection_, caller_target);
        std::vector<Declaration> callees = callee_.import(caller_, caller, source_options_, selection_, callee_target);
        const DiffReport report = diff_functions(std::move(callers), std::move(callees), !callee_.varargs.empty());

        output_.write(render(report));
        for (const Declaration& function : report.failed) {
            fmt::print(stderr, "convoke: cannot compare {}: {}\n", printable(function.name), printable(function.error));
        }
        if (!report.failed.empty()) return ExitStatus::bad_input;
        return report.is_compatible() ? ExitStatus::all_is_well : ExitStatus::found_something;
    }

private:
    [[nodiscard]] std::string render(const DiffReport& report) const {
        if (output_.format == "text") return diff_text(report, output_.wants_colour());
        if (output_.format == "json") return diff_json(report);
        return draw(report, {output_.format, output_.theme});
    }

    std::string caller_;
    std::string target_;
    std::string compiler_;
    CalleeOptions callee_;
    Selection selection_;
    SourceOptions source_options_;
    OutputOptions output_;
};

const Registration<DiffCommand> diff_command(
    "diff", "What happens when a caller and its callee believe different things",
    "convoke diff 'int __stdcall f(int a, int b)' 'int f(int a, int b)' --target win32");

}  // namespace
}  // namespace convoke::cli
