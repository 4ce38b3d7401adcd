#pragma once

#include <string>
#include <vector>

#include "model/type.hpp"

namespace convoke {

/// A run of a value's bytes that people know by one name.
struct FieldRange {
    enum class Kind : std::uint8_t { named, padding, elided };

    std::uint32_t offset;
    std::uint32_t size;
    Kind kind = Kind::named;
    /// What follows the value's name: `.pos.x`, `.name[0..7]`, ` (low)`. Empty for a whole scalar.
    std::string path{};

    /// Without the value's name: `pos.x`, `low`, `padding`.
    [[nodiscard]] std::string name() const;
};

/// Covers bytes `offset` to `offset + size` of a type, in order, with at most a screenful of members.
std::vector<FieldRange> members_in(const Type& type, std::uint32_t offset, std::uint32_t size);

}  // namespace convoke
