#pragma once

#include <vector>

#include "model/type.hpp"

namespace convoke {

inline bool is_scalar(const Type& type) { return !type.is_record() && type.element == nullptr; }

/// How a reader's view of some bytes relates to the writer's, from best to worst.
enum class Agreement : std::uint8_t {
    same,
    signedness,
    pointer_as_integer,
    /// One side has a union, filler, bytes or one integer where the other has members.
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

/// The one comparison of two layouts. docs/diff.md lists what it lets pass.
LayoutMatch match_layouts(const Type& written, const Type& read);

/// Whether the pointer leads to that very struct, which is then no wrapper round a handle.
bool is_address_of(const Type& pointer, const Type& record);

/// What a pointer leads to, where the importer knows that and it has any data.
const Type* pointee_of(const Type& type);

}  // namespace convoke
