#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/values.hpp"

namespace convoke {

/// Adjacent bytes of a box that hold one thing.
struct Cell {
    enum class Fill : std::uint8_t { value, address, extension, padding, unused, frame, absent };

    std::uint32_t size;
    Fill fill;
    /// `p.pos.x`, and `pos.x` for where that does not fit.
    std::string text{};
    std::string short_text{};
};

std::uint32_t size_of(std::span<const Cell> cells);

/// One register, or one row of the stack.
struct Box {
    enum class Role : std::uint8_t {
        value,
        constant,
        shadow,
        padding,
        elided,
        return_address,
        saved_frame,
        /// Above the arguments.
        caller_frame,
        /// A place that only the other side of a diff uses.
        absent,
    };

    Role role;
    /// From the lowest byte up.
    std::vector<Cell> cells;
    /// A register's name, or `+8`.
    std::string place{};
    /// For `Role::value`: an index into the call's values.
    std::size_t value = 0;
    std::size_t colour = 0;
    /// What an address leads to.
    std::vector<Cell> pointee{};
    /// The steps during which the box holds its cells.
    std::size_t from = 0;
    std::size_t until = std::numeric_limits<std::int32_t>::max();
    /// The rest is for the stack alone.
    std::optional<std::int64_t> stack{};
    std::string entry_address{};
    std::string frame_address{};

    [[nodiscard]] std::uint32_t size() const { return size_of(cells); }
};

/// The machine as one side of a call sees it, which the text's drawing, the SVG and the page all show.
struct Diagram {
    explicit Diagram(const Call& call);

    const Call& call;
    std::vector<ShownValue> values;
    std::vector<Box> registers;
    /// From high addresses to low, down to the saved frame pointer. A long one loses its middle.
    std::vector<Box> stack;
    std::vector<Box> result;
};

}  // namespace convoke
