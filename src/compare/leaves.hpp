#pragma once

#include <string>
#include <vector>

#include "model/type.hpp"

namespace convoke {

/// A scalar inside a value, or a part that is not opened yet. Padding is what no leaf covers.
struct Leaf {
    std::uint64_t first_bit = 0;
    std::uint64_t bits = 0;
    const Type* type = nullptr;
    /// Stands for whatever the other side has here: a union, a member named as filler, an array of bytes.
    bool is_opaque = false;
    /// With those that follow it in an array.
    std::uint32_t count = 1;

    [[nodiscard]] std::uint64_t end_bit() const { return first_bit + bits; }
    [[nodiscard]] std::uint32_t offset() const { return static_cast<std::uint32_t>(first_bit / 8); }
    [[nodiscard]] std::uint32_t end() const { return static_cast<std::uint32_t>((end_bit() + 7) / 8); }
};

/// Goes through a type in order of offset. It opens a part only when asked to, so a large array costs nothing.
class Leaves {
public:
    explicit Leaves(const Type& type) { push(type, 0); }

    [[nodiscard]] bool empty() const { return rest_.empty(); }
    [[nodiscard]] const Leaf& front() const { return rest_.back(); }
    /// Passes `count` elements of the front.
    void drop(std::uint32_t count = 1);
    /// Replaces a struct at the front by its members. False when the front is a leaf already.
    bool open();
    /// Opens parts until the front is a leaf that ends after the bit. False when there is none.
    bool seek(std::uint64_t bit);

private:
    void push(const Type& type, std::uint64_t bit, std::uint32_t count = 1);

    /// The front is last.
    std::vector<Leaf> rest_;
};

/// The leaf that holds the byte, or else the next one. Its type is null when there is none.
Leaf leaf_from(const Type& type, std::uint32_t offset);

/// Whether bytes `offset` to `offset + size` hold anything but padding.
bool holds_data(const Type& type, std::uint32_t offset, std::uint32_t size);

inline bool holds_data(const Type& type) { return holds_data(type, 0, type.size); }

/// A member's name without case and underscores, in which languages differ.
std::string plain_name(const Field& field);

/// Whether a member's name says that it only takes up room: `pad0`, `reserved`.
bool is_filler(const Field& field);

inline std::uint64_t bits_of(const Field& field) {
    return field.is_bit_field ? field.bit_width : field.type->size * 8ULL;
}

/// The member that holds the byte, or null.
const Field* field_at(const Type& record, std::uint32_t offset);

}  // namespace convoke
