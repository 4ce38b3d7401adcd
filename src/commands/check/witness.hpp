#pragma once

#include <memory>

#include "commands/check/verdict.hpp"

namespace convoke::check {

/// A header or a binary, as far as it speaks of the declarations on one target.
class Witness {
public:
    virtual ~Witness() = default;

    /// Nothing when the file does not have the function.
    virtual std::optional<Verdict> examine(const Caller& declared) = 0;
    /// For a function that no file has. Nothing when it is no business of this one.
    virtual std::optional<Verdict> examine_absence(const Caller& declared) = 0;
};

/// The arguments outlive the witness.
std::unique_ptr<Witness> header_witness(const Header& header, std::span<const Caller> declarations,
                                        const Target& target, const Against& against);
std::unique_ptr<Witness> binary_witness(const Binary& binary, std::span<const Caller> declarations,
                                        const Target& target, const Against& against);

/// Looking for a near name reads every name, so only so many absent functions get one.
inline constexpr std::size_t max_suggestions = 1000;

}  // namespace convoke::check
