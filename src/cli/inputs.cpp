#include "cli/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "common/input_error.hpp"
#include "common/text_file.hpp"
#include "declaration/keywords.hpp"
#include "import/compile_commands.hpp"
#include "import/target_names.hpp"
#include "runtime/prepare.hpp"

namespace convoke::cli {
namespace {

namespace fs = std::filesystem;

Language language_of(const fs::path& path) {
    constexpr auto cxx = std::to_array<std::string_view>({".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP", ".hpp",
                                                          ".hh", ".hxx", ".h++", ".HPP", ".ipp", ".tcc", ".ii"});
    const std::string extension = path.extension();
    if (extension == ".c" || extension == ".i") return Language::c;
    return std::ranges::count(cxx, extension) > 0 ? Language::cxx : Language::detect;
}

/// Any declaration of a function has a parenthesis, and any other source a semicolon or a directive.
bool is_path(const std::string& argument) {
    std::error_code ignored;
    if (fs::exists(argument, ignored)) return true;
    return argument.find_first_of("(;#\n") == argument.npos && argument.find_first_of("./") != argument.npos;
}

Convention default_convention_named(std::string_view name) {
    if (name.empty()) return Convention::unspecified;
    const std::string_view plain = name.substr(std::min(name.find_first_not_of("_/-"), name.size()));
    for (const Keywords& row : convention_keywords) {
        if (row.default_switch.empty() || (plain != row.default_switch && plain != name_of(row.convention))) continue;
        return row.convention == Convention::x86_cdecl ? Convention::unspecified : row.convention;
    }
    throw InputError(fmt::format(
        "'{}' cannot be a default convention. Use cdecl, stdcall (/Gz), fastcall (/Gr) or vectorcall (/Gv).", name));
}

Compiler compiler_named(const std::string& name) {
    for (const Compiler compiler : {Compiler::gcc, Compiler::clang, Compiler::msvc}) {
        if (name == name_of(compiler)) return compiler;
    }
    throw InputError(fmt::format("unknown compiler '{}'. Use gcc, clang or msvc.", name));
}

Target target_named(const std::string& spelling) {
    if (spelling.empty() || spelling == "host") return host_target;
    if (const Target* target = match_target(spelling)) return *target;
    throw InputError(why_no_target(spelling) + " `convoke targets` lists them all.");
}

}  // namespace

void SourceOptions::add_to(std::vector<Option>& options) {
    options.push_back({"--lang",
                       "LANG",
                       "The source's language; by default its extension says, or it is C if it is valid C",
                       &language,
                       {"c", "c++"}});
    options.push_back({"-I", "FOLDER", "Look for headers in FOLDER", &include_folders});
    options.push_back({"-D", "NAME[=VALUE]", "Define a macro", &defines});
    options.push_back({"--sysroot", "FOLDER", "Take the target's system headers from FOLDER", &sysroot});
    options.push_back(
        {"-p", "PATH", "Take a project's flags from compile_commands.json, or its folder", &compile_commands});
    options.push_back({"--default-convention", "NAME",
                       "For functions without a keyword: stdcall (/Gz), fastcall (/Gr) or vectorcall (/Gv)",
                       &default_convention});
}

Source SourceOptions::read(const std::string& argument) const {
    Source source{.text = argument, .default_convention = default_convention_named(default_convention)};
    if (argument == "-" || is_path(argument)) {
        source.text = read_text_file(argument);
        std::error_code ignored;
        if (fs::is_regular_file(argument, ignored)) source.path = argument;
        source.language = language_of(source.path);
    }
    if (!language.empty()) source.language = language == "c" ? Language::c : Language::cxx;
    if (!compile_commands.empty()) apply_compile_commands(compile_commands, source);

    for (const std::string& folder : include_folders)
        source.compiler_flags.insert(source.compiler_flags.end(), {"-I", folder});
    for (const std::string& define : defines) source.compiler_flags.insert(source.compiler_flags.end(), {"-D", define});
    if (!sysroot.empty()) {
        if (!fs::is_directory(sysroot)) {
            throw InputError(fmt::format(
                "--sysroot '{}' is not a folder. Give the one that holds usr/include or include.", sysroot));
        }
        source.compiler_flags.push_back("--sysroot=" + sysroot);
    }
    return source;
}

void add_selection(std::vector<Option>& options, Selection& selection) {
    options.push_back({"--function", "NAME", "Pick a function, also from included headers, as m or K::m; repeatable",
                       &selection.names});
    options.push_back({"--all", "", "Take every function, included ones too", &selection.all});
    options.push_back({"--varargs", "'TYPE, ...'", "The arguments that follow the ... of each variadic function",
                       &selection.varargs});
}

Target resolve_target(const std::string& spelling, const std::string& compiler) {
    const Target target = target_named(spelling);
    if (compiler.empty()) return target;
    const Compiler chosen = compiler_named(compiler);
    if (!builds_for(chosen, target)) {
        throw InputError(fmt::format(
            "{} does not build for {}. Use --compiler {}{}, or another target; `convoke targets` lists them.", compiler,
            target.name, name_of(target.compiler), target.compiler == Compiler::clang ? "" : " or clang"));
    }
    return target.with(chosen);
}

std::vector<Target> resolve_targets(const std::vector<std::string>& spellings, const std::string& compiler) {
    if (spellings.empty()) return {resolve_target("", compiler)};
    std::vector<Target> resolved;
    for (const std::string& spelling : spellings) {
        if (spelling != "all") {
            resolved.push_back(resolve_target(spelling, compiler));
            continue;
        }
        for (const Target& target : targets) {
            const Compiler chosen = compiler.empty() ? target.compiler : compiler_named(compiler);
            if (builds_for(chosen, target)) resolved.push_back(target.with(chosen));
        }
    }
    return resolved;
}

}  // namespace convoke::cli
