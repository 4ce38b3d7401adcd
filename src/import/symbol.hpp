#pragma once

#include "declaration/call.hpp"
#include "symbols/decorated.hpp"

namespace convoke {

/// What `convoke symbol` says about one name.
struct SymbolReport {
    /// As given, without quotes.
    std::string symbol{};
    /// Why it cannot be read. Nothing else is set then.
    std::string error{};

    std::string name{};
    SymbolKind kind = SymbolKind::unknown;
    /// `C`, `Itanium C++`, `Microsoft C++` or `Rust`.
    std::string_view scheme{};
    Target target{};
    /// Unspecified where the name does not tell, and for data.
    Convention convention = Convention::unspecified;
    /// Empty for a C name.
    std::string declaration{};
    /// The N of `@N`.
    std::optional<std::uint32_t> argument_bytes{};
    bool is_import = false;
    std::string version{};

    /// The placement, where the name holds enough for one.
    std::optional<Call> call{};
    /// False when `call` rests on an assumption that is often wrong, as about an Itanium name's result.
    bool is_decided = false;
    /// Why there is no `call`.
    std::string obstacle{};
    /// What `call` takes for granted, and what else there is to say, in sentences.
    std::vector<std::string> assumptions{};
    std::vector<std::string> notes{};
};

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
