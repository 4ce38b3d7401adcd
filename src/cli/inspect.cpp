#include "cli/output.hpp"
#include "commands/inspect/show.hpp"
#include "common/progress.hpp"

namespace convoke::cli {
namespace {

class InspectCommand : public Command {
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

    ExitStatus run() override {
        const std::vector<Binary> slices = Binary::open(path_);
        const std::vector<Inspection> functions = analyse(slices);
        output_.write(output_.format == "json"
                          ? inspect_json(functions)
                          : inspect_text(functions, request_.wants_instructions, output_.wants_colour()));
        return ExitStatus::all_is_well;
    }

private:
    std::vector<Inspection> analyse(std::span<const Binary> slices) {
        Progress progress;
        request_.wants_instructions |= !request_.names.empty();
        request_.progress = [&](std::size_t done, std::size_t total) {
            progress.show("inspecting functions", done, total);
        };
        return inspect(slices, request_);
    }

    std::string path_;
    InspectRequest request_;
    OutputOptions output_;
};

const Registration<InspectCommand> inspect_command("inspect", "Which convention a binary's machine code really uses",
                                                   "convoke inspect library.dll --function Open");

}  // namespace
}  // namespace convoke::cli
