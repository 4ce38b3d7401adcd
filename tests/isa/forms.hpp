#pragma once

#include <fmt/format.h>

#include "isa/listing.hpp"

namespace convoke::isa {

/// A test that writes instructions and says what they should be. At its end, LLVM disassembles them.
template <typename Code>
class Forms : public ::testing::Test {
protected:
    /// `options` are llvm-mc's.
    explicit Forms(std::vector<std::string> options) : options_(std::move(options)) {}

    /// Semicolons part instructions.
    template <typename... Args>
    void expect(fmt::format_string<Args...> format, Args&&... args) {
        std::istringstream lines(fmt::format(format, std::forward<Args>(args)...));
        for (std::string line; std::getline(lines >> std::ws, line, ';');) listing.expect(line);
    }

    void TearDown() override { listing.check(code, options_); }

    ExpectedListing listing;
    Code code{listing.buffer, 0};

private:
    std::vector<std::string> options_;
};

}  // namespace convoke::isa
