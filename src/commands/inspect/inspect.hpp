#pragma once

#include "binary/binary.hpp"

namespace convoke {

/// One place that a function reads, in words.
struct ShownRead {
    /// `ecx`, `d1`, `stack +4`.
    std::string place{};
    Read read{};
    /// Only when details were asked for.
    std::string instruction{};
};

/// What `convoke inspect` says about one function.
struct Inspection {
    const Binary* binary = nullptr;
    const Symbol* symbol = nullptr;
    Evidence evidence{};
    /// Registers in the order in which the likeliest convention fills them, then stack slots.
    std::vector<ShownRead> reads{};
    std::vector<std::string> possible_registers{};
    std::string return_instruction{};
    /// From the debug information, or else from a C++ name.
    std::string declaration{};

    /// All that fit, the likeliest first.
    std::vector<Convention> conventions{};
    /// How many of them fit without an argument that the code ignores.
    std::size_t likely_count = 0;
    /// What the decorated name or the debug information says, if anything.
    Convention stated = Convention::unspecified;
    std::vector<std::string> notes{};

    [[nodiscard]] const Member& member() const { return binary->members()[symbol->member]; }
    [[nodiscard]] std::optional<std::uint32_t> callee_pops() const {
        return evidence.code ? evidence.code->callee_pops : std::nullopt;
    }
    /// Why `callee_pops` is undecided.
    [[nodiscard]] const std::string& undecided() const {
        return evidence.code ? evidence.code->undecided : evidence.no_code;
    }
};

struct InspectRequest {
    /// Symbols as the file has them, or names as the source does. None means every export.
    std::vector<std::string> names{};
    /// Also the functions that are not exported.
    bool all = false;
    bool wants_instructions = false;
};

/// The result points into `slices`. Throws InputError when a name is not found, or there is no function at all.
std::vector<Inspection> inspect(std::span<const Binary> slices, const InspectRequest& request);

}  // namespace convoke
