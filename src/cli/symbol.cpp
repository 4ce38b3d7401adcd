#include <fmt/format.h>

#include <iostream>

#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "commands/symbol/json.hpp"
#include "commands/symbol/text.hpp"
#include "common/input_error.hpp"
#include "report/text.hpp"

namespace convoke::cli {
namespace {

class SymbolCommand : public Command {
public:
    std::vector<Option> options() override {
        std::vector<Option> options = {
            {"NAME", "", "Symbols, in single quotes; - reads one a line from standard input", &names_, {}, true},
            {"-t,--target", "TARGET", "A triple or a short name; by default, what the name's form suggests", &target_},
            {"--compiler",
             "COMPILER",
             "Whose rules apply where compilers disagree",
             &compiler_,
             {"gcc", "clang", "msvc"}},
        };
        output_.add_to(options);
        return options;
    }

    ExitStatus run() override {
        const Target target = resolve_target(target_, compiler_);
        std::vector<SymbolReport> reports;
        const auto add = [&](const std::string& name) {
            reports.push_back(explain_symbol(name, target, !target_.empty()));
        };
        for (const std::string& name : names_) {
            if (name != "-") add(name);
            for (std::string line; name == "-" && std::getline(std::cin, line);) {
                if (line.find_first_not_of(" \t\r") != std::string::npos) add(line);
            }
        }
        if (reports.empty()) throw InputError("standard input holds no symbol. Give one a line.");

        output_.write(output_.format == "json" ? symbol_json(reports) : symbol_text(reports, output_.wants_colour()));
        ExitStatus status = ExitStatus::all_is_well;
        for (const SymbolReport& report : reports) {
            if (report.error.empty()) continue;
            fmt::print(stderr, "convoke: cannot read '{}': {}.\n", clip(report.symbol, text_columns), report.error);
            status = ExitStatus::bad_input;
        }
        return status;
    }

private:
    std::vector<std::string> names_;
    std::string target_;
    std::string compiler_;
    OutputOptions output_;
};

const Registration<SymbolCommand> symbol_command("symbol",
                                                 "The declaration, convention and placement behind a decorated name",
                                                 "convoke symbol '?f@@YAHXZ' _MessageBoxW@16");

}  // namespace
}  // namespace convoke::cli
