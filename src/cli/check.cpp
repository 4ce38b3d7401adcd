#include "commands/check/check.hpp"

#include <algorithm>

#include "cli/answering.hpp"
#include "cli/inputs.hpp"

namespace convoke::cli {
namespace {

struct Check : AnsweringCommand {
    CheckRequest request{.version = CONVOKE_VERSION};
    SourceOptions source_options;
    std::string declarations;
    std::vector<std::string> against;
    std::vector<std::string> more;
    std::vector<std::string> target_names;
    std::string compiler;
    std::string against_target;
    std::string against_compiler;
    std::string against_language;

    std::vector<Option> options() override {
        std::vector<Option> own = {
            {"DECLARATIONS",
             "",
             "A .NET assembly, or C or C++: text, a file, or - for standard input",
             &declarations,
             {},
             true},
            {"FILE", "", "More files to check against", &more},
            {"--against", "FILE", "A library, an object or a header; repeatable", &against, {}, true},
            {"-t,--target", "TARGET", "The caller's, or all; repeatable. By default the binary's, or the host",
             &target_names},
            compiler_option(compiler, "--compiler", "Whose rules the caller follows"),
            {"--against-target", "TARGET", "The target that a header's library is built for, if another",
             &against_target},
            compiler_option(against_compiler, "--against-compiler", "Whose rules a header's library follows"),
            {"--against-lang", "LANG", "A header's language", &against_language, {"c", "c++"}},
            {"--library", "NAME", "Check only an assembly's imports from NAME, which the files stand for; repeatable",
             &request.libraries},
            {"--reference", "PATH", "An assembly that the declarations refer to, or a folder of them; repeatable",
             &request.references},
            {"--baseline", "FILE", "Accept the findings that FILE lists", &request.baseline},
            {"--write-baseline", "FILE", "List all of this run's findings in FILE, and accept them",
             &request.new_baseline},
            {"-v,--verbose", "", "Say which declarations are undecided, and why", &request.is_verbose},
        };
        add_selection(own, request.selection);
        return listed(std::array{"text", "json", "sarif"}, own, source_options);
    }

    Answer answer(const OutputForm& form) override {
        const auto read = [this](const std::string& path) {
            return is_source(path) ? CheckInput{path, source_options.read(path)} : CheckInput{path};
        };
        request.declarations = read(declarations);
        if (!against_language.empty()) source_options.language = against_language;
        source_options.default_convention.clear();
        against.insert(against.end(), more.begin(), more.end());
        std::ranges::transform(against, std::back_inserter(request.against), read);
        // A binary's platform may have a compiler that the default target lacks.
        request.are_targets_named = !target_names.empty();
        if (request.are_targets_named ||
            std::ranges::all_of(request.against, [](const CheckInput& file) { return file.source.has_value(); }))
            request.targets = resolve_targets(target_names, compiler, request.first_source());
        request.takes_any_target = std::ranges::count(target_names, "all") != 0;
        request.compiler = compiler_named(compiler);
        if (!against_target.empty()) request.against_target = resolve_target(against_target, "");
        request.against_compiler = compiler_named(against_compiler);
        return answer_check(request, form);
    }
};

const Registration<Check> check_command(
    "check", "Whether declarations or a .NET assembly agree with a library or its header",
    "convoke check Bindings.dll --against native.h --target win32 --target linux64");

}  // namespace
}  // namespace convoke::cli
