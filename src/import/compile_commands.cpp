#include "import/compile_commands.hpp"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <fmt/format.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>

#include "common/input_error.hpp"
#include "common/text_file.hpp"

namespace convoke {
namespace {

namespace fs = std::filesystem;
namespace tooling = clang::tooling;

struct ValueFlag {
    std::string_view written;
    /// How Clang takes it, with the value joined on.
    std::string_view passed;
    bool is_path;
};

// Only what changes the meaning of declarations is kept. The rest could write files or load plug-ins.
constexpr auto value_flags = std::to_array<ValueFlag>({
    {"-I", "-I", true},
    {"/I", "-I", true},
    {"-isystem", "-isystem", true},
    {"-imsvc", "-isystem", true},
    {"-external:I", "-isystem", true},
    {"/external:I", "-isystem", true},
    {"-iquote", "-iquote", true},
    {"-idirafter", "-idirafter", true},
    {"-include", "-include", true},
    {"/FI", "-include", true},
    {"-imacros", "-imacros", true},
    {"--sysroot=", "--sysroot=", true},
    {"--sysroot", "--sysroot=", true},
    {"-isysroot", "--sysroot=", true},
    {"-D", "-D", false},
    {"/D", "-D", false},
    {"-U", "-U", false},
    {"/U", "-U", false},
    {"-std=", "-std=", false},
    {"-std:", "-std=", false},
    {"/std:", "-std=", false},
    {"-fpack-struct=", "-fpack-struct=", false},
    {"/Zp", "-fpack-struct=", false},
    {"-Zp", "-fpack-struct=", false},
});

constexpr auto plain_flags = std::to_array<std::string_view>(
    {"-fshort-enums", "-fno-short-enums", "-fshort-wchar", "-fsigned-char", "-funsigned-char", "-fpack-struct",
     "-fms-extensions", "-mms-bitfields", "-mno-ms-bitfields", "-malign-double", "-mlong-double-64", "-mlong-double-80",
     "-mlong-double-128", "-pthread", "-ffreestanding", "-fno-char8_t", "-stdlib=libc++"});

/// Flags that change calls in ways that have no target here.
constexpr auto refused_flags = std::to_array<std::string_view>(
    {"-mregparm=", "-msseregparm", "-freg-struct-return", "-fpcc-struct-return", "-mabi=ms", "-mx32"});

constexpr auto convention_flags =
    std::to_array<std::pair<std::string_view, Convention>>({{"Gz", Convention::x86_stdcall},
                                                            {"Gr", Convention::x86_fastcall},
                                                            {"Gv", Convention::x86_vectorcall},
                                                            {"mrtd", Convention::x86_stdcall}});

tooling::CompileCommand find_command(const std::string& path, const Source& source) {
    std::string error;
    std::unique_ptr<tooling::CompilationDatabase> database = tooling::JSONCompilationDatabase::loadFromBuffer(
        read_text_file(path), error, tooling::JSONCommandLineSyntax::AutoDetect);
    if (!database) {
        throw InputError(
            fmt::format("'{}' is no compilation database: {} CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON.",
                        path, error));
    }
    database = tooling::inferMissingCompileCommands(
        tooling::expandResponseFiles(std::move(database), llvm::vfs::getRealFileSystem()));
    const auto commands = database->getCompileCommands(
        fs::absolute(source.path.empty() ? "input.h" : source.path).lexically_normal().string());
    if (commands.empty())
        throw InputError(fmt::format("'{}' lists no C or C++ file. Give the flags with -I and -D.", path));
    return commands.front();
}

}  // namespace

void apply_compile_commands(const std::string& path, Source& source) {
    const fs::path file = fs::is_directory(path) ? fs::path(path) / "compile_commands.json" : fs::path(path);
    const tooling::CompileCommand command = find_command(file, source);
    const fs::path folder = file.parent_path() / command.Directory;
    const std::vector<std::string>& words = command.CommandLine;

    std::vector<std::string> flags;
    for (std::size_t index = 1; index < words.size(); ++index) {
        const std::string& word = words[index];
        if (word.empty() || word == command.Filename) continue;
        if (std::ranges::any_of(refused_flags, [&](std::string_view flag) { return word.starts_with(flag); })) {
            throw InputError(
                fmt::format("the project builds with {}, which changes calls in a way that Convoke does not "
                            "model. Give its flags with -I and -D, and write conventions as attributes.",
                            word));
        }
        // CMake hands precompiled headers to Clang this way.
        if (word == "-Xclang" || word == "-include-pch") continue;
        if (word.ends_with("c++-header") && source.language == Language::detect) source.language = Language::cxx;
        if (std::ranges::count(plain_flags, word) > 0) flags.push_back(word);
        for (const auto& [name, convention] : convention_flags) {
            if (word.substr(1) == name && source.default_convention == Convention::unspecified)
                source.default_convention = convention;
        }

        const auto* flag =
            std::ranges::find_if(value_flags, [&](const ValueFlag& known) { return word.starts_with(known.written); });
        if (flag == value_flags.end()) continue;
        std::string value = word.substr(flag->written.size());
        while ((value.empty() || value == "-Xclang") && index + 1 < words.size()) value = words[++index];
        if (value == "c++latest") value = "c++23";
        // A forced include that is not beside the build is looked for like any other.
        const bool is_located = flag->is_path && (flag->passed != "-include" || fs::exists(folder / value));
        flags.push_back(std::string(flag->passed) + (is_located ? (folder / value).string() : value));
    }
    source.compiler_flags.insert(source.compiler_flags.begin(), flags.begin(), flags.end());
}

}  // namespace convoke
