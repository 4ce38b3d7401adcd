#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstring>

#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "commands/call/choice.hpp"
#include "commands/call/invoke.hpp"
#include "commands/call/scalars.hpp"
#include "commands/call/show.hpp"
#include "commands/call/watch.hpp"
#include "common/input_error.hpp"
#include "headers/overloads.hpp"
#include "report/json.hpp"
#include "report/text.hpp"

namespace convoke::cli {
namespace {

/// While it lives, what is written to standard output goes to standard error.
class DivertedOutput {
public:
    DivertedOutput() { dup2(STDERR_FILENO, STDOUT_FILENO); }
    ~DivertedOutput() {
        std::fflush(stdout);
        dup2(saved_, STDOUT_FILENO);
        close(saved_);
    }
    DivertedOutput(const DivertedOutput&) = delete;
    DivertedOutput& operator=(const DivertedOutput&) = delete;

private:
    int saved_ = dup(STDOUT_FILENO);
};

std::string label_of(const Declaration& function, std::size_t index) {
    const std::string& name = function.params[index].name;
    // The C library's headers put two underscores before every name.
    return name.empty() ? fmt::format("argument {}", index + 1)
                        : name.substr(name.size() > 2 && name.starts_with("__") ? 2 : 0);
}

/// Has Clang work out a macro or an enumerator, as the only value of an enum.
std::optional<std::int64_t> constant_in(Source source, const std::string& name, const Target& target) {
    source.text += fmt::format(
        "\n;enum __convoke_value {{ __convoke_only = ({}) }}; void __convoke_take(enum __convoke_value);", name);
    try {
        const Declaration taker = import_source(source, {.names = {"__convoke_take"}}, target).front();
        return taker.signature.params[0]->origin->enumerators[0].value;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

class CallCommand : public Command {
public:
    std::vector<Option> options() override {
        std::vector<Option> options = {
            {.names = "LIBRARY",
             .value_name = "",
             .help = "A shared library's path or soname",
             .destination = &library_,
             .is_required = true},
            {.names = "SOURCE",
             .value_name = "",
             .help = "C or C++ text that declares the function, a file, or - for standard input",
             .destination = &source_,
             .is_required = true},
            {"ARG", "",
             "A number, text, a constant's name, null, '{1, 2}' or '{.x = 1}'. For a pointer that the function writes "
             "through: "
             "out, out=VALUE, or out:N for N elements. Put -- before arguments that look like options",
             &words_},
            {"--function", "NAME", "The function to call, when SOURCE has several; 'f(int, double)' for one overload",
             &function_},
            {"--guard", "", "Check that the function keeps to its convention, and survive if it does not",
             &is_guarded_},
            {"--varargs", "'TYPE, ...'",
             "The types of the arguments after the ...; by default they are those of C literals", &varargs_},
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

    ExitStatus run() override {
        const Source source = source_options_.read(source_);
        NameResolver names{.constant = [&](const std::string& name) { return constant_in(source, name, target()); },
                           // Until the library is loaded, any name may be one of its functions.
                           .function = [&](const std::string& /*name*/) -> void* { return this; }};
        Declaration found = find_function(source, names);

        // The function's own output would spoil the JSON.
        std::optional<DivertedOutput> diverted;
        if (output_.format == "json") diverted.emplace();
        std::optional<headers::SharedLibrary> library;
        watch(library_, nullptr, [&] { library.emplace(library_); });
        names.function = [&](const std::string& name) { return library->find(name); };
        headers::Lifetimes lifetimes(*library);
        // An object from the command line has no vtable.
        const headers::Binding binding = bind(std::move(found), *library, lifetimes, headers::Virtuals::by_symbol);
        const Declaration& function = binding.call.function;
        const std::vector<Argument> arguments = parse_arguments(function, names);
        std::vector<void*> values;
        values.reserve(arguments.size());
        for (const Argument& argument : arguments) values.push_back(argument.value);

        const Type& result_type = *function.signature.result;
        std::byte* room = memory().allocate(result_type.size, result_type.align).data();
        Shown result;
        const CallOutcome outcome = invoke(binding, room, values.data(), memory(), is_guarded_,
                                           [&] { result = show_result(room, result_type, function.result_type); });
        diverted.reset();

        if (output_.format == "json") {
            write_json(binding.call, result, arguments, outcome);
        } else {
            write_lines(function, result, arguments, outcome);
        }
        if (!outcome.violation) return ExitStatus::all_is_well;
        std::fflush(stdout);
        fmt::print(stderr, "convoke: {} broke its convention: {}\n", function.name, *outcome.violation);
        return ExitStatus::found_something;
    }

private:
    /// Never freed: `putenv` and `setvbuf` use their arguments until the process ends.
    static CallMemory& memory() {
        static auto* const blocks = new CallMemory;
        return *blocks;
    }

    [[nodiscard]] Target target() const { return resolve_target("", compiler_); }

    Declaration find_function(const Source& source, const NameResolver& names) const {
        Declaration function = import_one(source, varargs_, names);
        const std::size_t named = function.signature.named_count;
        if (!function.error.empty()) throw InputError(fmt::format("cannot call {}: {}", function.name, function.error));
        if (function.signature.is_variadic && varargs_.empty() && words_.size() > named) {
            std::vector<std::string> types;
            for (std::size_t index = named; index < words_.size(); ++index)
                types.push_back(literal_type(words_[index]));
            return import_one(source, fmt::to_string(fmt::join(types, ", ")), names);
        }
        if (words_.size() == function.params.size()) return function;
        const bool is_open = function.signature.is_variadic && varargs_.empty();
        throw InputError(fmt::format(
            "{} takes {}{}{}, not {}. Give {}one for each parameter of `{}`, with braces and spaces in quotes.",
            function.name, is_open ? "at least " : "", count_of(function.params.size(), "argument"),
            function.params.size() > named ? " with these --varargs" : "", words_.size(),
            function.signature.kind != FunctionKind::plain ? "the object, and then " : "", function.declaration));
    }

    Declaration import_one(const Source& source, const std::string& varargs, const NameResolver& names) const {
        const headers::OverloadName wanted(function_);
        Selection selection{.varargs = varargs};
        if (!function_.empty()) selection.names = {wanted.name()};
        return choose(wanted.narrow(import_source(source, selection, target())), words_, names);
    }

    std::vector<Argument> parse_arguments(const Declaration& function, const NameResolver& names) const {
        std::vector<Argument> arguments;
        for (std::size_t index = 0; index < words_.size(); ++index) {
            const Parameter& parameter = function.params[index];
            try {
                arguments.push_back(
                    parse_argument(words_[index], parameter, *function.signature.params[index], memory(), names));
            } catch (const InputError& error) {
                throw InputError(fmt::format("argument {}{} of {}: {}", index + 1,
                                             parameter.name.empty() ? "" : " (" + label_of(function, index) + ")",
                                             function.name, error.what()));
            }
        }
        return arguments;
    }

    void write_lines(const Declaration& function, const Shown& result, const std::vector<Argument>& arguments,
                     const CallOutcome& outcome) const {
        std::string text = result.text.empty() ? "" : result.text + "\n";
        for (std::size_t index = 0; index < arguments.size(); ++index) {
            if (arguments[index].output)
                text += fmt::format("{} = {}\n", label_of(function, index), show_output(*arguments[index].output).text);
        }
        output_.write(outcome.left_line_open && output_.path.empty() && !text.empty() ? "\n" + text : text);
        // A function that succeeds may leave anything in errno.
        if (outcome.error_number != 0 && (result.text == "-1" || result.text == "null")) {
            fmt::print(stderr, "errno = {} ({})\n", outcome.error_number, std::strerror(outcome.error_number));
        }
    }

    void write_json(const Call& call, const Shown& result, const std::vector<Argument>& arguments,
                    const CallOutcome& outcome) const {
        output_.write(json_document([&](llvm::json::OStream& json) {
            const auto write_value = [&](std::string_view type, const Shown& shown) {
                write_text(json, "type", type);
                json.attributeBegin("value");
                json.rawValue(shown.json);
                json.attributeEnd();
                write_text(json, "text", shown.text);
            };
            write_text(json, "name", call.function.name);
            write_text(json, "symbol", call.symbol);
            json.attributeObject("result", [&] { write_value(call.function.result_type, result); });
            json.attributeArray("outputs", [&] {
                for (std::size_t index = 0; index < arguments.size(); ++index) {
                    if (!arguments[index].output) continue;
                    json.object([&] {
                        write_text(json, "name", label_of(call.function, index));
                        json.attribute("index", index);
                        write_value(call.function.params[index].type, show_output(*arguments[index].output));
                    });
                }
            });
            json.attribute("errno", outcome.error_number);
            json.attribute("compiled", outcome.is_compiled);
            if (is_guarded_) json.attribute("violation", outcome.violation);
        }));
    }

    std::string library_, source_, function_, varargs_, compiler_;
    bool is_guarded_ = false;
    std::vector<std::string> words_;
    SourceOptions source_options_;
    OutputOptions output_;
};

const Registration<CallCommand> call_command("call", "Call a function in a shared library, and print its result",
                                             "convoke call libm.so.6 '#include <math.h>' --function pow 2 10");

}  // namespace
}  // namespace convoke::cli
