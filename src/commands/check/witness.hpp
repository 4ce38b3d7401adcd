#pragma once

#include <memory>

#include "binary/binary.hpp"
#include "commands/check/report.hpp"

namespace convoke::check {

/// A header or a binary, as far as it speaks of the declarations on one target.
class Witness {
public:
    virtual ~Witness() = default;
    /// Nothing when the file does not have the function.
    virtual std::optional<Verdict> examine(const Import& declared) = 0;
    /// For a function that no file has. Nothing when it is no business of this one.
    virtual std::optional<Verdict> examine_absence(const Import& declared) = 0;
};

/// What is asked on one target. It outlives the witnesses.
struct Question {
    std::vector<Import> imports;
    Target target;
    /// The libraries of the binding that the files stand for, if the user has said.
    std::span<const std::string> libraries;
    /// Nobody said which compiler builds the caller, so the library's own is taken to.
    bool is_compiler_open;
    bool has_binaries;
};

/// `name` is the path, or what stands for text.
std::unique_ptr<Witness> header_witness(std::string name, std::vector<Declaration> functions, const Question& question);
std::unique_ptr<Witness> binary_witness(const Binary& binary, const Question& question);

/// Whether code for `target` could link to or load the binary at all.
bool serves(const Binary& binary, const Target& target);

/// Adds to the report what the witnesses say of each import.
void examine_imports(const Question& question, std::span<const std::unique_ptr<Witness>> headers,
                     std::span<const std::unique_ptr<Witness>> binaries, CheckReport& report);

/// Looking for a near name reads every name, so only so many absent functions get one.
inline constexpr std::size_t max_suggestions = 1000;

}  // namespace convoke::check
