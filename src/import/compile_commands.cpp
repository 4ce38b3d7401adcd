#include "import/compile_commands.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Regex.h>
#include <llvm/TargetParser/Triple.h>

#include <filesystem>
#include <utility>

#include "common/input_error.hpp"
#include "common/text_file.hpp"
#include "import/flags.hpp"

namespace convoke {
namespace {

namespace fs = std::filesystem;

bool is_windows_path(const std::string& path) { return matches_flag(path, R"(?:[/\\]* \\\\*)"); }

bool is_present(const fs::path& path) { return llvm::sys::fs::exists(path.string()); }

struct BuildStep {
    const llvm::json::Object* json;
    bool is_from_windows;
    fs::path folder{};
    fs::path file{};

    /// Absolute, with forward slashes. A drive is a folder under the root.
    [[nodiscard]] fs::path resolve(std::string path) const {
        if (!is_from_windows) return folder / path;
        if (is_windows_path(path)) path = "/" + std::string(1, llvm::toUpper(path[0])) + path.substr(1);
        std::ranges::replace(path, '\\', '/');
        return (folder / path).lexically_normal();
    }
};

[[noreturn]] void refuse_database(const fs::path& path, std::string_view cause) {
    throw InputError(
        fmt::format("'{}' is no compilation database: {}. CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON.",
                    path.string(), cause));
}

std::vector<BuildStep> steps_of(const llvm::json::Value& document, const fs::path& path) {
    if (document.getAsArray() == nullptr) refuse_database(path, "it is not a list");
    std::vector<BuildStep> steps;
    for (const llvm::json::Value& value : *document.getAsArray()) {
        const llvm::json::Object* json = value.getAsObject();
        if (json == nullptr || !json->getString("directory") || !json->getString("file"))
            refuse_database(path, "an entry lacks its directory or its file");
        const std::string folder = json->getString("directory")->str();
        BuildStep step{json, is_windows_path(folder), path.parent_path()};
        step.folder = step.resolve(folder);
        step.file = step.resolve(json->getString("file")->str()).lexically_normal();
        if (language_of_file(step.file) != Language::detect || step.file.extension() == ".h") steps.push_back(step);
    }
    if (steps.empty()) {
        throw InputError(fmt::format("'{}' lists no C or C++ file. Give the flags with {}.", path.string(),
                                     setting_usage(Setting::compiler_flags)));
    }
    return steps;
}

/// A project that was built elsewhere: one place in it, as the database has it and as it is here.
struct Relocation {
    fs::path there;
    fs::path here;

    [[nodiscard]] fs::path apply(const fs::path& path) const {
        return there.empty() || is_present(path) ? path : (here / path.lexically_relative(there)).lexically_normal();
    }
};

/// Looks above the source and above the database for the longest end of a listed file's path.
Relocation find_relocation(std::vector<BuildStep> steps, const fs::path& database, const fs::path& source) {
    if (is_present(steps.front().folder)) return {};
    constexpr std::size_t files_tried = 16;
    std::ranges::stable_partition(steps, [&](const BuildStep& step) { return step.file.stem() == source.stem(); });
    for (const BuildStep& step : std::span(steps).first(std::min(steps.size(), files_tried))) {
        fs::path there;
        for (const fs::path& part : step.file.parent_path()) {
            there /= part;
            for (fs::path here : {source, database}) {
                while (here.has_relative_path()) {
                    here = here.parent_path();
                    if (is_present(here / step.file.lexically_relative(there))) return {there, here};
                }
            }
        }
    }
    return {steps.front().folder, database.parent_path()};
}

std::vector<std::string> words_of(const BuildStep& step) {
    const llvm::json::Array* arguments = step.json->getArray("arguments");
    if (arguments == nullptr)
        return split_flags(step.json->getString("command").value_or("").str(), step.is_from_windows);
    std::vector<std::string> words;
    for (const llvm::json::Value& word : *arguments) words.emplace_back(word.getAsString().value_or(""));
    return words;
}

std::string program_name(const std::string& path) {
    const std::string name = llvm::StringRef(path).substr(path.find_last_of("/\\") + 1).lower();
    return name.ends_with(".exe") ? name.substr(0, name.size() - 4) : name;
}

/// Takes the compiler and any launcher off the words. Its name says which target it builds for, and how it reads flags.
void take_compiler(std::vector<std::string>& words, Source& source, FlagContext& context) {
    const llvm::Regex usual(R"(^((.*)-)?(gcc|g\+\+|cc|c\+\+|clang|clang\+\+|cl)(-[0-9.]+)?(-posix|-win32)?$)");
    const auto flags = std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('-'); });
    const auto found = std::find_if(words.begin(), flags, [&](auto& word) { return usual.match(program_name(word)); });
    const auto compiler = found == flags ? words.begin() : found;
    const std::string name = program_name(*compiler);
    if (matches_flag(name, "bcc* wcc* wpp* wcl* owcc icc?* armcc sdcc* emcc* em++* nvcc xc8* cl[0-9]* armcl")) {
        throw InputError(
            fmt::format("the project builds with {}, whose flags and conventions Convoke does not model. "
                        "Give its folders and macros with {}.",
                        name, setting_usage(Setting::compiler_flags)));
    }
    llvm::SmallVector<llvm::StringRef> parts;
    const std::string prefix = usual.match(name, &parts) ? parts[2].str() : "";
    context.is_cl = matches_flag(name, "cl *-cl *-cl-* icx-cl") || std::ranges::count(words, "--driver-mode=cl") > 0;
    if (llvm::Triple(prefix).getArch() != llvm::Triple::UnknownArch) {
        source.toolchain = prefix;
    } else if (context.is_cl) {
        // Visual Studio keeps each target's compiler in a folder of its name.
        const std::string folder = program_name(compiler->substr(0, compiler->find_last_of("/\\")));
        source.toolchain = folder == "x86" ? "win32" : folder == "arm64" ? "win-arm64" : "win64";
    }
    source.is_built_by_clang = name.find("clang") != name.npos;
    if (name.find("++") != name.npos) source.language = Language::cxx;
    words.erase(words.begin(), compiler + 1);
    std::erase_if(words, [](const std::string& word) { return word.starts_with("--driver-mode="); });
}

}  // namespace

void apply_compile_commands(const std::string& path, Source& source) {
    const fs::path database =
        fs::absolute(fs::is_directory(path) ? fs::path(path) / "compile_commands.json" : fs::path(path))
            .lexically_normal();
    llvm::Expected<llvm::json::Value> document = llvm::json::parse(read_text_file(database, source.encoding));
    if (!document) refuse_database(database, llvm::toString(document.takeError()));
    const std::vector<BuildStep> steps = steps_of(*document, database);

    const fs::path file = fs::absolute(source.path.empty() ? "input.h" : source.path).lexically_normal();
    const Relocation relocation = find_relocation(steps, database, file);
    const auto nearness = [&](const BuildStep& step) {
        const fs::path listed = relocation.apply(step.file);
        const auto shared = std::distance(file.begin(), std::ranges::mismatch(file, listed).in1);
        std::error_code ignored;
        return std::tuple(listed.filename() == file.filename() && fs::equivalent(listed, file, ignored),
                          language_of_file(listed) == source.language, shared, listed.stem() == file.stem());
    };
    std::vector<decltype(nearness(steps[0]))> scores;
    std::ranges::transform(steps, std::back_inserter(scores), nearness);
    const auto best = std::ranges::max_element(scores);
    const BuildStep& step = steps[static_cast<std::size_t>(best - scores.begin())];

    std::vector<std::string> words = words_of(step);
    if (words.empty()) refuse_database(database, "an entry lacks its command");
    FlagContext context{.is_command = true, .has_windows_quoting = step.is_from_windows};
    context.locate = [&](const std::string& written) { return relocation.apply(step.resolve(written)).string(); };
    const Language own = std::exchange(source.language, language_of_file(step.file));
    take_compiler(words, source, context);
    // To `cl`, a path such as /Users/a.c would be a flag.
    if (context.is_cl) std::erase(words, step.json->getString("file")->str());
    add_flags(words, source, context);
    // Another file's language only says that a header is C++.
    if (!std::get<0>(*best) && (own != Language::detect || source.language == Language::c)) source.language = own;
}

}  // namespace convoke
