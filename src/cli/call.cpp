#include "commands/call/call.hpp"

#include "cli/answering.hpp"
#include "cli/inputs.hpp"

namespace convoke::cli {
namespace {

class CallCommand : public AnsweringCommand {
public:
    std::vector<Option> options() override {
        std::vector<Option> options = {
            {"LIBRARY", "", "A shared library's path or soname", &request_.library, {}, true},
            {"SOURCE",
             "",
             "C or C++ text that declares the function, a file, or - for standard input",
             &source_,
             {},
             true},
            {"ARG", "",
             "A number, text, a constant's name, null, '{1, 2}' or '{.x = 1}'. For a pointer that the function writes "
             "through: out, out=VALUE, or out:N for N elements. Put -- before arguments that look like options",
             &request_.words},
            {"--function", "NAME", "The function to call, when SOURCE has several; 'f(int, double)' for one overload",
             &request_.function},
            {"--guard", "", "Check that the function keeps to its convention, and survive if it does not",
             &request_.is_guarded},
            {"--varargs", "'TYPE, ...'",
             "The types of the arguments after the ...; by default they are those of C literals", &request_.varargs},
            {"--compiler",
             "COMPILER",
             "What built the library, where compilers disagree",
             &compiler_,
             {"gcc", "clang"}},
        };
        source_options_.add_to(options);
        output_.add_to(options);
        return options;
    }

private:
    Answer answer(const OutputForm& form) override {
        request_.source = source_options_.read(source_);
        request_.target = resolve_target("", compiler_);
        return answer_call(request_, form);
    }

    CallRequest request_;
    std::string source_;
    std::string compiler_;
    SourceOptions source_options_;
};

const Registration<CallCommand> call_command("call", "Call a function in a shared library, and print its result",
                                             "convoke call libm.so.6 '#include <math.h>' --function pow 2 10");

}  // namespace
}  // namespace convoke::cli
