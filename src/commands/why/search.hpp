#pragma once

#include "commands/why/why.hpp"
#include "symbols/name.hpp"

namespace convoke {

/// One way to read a name in the log. `_f` is `f` on 32-bit Windows and Apple's systems, and `_f` elsewhere.
struct WantedName {
    SymbolName parts{};
    Platform platform{};
};

/// A symbol whose name resembles a wanted one.
struct Definition {
    SymbolName parts{};
    std::string symbol{};
    /// `libx.a(x.o)`, and the file alone. Empty when the linker's hint names none.
    std::string place{};
    std::string path{};
    /// Nothing for a linker's hint.
    std::optional<FileKind> kind{};
    Platform platform{};
    std::string processor{};
    Visibility visibility = Visibility::exported;
    bool is_function = true;
    /// For an export whose name does not tell its convention: what its code does.
    std::optional<std::uint32_t> callee_pops{};
    bool reads_registers = false;
    /// The linker itself calls its file incompatible.
    bool is_refused = false;
};

struct Wanted {
    const LinkMessage* message = nullptr;
    /// Never empty; the likeliest first.
    std::vector<WantedName> names{};
    std::vector<Definition> definitions{};
    /// The platform of a searched file that refers to it.
    std::optional<Platform> referrer{};
};

Platform platform_of(const Target& target);

Wanted wanted_by(const LinkMessage& message);

/// The last identifier of a qualified name, outside template arguments: `m` for `K<int>::m<long>`.
std::string_view last_identifier(std::string_view source);

/// Fills in the definitions. Each file is read once, and only names that hold a wanted identifier are decoded.
void search_files(std::span<Wanted> wanted, const WhyRequest& request, WhyReport& report);

}  // namespace convoke
