#include <fmt/format.h>

#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "commands/why/show.hpp"
#include "common/progress.hpp"
#include "common/text_file.hpp"
#include "report/text.hpp"

namespace convoke::cli {
namespace {

class WhyCommand : public Command {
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

    ExitStatus run() override {
        request_.against.insert(request_.against.end(), more_.begin(), more_.end());
        if (!target_.empty()) request_.target = resolve_target(target_, "");
        const WhyReport report = explain(read_text_file(log_));
        for (const std::string& warning : report.warnings)
            fmt::print(stderr, "convoke: left out: {}\n", printable(warning));
        output_.write(output_.format == "json" ? why_json(report) : why_text(report, output_.wants_colour()));
        return report.errors.empty() ? ExitStatus::all_is_well : ExitStatus::found_something;
    }

private:
    WhyReport explain(const std::string& log) {
        Progress progress;
        request_.progress = [&](std::size_t done, std::size_t total) { progress.show("searching files", done, total); };
        return explain_link_log(log, request_);
    }

    std::string log_;
    std::vector<std::string> more_;
    std::string target_;
    WhyRequest request_;
    OutputOptions output_;
};

const Registration<WhyCommand> why_command("why", "Why a symbol is unresolved, and what the fix is",
                                           "make 2>&1 | convoke why - --against build/");

}  // namespace
}  // namespace convoke::cli
