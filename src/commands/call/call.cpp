#include "commands/call/call.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "commands/call/choice.hpp"
#include "commands/call/show.hpp"
#include "commands/call/watch.hpp"
#include "common/input_error.hpp"
#include "headers/binding.hpp"
#include "report/json.hpp"

namespace convoke::calling {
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

std::string argument_name(const Declaration& function, std::size_t index) {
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

/// Never freed: `putenv` and `setvbuf` use their arguments until the process ends.
CallMemory& lasting_memory() {
    static auto* const memory = new CallMemory;
    return *memory;
}

std::vector<Argument> parse_arguments(const Declaration& function, std::span<const std::string> words,
                                      const NameResolver& names) {
    std::vector<Argument> arguments;
    for (std::size_t index = 0; index < words.size(); ++index) {
        const Parameter& parameter = function.params[index];
        try {
            arguments.push_back(
                parse_argument(words[index], parameter, *function.signature.params[index], lasting_memory(), names));
        } catch (const InputError& error) {
            throw InputError(fmt::format("argument {}{} of {}: {}", index + 1,
                                         parameter.name.empty() ? "" : " (" + argument_name(function, index) + ")",
                                         function.name, error.what()));
        }
    }
    return arguments;
}

/// Otherwise the call would fault, and the function would be blamed.
void require_stack_for(const Call& call) {
    std::uint64_t bytes = call.plan.stack_bytes;
    for (const Value& value : call.plan.params) bytes += value.mode == Mode::indirect_copy ? value.type->size : 0;
    if (rlimit stack{}; getrlimit(RLIMIT_STACK, &stack) == 0 && bytes >= stack.rlim_cur) {
        throw InputError(fmt::format("the arguments take {} bytes of a stack that has {}. Raise that with `ulimit -s`.",
                                     bytes, stack.rlim_cur));
    }
}

struct Outcome {
    Shown result{};
    /// What the function left in `errno`, which was 0 before.
    int error_number = 0;
    /// It ran as generated machine code.
    bool is_compiled = false;
    /// It printed a line and did not end it.
    bool left_line_open = false;
    /// What the guard found.
    std::optional<std::string> violation{};
};

/// Makes the call, reads the result, and destroys it.
Outcome make_call(const headers::Binding& binding, std::span<const Argument> arguments, bool is_guarded) {
    const Declaration& function = binding.call.function;
    const Type& result_type = *function.signature.result;
    std::byte* result = lasting_memory().allocate(result_type.size, result_type.align).data();
    std::vector<void*> values;
    for (const Argument& argument : arguments) values.push_back(argument.value);

    const convoke_plan* plan = binding.plan.get();
    // Where executable memory is refused, the call is interpreted.
    Outcome outcome{.is_compiled = convoke_plan_compile(plan) == CONVOKE_OK};
    convoke_status verdict = CONVOKE_OK;
    convoke_violation violation;
    watch(function.name, &lasting_memory(), [&] {
        errno = 0;
        if (is_guarded) {
            verdict = convoke_guarded_call(plan, binding.address, result, values.data(), &violation);
        } else {
            convoke_call(plan, binding.address, result, values.data());
        }
        outcome.error_number = errno;
    });
    if (verdict != CONVOKE_OK) outcome.violation = violation.message;

    outcome.result = show_result(result, result_type, function.result_type);
    watch("the destructor of " + function.name + "'s result", &lasting_memory(), [&] {
        // After a violation, the result may never have been constructed.
        if (!outcome.violation) binding.destroy_result(result);
        outcome.left_line_open = stdout->_IO_write_ptr > stdout->_IO_write_base && stdout->_IO_write_ptr[-1] != '\n';
        std::fflush(stdout);
    });
    return outcome;
}

Answer call_text(const Declaration& function, std::span<const Argument> arguments, const Outcome& outcome,
                 const OutputForm& form) {
    const std::string& result = outcome.result.text;
    std::string text = result.empty() ? "" : result + "\n";
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        if (arguments[index].output)
            text +=
                fmt::format("{} = {}\n", argument_name(function, index), show_output(*arguments[index].output).text);
    }
    if (outcome.left_line_open && form.is_standard_output && !text.empty()) text.insert(0, "\n");
    Answer answer{std::move(text)};
    // A function that succeeds may leave anything in errno.
    if (outcome.error_number != 0 && (result == "-1" || result == "null"))
        answer.messages = fmt::format("errno = {} ({})\n", outcome.error_number, std::strerror(outcome.error_number));
    return answer;
}

Answer call_json(const Call& call, std::span<const Argument> arguments, const Outcome& outcome, bool is_guarded) {
    return {json_document([&](llvm::json::OStream& json) {
        const auto write_value = [&](std::string_view type, const Shown& shown) {
            write_text(json, "type", type);
            json.attributeBegin("value");
            json.rawValue(shown.json);
            json.attributeEnd();
            write_text(json, "text", shown.text);
        };
        write_text(json, "name", call.function.name);
        write_text(json, "symbol", call.symbol);
        json.attributeObject("result", [&] { write_value(call.function.result_type, outcome.result); });
        json.attributeArray("outputs", [&] {
            for (std::size_t index = 0; index < arguments.size(); ++index) {
                if (!arguments[index].output) continue;
                json.object([&] {
                    write_text(json, "name", argument_name(call.function, index));
                    json.attribute("index", index);
                    write_value(call.function.params[index].type, show_output(*arguments[index].output));
                });
            }
        });
        json.attribute("errno", outcome.error_number);
        json.attribute("compiled", outcome.is_compiled);
        if (is_guarded) json.attribute("violation", outcome.violation);
    })};
}

}  // namespace
}  // namespace convoke::calling

convoke::Answer convoke::answer_call(const CallRequest& request, const OutputForm& form) {
    using namespace calling;
    NameResolver names{
        .constant = [&](const std::string& name) { return constant_in(request.source, name, request.target); },
        // Until the library is loaded, any name may be one of its functions.
        .function = [](const std::string& /*name*/) -> void* { return &lasting_memory(); }};
    Declaration found = find_function(request, names);

    // The function's own output would spoil the JSON.
    std::optional<DivertedOutput> diverted;
    if (form.format == "json") diverted.emplace();
    std::optional<headers::SharedLibrary> library;
    watch(request.library, nullptr, [&] { library.emplace(request.library); });
    names.function = [&](const std::string& name) { return library->find(name); };
    headers::Lifetimes lifetimes(*library);
    // An object from the command line has no vtable.
    const headers::Binding binding = bind(std::move(found), *library, lifetimes, headers::Virtuals::by_symbol);
    const Declaration& function = binding.call.function;
    require_stack_for(binding.call);
    const std::vector<Argument> arguments = parse_arguments(function, request.words, names);
    const Outcome outcome = make_call(binding, arguments, request.is_guarded);

    Answer answer = form.format == "json" ? call_json(binding.call, arguments, outcome, request.is_guarded)
                                          : call_text(function, arguments, outcome, form);
    answer.status = status_of(!outcome.violation);
    if (outcome.violation) answer.say(function.name + " broke its convention: " + *outcome.violation);
    return answer;
}
