#include "cli/sides.hpp"

#include <fmt/format.h>

#include "common/input_error.hpp"

namespace convoke::cli {

std::vector<Declaration> import_side(std::string_view side, const Source& source, const Selection& selection,
                                     const Target& target) {
    try {
        return import_source(source, selection, target);
    } catch (const InputError& error) {
        throw InputError(fmt::format("on the {}'s side: {}", side, error.what()));
    }
}

void CalleeOptions::add_to(std::vector<Option>& options) {
    options.insert(
        options.end(),
        {{"--callee-target", "TARGET", "The callee's target, if it differs", &target},
         {"--callee-compiler", "COMPILER", "The callee's compiler", &compiler, {"gcc", "clang", "msvc"}},
         {"--callee-lang", "LANGUAGE", "The callee's language", &language, {"c", "c++"}},
         {"--callee-varargs", "TYPES", "What the callee reads with va_arg: 'TYPE, TYPE'", &varargs},
         {"--callee-function", "NAME", "The callee's function, if its name differs", &functions},
         {"--callee-define", "MACRO", "Like -D, for the callee alone", &defines},
         {"--callee-default-convention", "CONVENTION", "The callee's default convention", &default_convention}});
}

Target CalleeOptions::resolve(const std::string& caller_target, const std::string& caller_compiler) const {
    return resolve_target(target.empty() ? caller_target : target,
                          target.empty() && compiler.empty() ? caller_compiler : compiler);
}

std::vector<Declaration> CalleeOptions::import(const std::string& caller_argument, const Source& caller,
                                               SourceOptions options, Selection selection,
                                               const Target& resolved) const {
    if (!language.empty()) options.language = language;
    if (!default_convention.empty()) options.default_convention = default_convention;
    options.defines.insert(options.defines.end(), defines.begin(), defines.end());
    const std::string& argument = source.empty() ? caller_argument : source;
    // Standard input can be read only once.
    const bool is_read = argument == "-" && caller_argument == "-";
    Source read = options.read(is_read ? ";" : argument);
    if (is_read) read.text = caller.text;

    if (!functions.empty()) selection.names = functions;
    if (!varargs.empty()) selection.varargs = varargs.back();
    try {
        return import_side("callee", read, selection, resolved);
    } catch (const InputError&) {
        if (!varargs.empty() || selection.varargs.empty()) throw;
        // `--varargs` may name types that only the caller has. A variadic callee then gets them from its pair.
        selection.varargs.clear();
        return import_side("callee", read, selection, resolved);
    }
}

}  // namespace convoke::cli
