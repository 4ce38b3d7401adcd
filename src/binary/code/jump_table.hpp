#pragma once

#include <functional>
#include <set>

#include "binary/code/state.hpp"
#include "binary/image.hpp"

namespace convoke::binary {

struct JumpTable {
    /// In order, without repeats. Empty when the jump goes through no table that can be trusted.
    std::vector<std::uint64_t> targets{};
    /// A check gave the table's size, and every entry made sense.
    bool is_whole = false;
    /// Where the entries that were read lie.
    Extent bytes{};
};

/// Where the indirect jump at `address` leads. `parts` are the other extents that the function jumps into by name.
JumpTable read_jump_table(const Image& image, std::uint64_t address, const State& state,
                          const std::set<const Extent*>& parts,
                          const std::function<bool(std::uint64_t)>& starts_instruction);

}  // namespace convoke::binary
