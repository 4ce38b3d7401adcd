#pragma once

#include <vector>

#include "model/type.hpp"

namespace convoke {

inline bool is_scalar(const Type& type) { return !type.is_record() && type.element == nullptr; }

/// A scalar inside a value. Padding is what no leaf covers.
struct Leaf {
    std::uint64_t first_bit = 0;
    std::uint64_t bits = 0;
    const Type* type = nullptr;
    /// Stands for whatever the other side has here: a union, a member named as filler, a block of bytes.
    bool is_opaque = false;

    [[nodiscard]] std::uint64_t end_bit() const { return first_bit + bits; }
    [[nodiscard]] std::uint32_t offset() const { return static_cast<std::uint32_t>(first_bit / 8); }
    [[nodiscard]] std::uint32_t end() const { return static_cast<std::uint32_t>((end_bit() + 7) / 8); }
};

/// Whether a member's name says that it only takes up room: `pad0`, `reserved`.
bool is_filler(const Field& field);

/// In order of offset. Past 65,536 leaves, one leaf of the whole type stands for the rest.
std::vector<Leaf> leaves_of(const Type& type);

/// Whether bytes `offset` to `offset + size` hold anything but padding.
bool holds_data(std::span<const Leaf> leaves, std::uint32_t offset, std::uint32_t size);

/// How a reader's view of some bytes relates to the writer's, from best to worst.
enum class Agreement : std::uint8_t {
    same,
    signedness,
    pointer_as_integer,
    opaque,
    /// The reader sees the leading members, and no more.
    shorter,
    /// The reader sees all that was written, and more after it.
    longer,
    different,
};

struct LayoutMatch {
    Agreement agreement = Agreement::same;
    /// The first byte that the two see differently.
    std::uint32_t offset = 0;

    [[nodiscard]] bool agrees() const { return agreement <= Agreement::opaque; }
};

/// Compares two scalars of any place.
Agreement match_leaves(const Leaf& written, const Leaf& read);

LayoutMatch match_layouts(const Type& written, const Type& read);

/// What a pointer leads to, where the importer knows that and it has any data.
const Type* pointee_of(const Type& type);

}  // namespace convoke
