// The code keeps to docs/architecture.md.

#include <gmock/gmock.h>

#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "support/process.hpp"

namespace convoke::testing {
namespace {

std::vector<std::smatch> matches(const std::string& text, const char* pattern) {
    const std::regex expression(pattern);
    return {std::sregex_iterator(text.begin(), text.end(), expression), std::sregex_iterator()};
}

/// Each row of the page's table is a folder, its job, and the folders that it may include.
std::map<std::string, std::set<std::string>> allowed_includes() {
    const std::string page = read_file(source_folder() / "docs/architecture.md");
    std::map<std::string, std::set<std::string>> allowed;
    for (const std::smatch& row : matches(page, R"(\n\| `(\w+)` \|[^|]*\|([^|]*)\|)")) {
        std::set<std::string>& folders = allowed[row[1]] = {row[1]};
        const std::string listed = row[2];
        for (const std::smatch& name : matches(listed, "`(\\w+)`")) {
            const std::set<std::string>& inherited = allowed.at(name[1]);
            folders.insert(inherited.begin(), inherited.end());
        }
    }
    return allowed;
}

TEST(Structure, IncludesFollowTheArchitecture) {
    const auto allowed = allowed_includes();
    const auto root = source_folder() / "src";
    int checked = 0;
    for (const auto& file : std::filesystem::recursive_directory_iterator(root)) {
        if (!file.is_regular_file()) continue;
        const std::string folder = *relative(file.path(), root).begin();
        ASSERT_TRUE(allowed.contains(folder)) << folder;
        const std::string text = read_file(file.path());
        for (const std::smatch& include : matches(text, "#include \"(\\w+)/")) {
            if (!allowed.contains(include[1])) continue;
            EXPECT_TRUE(allowed.at(folder).contains(include[1])) << file.path() << " includes " << include[1];
            ++checked;
        }
    }
    EXPECT_GT(checked, 100);
}

TEST(Structure, NoCommandIncludesAnother) {
    const auto root = source_folder() / "src/commands";
    int checked = 0;
    for (const auto& file : std::filesystem::recursive_directory_iterator(root)) {
        if (!file.is_regular_file()) continue;
        const std::string text = read_file(file.path());
        for (const std::smatch& include : matches(text, R"(#include "(?:commands|\.\.)/(\w+))")) {
            EXPECT_EQ(include[1], relative(file.path(), root).begin()->string()) << file.path();
            ++checked;
        }
    }
    EXPECT_GT(checked, 50);
}

/// A compiler's flags may be named, and those that are ours too have their value after a `=`.
TEST(Structure, OnlyTheCommandLineNamesAFlag) {
    const std::string completion = run_convoke({"completion", "fish"}).out;
    std::set<std::string> flags;
    for (const std::smatch& flag : matches(completion, " -l ([a-z-]+)")) flags.insert(flag[1]);
    ASSERT_GT(flags.size(), 30U);
    const auto root = source_folder() / "src";
    for (const auto& file : std::filesystem::recursive_directory_iterator(root)) {
        if (!file.is_regular_file() || *relative(file.path(), root).begin() == "cli") continue;
        std::istringstream lines(read_file(file.path()));
        for (std::string line; std::getline(lines, line);) {
            const std::size_t quote = line.find('"');
            if (quote == line.npos || line.find("//") < quote || line.find("--", quote) == line.npos) continue;
            const std::string quoted = line.substr(quote);
            for (const std::smatch& flag : matches(quoted, "--([a-z=-]+)"))
                EXPECT_FALSE(flags.contains(flag[1])) << file.path() << " names " << flag[0] << "; use setting_name";
        }
    }
}

/// The linker would silently merge the inline functions of two such types.
TEST(Structure, NoTwoHeadersDefineOneType) {
    std::map<std::string, std::filesystem::path> owners;
    for (const char* folder : {"src", "include"}) {
        for (const auto& file : std::filesystem::recursive_directory_iterator(source_folder() / folder)) {
            if (file.path().extension() != ".hpp") continue;
            const std::string text = read_file(file.path());
            std::string scope;
            for (const std::smatch& found :
                 matches(text, R"(\n(?:namespace ([\w:]+)|(?:struct|class|enum class) (\w+)(?: : [^;{]*)?) \{)")) {
                if (found[1].matched) {
                    scope = found[1];
                    continue;
                }
                const auto& [name, owner] = *owners.try_emplace(scope + "::" + found[2].str(), file.path()).first;
                EXPECT_EQ(owner, file.path()) << name;
            }
        }
    }
    EXPECT_GT(owners.size(), 100U);
}

TEST(Structure, TheLibrariesNeedTheCLibraryAlone) {
    for (const char* library : {"lib/libconvoke.so", "lib/convoke/libffi.so.8"}) {
        const std::string dynamic = run({"readelf", "--dynamic", build_folder() / library}).out;
        const auto needed = matches(dynamic, R"(NEEDED.*\[(.*)\])");
        ASSERT_EQ(needed.size(), 1U) << dynamic;
        EXPECT_EQ(needed[0][1], "libc.so.6");
    }
}

/// Those of libconvoke, which has all but header import.
std::set<std::string> declared_functions() {
    std::set<std::string> declared;
    for (const auto& file : std::filesystem::directory_iterator(source_folder() / "include/convoke")) {
        if (file.path().extension() != ".h" || file.path().stem() == "headers") continue;
        const std::string header = read_file(file);
        for (const std::smatch& name : matches(header, R"(\nCONVOKE_API[^;]*?(convoke_\w+)\()"))
            declared.insert(name[1]);
    }
    return declared;
}

TEST(Structure, TheReferenceHasEveryFunction) {
    const std::string reference = read_file(source_folder() / "docs/reference.md");
    for (const std::string& name : declared_functions())
        EXPECT_NE(reference.find("`" + name + "("), std::string::npos) << name;
}

TEST(Structure, TheSharedLibraryExportsItsHeadersFunctionsOnly) {
    const std::string listing = run({"nm", "--dynamic", "--defined-only", build_folder() / "lib/libconvoke.so"}).out;
    std::set<std::string> exported;
    for (const std::smatch& name : matches(listing, R"((\S+)\n)")) exported.insert(name[1]);
    EXPECT_EQ(exported, declared_functions());
}

}  // namespace
}  // namespace convoke::testing
