// The manual's examples are true.

#include <gmock/gmock.h>

#include <cstdlib>
#include <span>
#include <sstream>

#include "support/process.hpp"

namespace convoke::testing {
namespace {

using Lines = std::vector<std::string>;

Lines lines_of(const std::string& text) {
    std::istringstream stream(text);
    Lines lines;
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

struct Block {
    std::string page;
    Lines lines;
};

std::vector<Block> blocks_in(const std::string& language) {
    std::vector<std::filesystem::path> pages{source_folder() / "README.md"};
    for (const auto& file : std::filesystem::directory_iterator(source_folder() / "docs")) {
        if (file.path().extension() == ".md") pages.push_back(file);
    }
    std::vector<Block> blocks;
    for (const auto& page : pages) {
        bool is_inside = false;
        for (const std::string& line : lines_of(read_file(page))) {
            if (line.starts_with("```")) {
                is_inside = line == "```" + language;
                if (is_inside) blocks.push_back({page.filename(), {}});
            } else if (is_inside) {
                blocks.back().lines.push_back(line);
            }
        }
    }
    return blocks;
}

/// A line `...` stands for any lines.
bool agrees(std::span<const std::string> shown, std::span<const std::string> actual) {
    if (shown.empty()) return actual.empty();
    if (shown[0] == "...")
        return agrees(shown.subspan(1), actual) || (!actual.empty() && agrees(shown, actual.subspan(1)));
    return !actual.empty() && shown[0] == actual[0] && agrees(shown.subspan(1), actual.subspan(1));
}

TEST(Docs, CommandsPrintWhatIsShown) {
    const std::string path = "PATH=" + (build_folder() / "bin").string() + ":" + std::getenv("PATH");
    int commands = 0;
    for (const auto& [page, lines] : blocks_in("console")) {
        const ScratchFolder folder;
        for (auto line = lines.begin(); line != lines.end(); ++commands) {
            ASSERT_TRUE(line->starts_with("$ ")) << page << ": " << *line;
            std::string command = line++->substr(2);
            while (command.ends_with('\\') && line != lines.end()) command += "\n" + *line++;
            Lines shown;
            while (line != lines.end() && !line->starts_with("$ ")) shown.push_back(*line++);
            const Outcome outcome = run({"bash", "-c", command}, {.environment = {path}, .folder = folder.path()});
            EXPECT_TRUE(agrees(shown, lines_of(outcome.out + outcome.err))) << page << ": " << command << "\n"
                                                                            << outcome.out << outcome.err;
        }
    }
    EXPECT_GT(commands, 10);
}

/// The programs in examples/ are built and run from an installed Convoke.
TEST(Docs, CodeComesFromTheExamples) {
    const auto squeezed = [](std::string text) {
        std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
        return text;
    };
    std::string examples;
    for (const auto& file : std::filesystem::recursive_directory_iterator(source_folder() / "examples"))
        if (file.is_regular_file()) examples += squeezed(read_file(file));
    for (const char* language : {"c", "cpp"}) {
        for (const auto& [page, lines] : blocks_in(language)) {
            std::string code;
            for (const std::string& line : lines) code += line;
            EXPECT_TRUE(examples.find(squeezed(code)) != std::string::npos) << page << ": " << code;
        }
    }
}

}  // namespace
}  // namespace convoke::testing
