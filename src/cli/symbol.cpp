#include "commands/symbol/symbol.hpp"

#include <iostream>

#include "cli/answering.hpp"
#include "cli/inputs.hpp"
#include "common/input_error.hpp"

namespace convoke::cli {
namespace {

class SymbolCommand : public AnsweringCommand {
public:
    std::vector<Option> options() override {
        std::vector<Option> options = {
            {"NAME", "", "Symbols, in single quotes; - reads one a line from standard input", &names_, {}, true},
            {"-t,--target", "TARGET", "A triple or a short name; by default, what the name's form suggests", &target_},
            compiler_option(compiler_),
        };
        output_.add_to(options);
        return options;
    }

private:
    Answer answer(const OutputForm& form) override {
        const Target target = resolve_target(target_, compiler_);
        std::vector<std::string> symbols;
        for (const std::string& name : names_) {
            if (name != "-") symbols.push_back(name);
            for (std::string line; name == "-" && std::getline(std::cin, line);) {
                if (line.find_first_not_of(" \t\r") != std::string::npos) symbols.push_back(line);
            }
        }
        if (symbols.empty()) throw InputError("standard input holds no symbol. Give one a line.");
        return answer_symbol(symbols, target, !target_.empty(), form);
    }

    std::vector<std::string> names_;
    std::string target_;
    std::string compiler_;
};

const Registration<SymbolCommand> symbol_command("symbol",
                                                 "The declaration, convention and placement behind a decorated name",
                                                 "convoke symbol '?f@@YAHXZ' _MessageBoxW@16");

}  // namespace
}  // namespace convoke::cli
