#pragma once

#include <gmock/gmock.h>
#include <llvm/Support/JSON.h>

#include "support/process.hpp"

namespace convoke::testing {

/// What the tool says with `--format json`.
struct Answer {
    Outcome outcome;
    llvm::json::Object json;

    explicit Answer(std::vector<std::string> arguments, const RunOptions& options = {}) {
        arguments.insert(arguments.begin() + 1, {"--format", "json"});
        outcome = run_convoke(std::move(arguments), options);
        auto parsed = llvm::json::parse(outcome.out);
        if (!parsed) throw std::runtime_error(llvm::toString(parsed.takeError()) + ": " + outcome.err);
        json = std::move(*parsed->getAsObject());
    }

    /// One string of each object in a list.
    [[nodiscard]] std::vector<std::string> column(llvm::StringRef list, llvm::StringRef key) const {
        std::vector<std::string> texts;
        for (const llvm::json::Value& entry : *json.getArray(list)) {
            texts.push_back(entry.getAsObject()->getString(key).value_or("null").str());
        }
        return texts;
    }
};

inline void expect_refusal(const std::vector<std::string>& arguments, const std::string& cause) {
    const Outcome outcome = run_convoke(arguments);
    EXPECT_EQ(outcome.status, 2) << outcome.out;
    EXPECT_THAT(outcome.err, ::testing::HasSubstr(cause));
}

/// Runs a command that must succeed, and returns its output.
inline std::string output_of(const std::vector<std::string>& command) {
    const Outcome outcome = run(command, {.timeout_seconds = 120});
    if (outcome.status != 0) throw std::runtime_error(command[0] + " failed: " + outcome.out + outcome.err);
    return outcome.out;
}

/// A Linux target whose programs run on the test machine.
struct Machine {
    const char* target;
    /// Empty where they run natively.
    std::string emulator{};

    /// Builds a static program with the target's GCC, and returns what it prints.
    [[nodiscard]] std::string run(const ScratchFolder& folder, const std::vector<std::string>& arguments) const {
        const std::string program = folder / "program";
        std::vector<std::string> command{std::string(target) + "-gcc", "-w", "-static", "-o", program};
        command.insert(command.end(), arguments.begin(), arguments.end());
        output_of(command);
        return output_of(emulator.empty() ? std::vector{program} : std::vector{emulator, program});
    }
};

inline const Machine x86_64_linux{"x86_64-linux-gnu"};
inline const Machine x86_32_linux{"i686-linux-gnu"};
inline const Machine arm32_linux{"arm-linux-gnueabihf", "qemu-arm"};
inline const Machine arm64_linux{"aarch64-linux-gnu", "qemu-aarch64"};
inline const Machine riscv_linux{"riscv64-linux-gnu", "qemu-riscv64"};

}  // namespace convoke::testing
