#include "commands/run/run.hpp"

#include "cli/command.hpp"

namespace convoke::cli {
namespace {

class Run : public Command {
public:
    std::vector<Option> options() override {
        return {{"PROGRAM", "", "The program and its arguments, after --", &words_, {}, true}};
    }

    ExitStatus run() override { run_on_libffi(words_, CONVOKE_LIBFFI_FROM_BINDIR); }

private:
    std::vector<std::string> words_;
};

const Registration<Run> run_command("run", "Run a program on Convoke's libffi", "convoke run -- python3 script.py");

}  // namespace
}  // namespace convoke::cli
