#pragma once

#include <map>
#include <vector>

#include "compare/compare.hpp"

namespace convoke {

/// The registers and the stack between two sides: one writes its values, and the other reads.
class Wire {
public:
    explicit Wire(Architecture architecture) : architecture_(architecture) {}

    /// Leaves `content` in the pieces, and widens those that ask for it to `extends_to` bytes.
    void write(std::span<const Piece> pieces, Content content, ValueId source, std::uint32_t extends_to);

    /// Writes one of a call's values, as its side sends it.
    void send(const Call& sender, ValueId id);

    /// What the pieces hold, in their order. Each byte that nobody wrote is garbage.
    [[nodiscard]] std::vector<Transfer> read(std::span<const Piece> pieces) const;

    /// What lies in the bytes from a piece's end to `extends_to`.
    [[nodiscard]] std::vector<Transfer> read_above(const Piece& piece, std::uint32_t extends_to) const;

private:
    struct Run {
        std::uint64_t end;
        Content content;
        ValueId source;
        std::uint32_t source_offset;
    };

    /// Numbers all bytes of all places in one space, in which overlapping registers overlap.
    [[nodiscard]] std::uint64_t address_of(const Piece& piece) const;
    void read_range(const Piece& piece, std::uint32_t first, std::uint32_t end, std::vector<Transfer>& out) const;

    Architecture architecture_;
    std::map<std::uint64_t, Run> runs_;
};

}  // namespace convoke
