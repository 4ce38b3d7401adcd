// The options of the commands that read or run what a compiler has built.

#include <iostream>

#include "cli/answering.hpp"
#include "cli/inputs.hpp"
#include "commands/call/call.hpp"
#include "commands/inspect/show.hpp"
#include "commands/run/run.hpp"
#include "commands/symbol/symbol.hpp"
#include "commands/why/why.hpp"
#include "common/input_error.hpp"
#include "common/text_file.hpp"

namespace convoke::cli {
namespace {

struct SymbolCommand : AnsweringCommand {
    std::vector<std::string> names;
    std::string target_name;
    std::string compiler;

    std::vector<Option> options() override {
        return listed(
            text_formats,
            {{"NAME", "", "Symbols, in single quotes; - reads one a line from standard input", &names, {}, true},
             {"-t,--target", "TARGET", "A triple or a short name; by default, what the name's form suggests",
              &target_name},
             compiler_option(compiler)});
    }

    Answer answer(const OutputForm& form) override {
        const Target target = resolve_target(target_name, compiler);
        std::vector<std::string> symbols;
        for (const std::string& name : names) {
            if (name != "-") symbols.push_back(name);
            for (std::string line; name == "-" && std::getline(std::cin, line);) {
                if (line.find_first_not_of(" \t\r") != std::string::npos) symbols.push_back(line);
            }
        }
        if (symbols.empty()) throw InputError("standard input holds no symbol. Give one a line.");
        return answer_symbol(symbols, target, !target_name.empty(), form);
    }
};

const Registration<SymbolCommand> symbol_command("symbol",
                                                 "The declaration, convention and placement behind a decorated name",
                                                 "convoke symbol '?f@@YAHXZ' _MessageBoxW@16");

struct WhyCommand : AnsweringCommand {
    std::string log;
    std::vector<std::string> more;
    std::string target_name;
    WhyRequest request;

    std::vector<Option> options() override {
        return listed(
            text_formats,
            {{"LOG", "", "A whole build log; - reads standard input", &log, {}, true},
             {"FILE", "", "More files and folders to search", &more},
             {"--against", "FILE", "An object, a library or a folder in which to look for what was meant; repeatable",
              &request.against},
             {"-t,--target", "TARGET", "What is linked for, where the log does not tell", &target_name}});
    }

    Answer answer(const OutputForm& form) override {
        request.against.insert(request.against.end(), more.begin(), more.end());
        if (!target_name.empty()) request.target = resolve_target(target_name, "");
        return answer_why(read_text_file(log), request, form);
    }
};

const Registration<WhyCommand> why_command("why", "Why a symbol is unresolved, and what the fix is",
                                           "make 2>&1 | convoke why - --against build/");

struct InspectCommand : AnsweringCommand {
    std::string path;
    InspectRequest request;

    std::vector<Option> options() override {
        return listed(
            text_formats,
            {{"BINARY", "", "A library, a program, an object file, an archive or an import library", &path, {}, true},
             {"-f,--function", "NAME", "Show the evidence for this function, by its symbol or its name in the source",
              &request.names},
             {"--all", "", "Also take the functions that are not exported", &request.all},
             {"--evidence", "", "Show the instructions for every function", &request.wants_instructions}});
    }

    Answer answer(const OutputForm& form) override { return answer_inspect(path, request, form); }
};

const Registration<InspectCommand> inspect_command("inspect", "Which convention a binary's machine code really uses",
                                                   "convoke inspect library.dll --function Open");

struct CallCommand : AnsweringCommand {
    CallRequest request;
    std::string source_argument;
    std::string compiler;
    SourceOptions source_options;

    std::vector<Option> options() override {
        return listed(
            text_formats,
            {{"LIBRARY", "", "A shared library's path or soname", &request.library, {}, true},
             {"SOURCE",
              "",
              "C or C++ text that declares the function, a file, or - for standard input",
              &source_argument,
              {},
              true},
             {"ARG", "",
              "A number, text, a constant's name, null, '{1, 2}' or '{.x = 1}'. For a pointer that the function writes "
              "through: out, out=VALUE, or out:N for N elements. Put -- before arguments that look like options",
              &request.words},
             {"--function", "NAME", "The function to call, when SOURCE has several; 'f(int, double)' for one overload",
              &request.function},
             {"--guard", "", "Check that the function keeps to its convention, and survive if it does not",
              &request.is_guarded},
             {"--varargs", "'TYPE, ...'",
              "The types of the arguments after the ...; by default they are those of C literals", &request.varargs},
             {"--compiler",
              "COMPILER",
              "What built the library, where compilers disagree",
              &compiler,
              {"gcc", "clang"}}},
            source_options);
    }

    Answer answer(const OutputForm& form) override {
        request.source = source_options.read(source_argument);
        request.target = resolve_target("", compiler);
        return answer_call(request, form);
    }
};

const Registration<CallCommand> call_command("call", "Call a function in a shared library, and print its result",
                                             "convoke call libm.so.6 '#include <math.h>' --function pow 2 10");

struct Run : Command {
    std::vector<std::string> words;

    std::vector<Option> options() override {
        return {{"PROGRAM", "", "The program and its arguments, after --", &words, {}, true}};
    }

    ExitStatus run() override { run_on_libffi(words, CONVOKE_LIBFFI_FROM_BINDIR); }
};

const Registration<Run> run_command("run", "Run a program on Convoke's libffi", "convoke run -- python3 script.py");

}  // namespace
}  // namespace convoke::cli
