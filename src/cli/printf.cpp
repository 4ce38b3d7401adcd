#include "cli/answering.hpp"
#include "cli/inputs.hpp"
#include "commands/printf/show.hpp"
#include "common/input_error.hpp"

namespace convoke::cli {
namespace {

class PrintfCommand : public AnsweringCommand {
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
            compiler_option(compiler_),
        };
        source_options_.add_to(options);
        output_.add_to(options, {"text", "json", "svg", "html"});
        return options;
    }

private:
    Answer answer(const OutputForm& form) override {
        if (is_scanf_ && !call_.function.empty())
            throw InputError("--scanf and --function both name a function. Keep one.");
        if (is_scanf_) call_.function = "scanf";
        call_.types = source_options_.read(types_.empty() ? ";" : types_);
        return answer_printf(call_, resolve_target(target_, compiler_, call_.types), form);
    }

    FormatCall call_;
    std::string types_;
    bool is_scanf_ = false;
    std::string target_;
    std::string compiler_;
    SourceOptions source_options_;
};

const Registration<PrintfCommand> printf_command("printf",
                                                 "What each conversion of a printf or scanf format really reads",
                                                 "convoke printf '%ld %s' --args 'size_t, char *' --target win64");

}  // namespace
}  // namespace convoke::cli
