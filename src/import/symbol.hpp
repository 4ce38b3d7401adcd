#pragma once

#include "declaration/call.hpp"
#include "symbols/name.hpp"

namespace convoke {

/// What `convoke symbol` says about one name.
struct SymbolReport : SymbolName {
    /// Why it cannot be read. Only `symbol` is set then.
    std::string error{};
    Target target{};
    /// The placement, where the name holds enough for one. It rests on `assumptions`.
    std::optional<Call> call{};
    /// What else there is to say, in sentences.
    std::vector<std::string> notes{};

    [[nodiscard]] bool is_decided() const { return call && assumptions.empty(); }
};

constexpr std::string_view name_of(Scheme scheme) {
    return std::to_array<std::string_view>(
        {"C", "Itanium C++", "Microsoft C++", "Rust"})[static_cast<std::size_t>(scheme)];
}

constexpr std::string_view name_of(SymbolKind kind) {
    return std::to_array<std::string_view>({"function", "data", "unknown"})[static_cast<std::size_t>(kind)];
}

inline std::string_view convention_name(const SymbolReport& report) {
    if (report.convention != Convention::unspecified) return name_of(report.convention);
    return report.kind == SymbolKind::data ? "none" : "unknown";
}

/// Reads a name for `target`, or for a target that has such names when it has none. Unless
/// `is_chosen`, `target` is only the default.
SymbolReport explain_symbol(std::string_view typed, const Target& target, bool is_chosen);

}  // namespace convoke
