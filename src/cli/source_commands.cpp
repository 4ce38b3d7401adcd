// The options of the commands that answer from declarations alone.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/answering.hpp"
#include "cli/sides.hpp"
#include "commands/diff/diff.hpp"
#include "commands/emit/emit.hpp"
#include "commands/explain/explain.hpp"
#include "commands/printf/printf.hpp"
#include "commands/targets/targets.hpp"
#include "common/input_error.hpp"
#include "import/flags.hpp"
#include "import/target_flags.hpp"
#include "lower/conventions.hpp"

namespace convoke::cli {
namespace {

struct SelectionOptions : Selection {
    void add_to(std::vector<Option>& options) { add_selection(options, *this); }
};

struct Explain : AnsweringCommand {
    std::string source_argument;
    std::vector<std::string> target_names;
    std::string compiler;
    SelectionOptions selection;
    SourceOptions source_options;

    std::vector<Option> options() override {
        return listed(picture_formats,
                      {{"SOURCE", "", "C or C++ text, a file, or - for standard input", &source_argument, {}, true},
                       {"-t,--target", "TARGET", "A triple, a short name such as win64, or all; repeat it to compare",
                        &target_names},
                       compiler_option(compiler)},
                      selection, source_options);
    }

    Answer answer(const OutputForm& form) override {
        const Source source = source_options.read(source_argument);
        return answer_explain({resolve_targets(target_names, compiler, source), source, selection}, form);
    }
};

const Registration<Explain> explain_command("explain", "Where each argument goes, who pops, and by which rule",
                                            "convoke explain 'int __stdcall f(int a, double b)' --target win32");

struct DiffCommand : AnsweringCommand {
    SideOptions side_options;

    std::vector<Option> options() override {
        return listed(
            picture_formats,
            {{"CALLER", "", "What the caller believes: C or C++ text, a file, or -", &side_options.source, {}, true},
             {"CALLEE", "", "What the callee believes; CALLER by default", &side_options.callee.source},
             {"-t,--target", "TARGET", "A triple or a short name such as win32", &side_options.target},
             compiler_option(side_options.compiler)},
            side_options);
    }

    Answer answer(const OutputForm& form) override { return answer_diff(side_options.read(), form); }
};

const Registration<DiffCommand> diff_command(
    "diff", "What happens when a caller and its callee believe different things",
    "convoke diff 'int __stdcall f(int a, int b)' 'int f(int a, int b)' --target win32");

struct PrintfCommand : AnsweringCommand {
    FormatCall format_call;
    std::string types;
    bool is_scanf = false;
    std::string target_name;
    std::string compiler;
    SourceOptions source_options;

    std::vector<Option> options() override {
        return listed(
            picture_formats,
            {{"FORMAT", "", "The format, with or without its quotes", &format_call.format, {}, true},
             {"--args", "TYPES", "The types of the arguments after the format: 'TYPE, TYPE'", &format_call.arguments},
             {"--types", "SOURCE", "C or C++ text, or a file, that declares those types", &types},
             {"--function", "NAME", "printf by default; also snprintf, wprintf, scanf, sscanf_s and others",
              &format_call.function},
             {"--scanf", "", "Short for --function scanf", &is_scanf},
             {"-t,--target", "TARGET", "A triple or a short name such as win64", &target_name},
             compiler_option(compiler)},
            source_options);
    }

    Answer answer(const OutputForm& form) override {
        if (is_scanf && !format_call.function.empty())
            throw InputError("--scanf and --function both name a function. Keep one.");
        rename_setting(Setting::varargs, "--args", "TYPES");
        if (is_scanf) format_call.function = "scanf";
        format_call.types = source_options.read(types.empty() ? ";" : types);
        return answer_printf(format_call, resolve_target(target_name, compiler, format_call.types), form);
    }
};

const Registration<PrintfCommand> printf_command("printf",
                                                 "What each conversion of a printf or scanf format really reads",
                                                 "convoke printf '%ld %s' --args 'size_t, char *' --target win64");

using listing::Role;
using listing::Syntax;

Convention convention_named(std::string_view name, const Target& target) {
    const std::string_view plain = name.substr(std::min(name.find_first_not_of('_'), name.size()));
    std::vector<std::string_view> known;
    for (const Convention convention : conventions_of(target)) {
        if (plain == name_of(convention)) return convention;
        known.push_back(name_of(convention));
    }
    throw InputError(fmt::format("{} with {} has no convention '{}'. Use {}. A custom one takes a second declaration.",
                                 target.name, name_of(target.compiler), name, fmt::join(known, ", ")));
}

struct Emit : AnsweringCommand {
    std::string role_name;
    std::string from_name;
    std::string c_name;
    std::string syntax;
    bool is_direct = false;
    SideOptions side_options;

    std::vector<Option> options() override {
        return listed(text_formats,
                      {{"SOURCE", "", "C or C++ text, a file, or - for standard input", &side_options.source, {}, true},
                       {"CALLEE", "", "For an adapter: what it calls. SOURCE is then what its callers believe",
                        &side_options.callee.source},
                       {"--as", "ROLE", "What to write", &role_name, {"caller", "callee", "adapter"}, true},
                       {"--from", "CONVENTION", "For an adapter to SOURCE: how it is called; the target's C by default",
                        &from_name},
                       {"--name", "NAME", "The C name of the caller, of the callee's body, or of the adapter", &c_name},
                       {"-t,--target", "TARGET", "A triple or a short name such as win32", &side_options.target},
                       compiler_option(side_options.compiler),
                       {"--syntax", "SYNTAX", "On x86; att by default", &syntax, {"att", "intel"}},
                       {"--no-pic", "", "Call directly, where position-independent code would not", &is_direct}},
                      side_options);
    }

    Answer answer(const OutputForm& form) override {
        const Sides sides = side_options.read();
        const Target& target = sides.caller.target;
        check_options(target);
        const std::string processor = last_flag(sides.caller.source, "-mcpu=* -march=*");
        if (matches_flag(processor,
                         "-mcpu=cortex-m[01]* -mcpu=cortex-m23* -march=armv6*-m -march=armv8-m.base* -march=armv4*")) {
            throw InputError(
                fmt::format("listings use instructions that {} lacks. `convoke explain` still applies.", processor));
        }
        const Convention from = from_name.empty() ? Convention::unspecified : convention_named(from_name, target);
        const Role role = role_name == "caller" ? Role::caller : role_name == "callee" ? Role::callee : Role::adapter;
        const listing::Style style{syntax == "intel" ? Syntax::intel : Syntax::att, !is_direct};
        return answer_emit({role, sides, has_two_sides(), from, c_name, style}, form);
    }

    void check_options(const Target& target) const {
        if (role_name != "adapter" && (!from_name.empty() || has_two_sides()))
            throw InputError(
                "a second source, --from and the --callee- options describe an adapter. Use --as adapter.");
        if (!from_name.empty() && !side_options.callee.source.empty())
            throw InputError("--from and the first of two sources both say how the adapter is called. Give one.");
        if (!syntax.empty() && !is_x86(target.architecture))
            throw InputError(fmt::format("{} has one syntax. Leave out --syntax, which is for x86.", target.name));
        if (!c_name.empty() && c_name != listing::identifier_for(c_name))
            throw InputError(fmt::format("--name '{}' is no C name. Use letters, digits and underscores.", c_name));
    }

    [[nodiscard]] bool has_two_sides() const { return side_options.callee != CalleeOptions{}; }
};

const Registration<Emit> emit_command("emit", "Commented assembly: a caller, a callee's skeleton, or an adapter",
                                      "convoke emit 'int __stdcall f(int a, double b)' --as callee --target win32");

struct Targets : AnsweringCommand {
    std::vector<Option> options() override { return listed(text_formats, {}); }

    Answer answer(const OutputForm& form) override { return answer_targets(form); }
};

const Registration<Targets> targets_command("targets", "What is supported, and against which compiler it is tested",
                                            "convoke targets");

}  // namespace
}  // namespace convoke::cli
