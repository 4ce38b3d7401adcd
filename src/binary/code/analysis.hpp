#pragma once

#include <functional>
#include <unordered_map>

#include "binary/code/summary.hpp"

namespace convoke::binary {

/// The summaries of one image's functions, each made once.
class Analysis {
public:
    /// Finds an import in another image. Null when that is not at hand.
    using Linker = std::function<const Summary*(const Import&, unsigned depth)>;

    Analysis(Image image, const Machine& machine, Linker linker)
        : image_(std::move(image)), machine_(machine), linker_(std::move(linker)) {}

    /// `depth` counts the callers that are being analysed. Null when they are too many, or the
    /// function is one of them; never at depth 0.
    const Summary* summary_at(std::uint64_t address, unsigned depth);

    Callee callee_at(std::uint64_t address, unsigned depth);
    Callee callee_for(const Import& import, unsigned depth);

    [[nodiscard]] const Image& image() const { return image_; }
    [[nodiscard]] const Machine& machine() const { return machine_; }

private:
    Image image_;
    Machine machine_;
    Linker linker_;
    /// Empty while under way.
    std::unordered_map<std::uint64_t, std::optional<Summary>> summaries_;
};

/// Follows every path of the function at `entry`.
Summary walk(Analysis& analysis, std::uint64_t entry, unsigned depth);

}  // namespace convoke::binary
