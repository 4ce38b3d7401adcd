#include "commands/targets/targets.hpp"

#include "cli/answering.hpp"

namespace convoke::cli {
namespace {

class Targets : public AnsweringCommand {
public:
    std::vector<Option> options() override {
        std::vector<Option> options;
        output_.add_to(options);
        return options;
    }

private:
    Answer answer(const OutputForm& form) override { return answer_targets(form); }
};

const Registration<Targets> targets_command("targets", "What is supported, and against which compiler it is tested",
                                            "convoke targets");

}  // namespace
}  // namespace convoke::cli
