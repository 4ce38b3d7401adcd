#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/target.hpp"

namespace convoke::binary {

struct Section {
    std::uint64_t address = 0;
    std::span<const std::uint8_t> bytes{};
    bool is_code = false;
    /// ELF's procedure linkage table.
    bool is_plt = false;
};

/// A function, or a part of one, that a symbol or an unwind table marks.
struct Extent {
    std::uint64_t start = 0;
    /// 0 when only the start is known.
    std::uint64_t end = 0;
};

/// A function that the loader or the linker supplies.
struct Import {
    std::string name{};
    /// Only PE names it.
    std::string library{};
    /// Where the file defines it itself.
    std::optional<std::uint64_t> address{};
};

/// A file's code as it would lie in memory. A Thumb function's address is odd, except in `functions`.
struct Image {
    Target target{};
    std::vector<Section> sections{};
    std::vector<Extent> functions{};
    /// Where a function of no bytes lies. The code there is the next function's.
    std::unordered_set<std::uint64_t> empty_functions{};
    /// Pointers that the loader fills in, by their address.
    std::unordered_map<std::uint64_t, Import> slots{};
    /// The addresses that an object's undefined symbols were given.
    std::unordered_map<std::uint64_t, Import> externals{};
    /// In an Arm object: what the instruction at an address refers to.
    std::unordered_map<std::uint64_t, std::uint64_t> operands{};
    /// Addresses that something calls or points to. Most start a function; some are labels.
    std::vector<std::uint64_t> likely_starts{};
    /// What `ebx` holds in the procedure linkage table of x86-32.
    std::uint64_t global_offset_table = 0;
    /// Owns the sections that relocations changed.
    std::vector<std::vector<std::uint8_t>> relocated{};

    /// Sorts the tables, as the functions below need them.
    void finish();

    [[nodiscard]] const Section* section_at(std::uint64_t address) const;
    [[nodiscard]] bool is_code(std::uint64_t address) const;
    /// To the end of the section.
    [[nodiscard]] std::span<const std::uint8_t> bytes_at(std::uint64_t address) const;
    [[nodiscard]] std::optional<std::int64_t> integer_at(std::uint64_t address, unsigned size, bool is_signed) const;

    [[nodiscard]] bool starts_function(std::uint64_t address) const;
    /// The function around an address, if its end is known.
    [[nodiscard]] const Extent* extent_at(std::uint64_t address) const;
    /// From the last known start at or before an address, to its end or else the next start.
    [[nodiscard]] Extent surroundings(std::uint64_t address) const;
};

/// Adds the functions that an `.eh_frame` section describes. The sections must be in order.
void add_unwind_extents(Image& image, const Section& frames);

/// The address of the first byte of an instruction: without the bit that marks Thumb.
constexpr std::uint64_t byte_address(std::uint64_t address, Architecture architecture) {
    return architecture == Architecture::arm32 ? address & ~std::uint64_t{1} : address;
}

}  // namespace convoke::binary
