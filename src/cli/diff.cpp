#include "commands/diff/diff.hpp"

#include "cli/answering.hpp"
#include "cli/sides.hpp"

namespace convoke::cli {
namespace {

class DiffCommand : public AnsweringCommand {
public:
    std::vector<Option> options() override {
        std::vector<Option> options = {
            {"CALLER", "", "What the caller believes: C or C++ text, a file, or -", &sides_.source, {}, true},
            {"CALLEE", "", "What the callee believes; CALLER by default", &sides_.callee.source},
            {"-t,--target", "TARGET", "A triple or a short name such as win32", &sides_.target},
            compiler_option(sides_.compiler),
        };
        sides_.add_to(options);
        output_.add_to(options, {"text", "json", "svg", "html"});
        return options;
    }

private:
    Answer answer(const OutputForm& form) override { return answer_diff(sides_.read(), form); }

    SideOptions sides_;
};

const Registration<DiffCommand> diff_command(
    "diff", "What happens when a caller and its callee believe different things",
    "convoke diff 'int __stdcall f(int a, int b)' 'int f(int a, int b)' --target win32");

}  // namespace
}  // namespace convoke::cli
