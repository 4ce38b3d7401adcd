#pragma once

#include "report/picture/picture.hpp"

namespace convoke {

/// Text that stays text in an element or a quoted attribute, of XML or HTML.
std::string escape_markup(std::string_view text);

/// A style sheet for `light`, `dark` or `auto`. `dark` overrides `light`.
std::string themed(std::string_view light, std::string_view dark, std::string_view theme);

/// A cell as it is drawn.
struct Tile {
    /// Of the box's width.
    double share;
    std::string label;
    /// `value c3`, `padding`.
    std::string classes;
    std::string tooltip;
    /// The label is a name from the source.
    bool is_code;
};

/// Divides a box that is `columns` characters wide. Tiles are to scale unless a name needs more.
std::vector<Tile> tiles_of(const std::vector<Cell>& cells, std::size_t colour, std::size_t columns);

std::string svg_of(std::size_t group_count, GroupMaker make_group, std::string_view theme);
std::string html_of(std::size_t group_count, GroupMaker make_group, std::string_view theme);

}  // namespace convoke
