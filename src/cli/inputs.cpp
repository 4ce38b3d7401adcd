#include "cli/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "common/input_error.hpp"
#include "common/text_file.hpp"
#include "declaration/keywords.hpp"
#include "import/compile_commands.hpp"
#include "import/flags.hpp"
#include "import/target_flags.hpp"
#include "import/target_names.hpp"
#include "runtime/prepare.hpp"

namespace convoke::cli {
namespace {

namespace fs = std::filesystem;

/// Any declaration of a function has a parenthesis, and any other source a semicolon or a directive.
bool is_path(const std::string& argument) {
    std::error_code ignored;
    if (fs::exists(argument, ignored)) return true;
    return argument.find_first_of("(;#\n") == argument.npos && argument.find_first_of("./") != argument.npos;
}

Convention default_convention_named(std::string_view name) {
    const std::string_view plain = name.substr(std::min(name.find_first_not_of("_/-"), name.size()));
    for (const Keywords& row : convention_keywords) {
        if (row.default_switch.empty() || (plain != row.default_switch && plain != name_of(row.convention))) continue;
        return row.convention == Convention::x86_cdecl ? Convention::unspecified : row.convention;
    }
    throw InputError(fmt::format(
        "'{}' cannot be a default convention. Use cdecl, stdcall (/Gz), fastcall (/Gr) or vectorcall (/Gv).", name));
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
    options.push_back({"--cflags", "'FLAGS'", "Flags as GCC, Clang or cl take them; repeatable", &flags});
    options.push_back({"--encoding", "NAME", "The encoding of text that is not UTF-8, as iconv names it", &encoding});
    options.push_back({"--default-convention", "NAME",
                       "For functions without a keyword: stdcall (/Gz), fastcall (/Gr) or vectorcall (/Gv)",
                       &default_convention});
}

Source SourceOptions::read(const std::string& argument) const {
    const bool is_file = argument == "-" || is_path(argument);
    Source source{.encoding = encoding};
    if (std::error_code ignored; is_file && fs::is_regular_file(argument, ignored)) source.path = argument;
    source.language = language_of_file(source.path);
    if (!compile_commands.empty()) apply_compile_commands(compile_commands, source);
    std::vector<std::string> words;
    for (const std::string& line : flags) std::ranges::copy(split_flags(line), std::back_inserter(words));
    add_flags(words, source);

    if (!encoding.empty()) source.encoding = encoding;
    source.text =
        is_file ? read_text_file(argument, source.encoding) : decode_text(argument, source.encoding, "the source");
    if (!language.empty()) source.language = language == "c" ? Language::c : Language::cxx;
    if (!default_convention.empty()) source.default_convention = default_convention_named(default_convention);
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

std::optional<Compiler> compiler_named(const std::string& name) {
    if (name.empty()) return std::nullopt;
    for (const Compiler compiler : {Compiler::gcc, Compiler::clang, Compiler::msvc}) {
        if (name == name_of(compiler)) return compiler;
    }
    throw InputError(fmt::format("unknown compiler '{}'. Use gcc, clang or msvc.", name));
}

Target resolve_target(const std::string& spelling, const std::string& compiler, const Source& source) {
    const Target named = target_named(spelling.empty() ? source.toolchain : spelling);
    const Target target = target_under_flags(source, named);
    if (!spelling.empty() && target != named)
        fmt::print(stderr, "convoke: the flags build for {}, which replaces {}.\n", target.name, named.name);
    const Target* own = source.toolchain.empty() ? &host_target : match_target(source.toolchain);
    const bool is_clangs =
        source.is_built_by_clang && own != nullptr && target_under_flags(source, *own).name == target.name;
    return built_by(compiler_named(compiler), is_clangs ? target.with(Compiler::clang) : target);
}

std::vector<Target> resolve_targets(const std::vector<std::string>& spellings, const std::string& compiler,
                                    const Source& source) {
    if (spellings.empty()) return {resolve_target("", compiler, source)};
    std::vector<Target> resolved;
    for (const std::string& spelling : spellings) {
        if (spelling != "all") {
            resolved.push_back(resolve_target(spelling, compiler, source));
            continue;
        }
        for (const Target& target : targets) {
            const Compiler chosen = compiler_named(compiler).value_or(target.compiler);
            if (builds_for(chosen, target)) resolved.push_back(target.with(chosen));
        }
    }
    return resolved;
}

}  // namespace convoke::cli
