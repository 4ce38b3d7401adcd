#include "cli/answering.hpp"
#include "cli/inputs.hpp"
#include "commands/why/show.hpp"
#include "common/text_file.hpp"

namespace convoke::cli {
namespace {

class WhyCommand : public AnsweringCommand {
public:
    std::vector<Option> options() override {
        std::vector<Option> options = {
            {"LOG", "", "A whole build log; - reads standard input", &log_, {}, true},
            {"FILE", "", "More files and folders to search", &more_},
            {"--against", "FILE", "An object, a library or a folder in which to look for what was meant; repeatable",
             &request_.against},
            {"-t,--target", "TARGET", "What is linked for, where the log does not tell", &target_},
        };
        output_.add_to(options);
        return options;
    }

private:
    Answer answer(const OutputForm& form) override {
        request_.against.insert(request_.against.end(), more_.begin(), more_.end());
        if (!target_.empty()) request_.target = resolve_target(target_, "");
        return answer_why(read_text_file(log_), request_, form);
    }

    std::string log_;
    std::vector<std::string> more_;
    std::string target_;
    WhyRequest request_;
};

const Registration<WhyCommand> why_command("why", "Why a symbol is unresolved, and what the fix is",
                                           "make 2>&1 | convoke why - --against build/");

}  // namespace
}  // namespace convoke::cli
