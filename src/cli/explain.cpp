#include "commands/explain/explain.hpp"

#include "cli/answering.hpp"
#include "cli/inputs.hpp"

namespace convoke::cli {
namespace {

class Explain : public AnsweringCommand {
public:
    std::vector<Option> options() override {
        std::vector<Option> options = {
            {"SOURCE", "", "C or C++ text, a file, or - for standard input", &source_, {}, true},
            {"-t,--target", "TARGET", "A triple, a short name such as win64, or all; repeat it to compare", &targets_},
            compiler_option(compiler_),
        };
        add_selection(options, selection_);
        source_options_.add_to(options);
        output_.add_to(options, {"text", "json", "svg", "html"});
        return options;
    }

private:
    Answer answer(const OutputForm& form) override {
        const Source source = source_options_.read(source_);
        return answer_explain({resolve_targets(targets_, compiler_, source), source, selection_}, form);
    }

    std::string source_;
    std::vector<std::string> targets_;
    std::string compiler_;
    Selection selection_;
    SourceOptions source_options_;
};

const Registration<Explain> explain_command("explain", "Where each argument goes, who pops, and by which rule",
                                            "convoke explain 'int __stdcall f(int a, double b)' --target win32");

}  // namespace
}  // namespace convoke::cli
