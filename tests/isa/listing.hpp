#pragma once

#include <gtest/gtest.h>

#include <sstream>

#include "isa/assembler.hpp"
#include "support/process.hpp"

namespace convoke::isa {

/// What LLVM's disassembler should make of an Assembler's output.
class ExpectedListing {
public:
    /// The next instruction. Each run of blanks counts as one space.
    void expect(const std::string& line) { lines_.push_back(line); }

    /// `options` are llvm-mc's, such as the triple.
    void check(const Assembler& code, std::vector<std::string> options) const {
        std::string input;
        for (const std::byte byte : code.code()) input += std::to_string(static_cast<int>(byte)) + " ";
        options.insert(options.begin(), {"llvm-mc-19", "--disassemble"});
        const auto llvm = testing::run(options, {.input = input});
        ASSERT_EQ(llvm.err, "");
        std::istringstream output(llvm.out);
        auto expected = lines_.begin();
        for (std::string line; std::getline(output, line);) {
            std::istringstream words(line.substr(0, std::min(line.find("//"), line.find("# "))));
            std::string found;
            for (std::string word; words >> word;) found += (found.empty() ? "" : " ") + word;
            if (found.empty() || found.starts_with('.')) continue;
            ASSERT_NE(expected, lines_.end()) << "one too many: " << found;
            ASSERT_EQ(found, *expected++);
        }
        ASSERT_EQ(expected, lines_.end()) << "missing: " << *expected;
    }

    std::vector<std::byte> buffer = std::vector<std::byte>(1 << 20);

private:
    std::vector<std::string> lines_;
};

}  // namespace convoke::isa
