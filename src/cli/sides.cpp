#include "cli/sides.hpp"

namespace convoke::cli {

void SideOptions::add_to(std::vector<Option>& options) {
    add_selection(options, selection);
    source_options.add_to(options);
    options.insert(
        options.end(),
        {{"--callee-target", "TARGET", "The callee's target, if it differs", &callee.target},
         compiler_option(callee.compiler, "--callee-compiler", "The callee's compiler"),
         {"--callee-lang", "LANGUAGE", "The callee's language", &callee.language, {"c", "c++"}},
         {"--callee-varargs", "TYPES", "What the callee reads with va_arg: 'TYPE, TYPE'", &callee.varargs},
         {"--callee-function", "NAME", "The callee's function, if its name differs", &callee.functions},
         {"--callee-define", "MACRO", "Like -D, for the callee alone", &callee.defines},
         {"--callee-default-convention", "CONVENTION", "The callee's default convention", &callee.default_convention}});
}

Sides SideOptions::read() const {
    Sides sides{.are_reads_known = !callee.varargs.empty()};
    sides.caller.source = sides.callee.source = source_options.read(source);
    sides.caller.target = sides.callee.target = resolve_target(target, compiler, sides.caller.source);
    if (!callee.target.empty() || !callee.compiler.empty()) {
        sides.callee.target = resolve_target(
            callee.target.empty() ? std::string(sides.caller.target.name) : callee.target, callee.compiler);
        if (callee.target.empty()) sides.callee.target = sides.caller.target.with(sides.callee.target.compiler);
    }

    sides.caller.selection = sides.callee.selection = selection;
    if (!callee.functions.empty()) sides.callee.selection.names = callee.functions;
    if (!callee.varargs.empty()) sides.callee.selection.varargs = callee.varargs.back();

    if (callee == CalleeOptions{}) return sides;
    SourceOptions options = source_options;
    if (!callee.language.empty()) options.language = callee.language;
    if (!callee.default_convention.empty()) options.default_convention = callee.default_convention;
    options.defines.insert(options.defines.end(), callee.defines.begin(), callee.defines.end());
    const std::string& argument = callee.source.empty() ? source : callee.source;
    // Standard input can be read only once.
    const bool is_read = argument == "-" && source == "-";
    sides.callee.source = options.read(is_read ? ";" : argument);
    if (is_read) sides.callee.source.text = sides.caller.source.text;
    return sides;
}

}  // namespace convoke::cli
