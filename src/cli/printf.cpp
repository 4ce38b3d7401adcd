#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "commands/printf/text.hpp"
#include "common/input_error.hpp"
#include "report/diff_json.hpp"
#include "report/pictures.hpp"

namespace convoke::cli {
namespace {

class PrintfCommand : public Command {
public:
    std::vector<Option> options() override {
        std::vector<Option> options = {
            {"FORMAT", "", "The format, with or without its quotes", &call_.format, {}, true},
            {"--args", "TYPES", "The types of the arguments after the format: 'TYPE, TYPE'", &call_.arguments},
            {"--types", "SOURCE", "C or C++ text, or a file, that declares those types", &types_},
            {"--function", "NAME", "printf by default; also snprintf, wprintf, scanf, sscanf_s and others",
             &call_.function},
            {"--scanf", "", "Short for --function scanf", &is_scanf_},
            {"-t,--target", "TARGET", "A triple or a short name such as win64", &target_},
            {"--compiler",
             "COMPILER",
             "Whose rules apply where compilers disagree",
             &compiler_,
             {"gcc", "clang", "msvc"}},
        };
        source_options_.add_to(options);
        output_.add_to(options, {"text", "json", "svg", "html"});
        return options;
    }

    ExitStatus run() override {
        if (is_scanf_ && !call_.function.empty())
            throw InputError("--scanf and --function both name a function. Keep one.");
        if (is_scanf_) call_.function = "scanf";
        const Target target = resolve_target(target_, compiler_);
        call_.types = source_options_.read(types_.empty() ? ";" : types_);
        const FormatReport report = check_format(call_, target);
        output_.write(render(report));
        return report.diff.is_compatible() ? ExitStatus::all_is_well : ExitStatus::found_something;
    }

private:
    [[nodiscard]] std::string render(const FormatReport& report) const {
        if (output_.format == "text") return printf_text(report, output_.wants_colour());
        if (output_.format == "json") return printf_json(report);
        return draw(report, {output_.format, output_.theme});
    }

    FormatCall call_;
    std::string types_;
    bool is_scanf_ = false;
    std::string target_;
    std::string compiler_;
    SourceOptions source_options_;
    OutputOptions output_;
};

const Registration<PrintfCommand> printf_command("printf",
                                                 "What each conversion of a printf or scanf format really reads",
                                                 "convoke printf '%ld %s' --args 'size_t, char *' --target win64");

}  // namespace
}  // namespace convoke::cli
