#include "cli/answering.hpp"
#include "commands/inspect/show.hpp"

namespace convoke::cli {
namespace {

class InspectCommand : public AnsweringCommand {
public:
    std::vector<Option> options() override {
        std::vector<Option> options = {
            {"BINARY", "", "A library, a program, an object file, an archive or an import library", &path_, {}, true},
            {"-f,--function", "NAME", "Show the evidence for this function, by its symbol or its name in the source",
             &request_.names},
            {"--all", "", "Also take the functions that are not exported", &request_.all},
            {"--evidence", "", "Show the instructions for every function", &request_.wants_instructions},
        };
        output_.add_to(options);
        return options;
    }

private:
    Answer answer(const OutputForm& form) override { return answer_inspect(path_, request_, form); }

    std::string path_;
    InspectRequest request_;
};

const Registration<InspectCommand> inspect_command("inspect", "Which convention a binary's machine code really uses",
                                                   "convoke inspect library.dll --function Open");

}  // namespace
}  // namespace convoke::cli
