#include "report/picture/markup.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

#include "report/picture/assets.hpp"
#include "report/text.hpp"

namespace convoke {

std::string escape_markup(std::string_view text) {
    std::string escaped;
    llvm::raw_string_ostream stream(escaped);
    llvm::printHTMLEscaped(printable(text), stream);
    return escaped;
}

std::string themed(std::string_view light, std::string_view dark, std::string_view theme) {
    const std::string base = fmt::format("{}{}", assets::palette_css, light);
    if (theme == "auto") return fmt::format("{}@media (prefers-color-scheme: dark) {{\n{}}}\n", base, dark);
    return theme == "dark" ? base + std::string(dark) : base;
}

std::vector<Tile> tiles_of(const std::vector<Cell>& cells, std::size_t colour, std::size_t columns) {
    constexpr auto fills = std::to_array({"value", "address", "extension", "padding", "unused", "frame", "absent"});
    const double bytes = size_of(cells);
    const auto need = [&](std::string_view label) {
        return static_cast<double>(columns_of(label) + 1) / static_cast<double>(columns);
    };
    const auto is_tight = [&](const Cell& cell) { return need(cell.text) > cell.size / bytes; };
    const bool names_are_tight =
        std::ranges::any_of(cells, [&](const Cell& cell) { return cell.fill == Cell::Fill::value && is_tight(cell); });

    std::vector<Tile> tiles;
    double needed = 0;
    for (const Cell& cell : cells) {
        const bool is_code = cell.fill <= Cell::Fill::address;
        const bool is_short = !cell.short_text.empty() && (is_code ? names_are_tight : is_tight(cell));
        const std::string& label = is_short ? cell.short_text : cell.text;
        const char* fill = fills.at(static_cast<std::size_t>(cell.fill));
        const bool has_colour = cell.fill <= Cell::Fill::extension;
        tiles.push_back({need(is_code ? label : " "), label, has_colour ? fmt::format("{} c{}", fill, colour) : fill,
                         has_colour ? fmt::format("{}, {}", cell.text, count_of(cell.size, "byte")) : "", is_code});
        needed += tiles.back().share;
    }
    if (needed > 1 && cells.size() > 2) {
        std::vector<Cell> fewer(cells.begin(), cells.end() - 1);
        fewer.back() = {fewer.back().size + cells.back().size, Cell::Fill::value, "more members", "\u2026"};
        return tiles_of(fewer, colour, columns);
    }
    // Each gets what it needs, and the rest goes to those that are still below their true size.
    const auto shortfall = [&](std::size_t index) {
        return std::max(0.0, cells[index].size / bytes - tiles[index].share);
    };
    double short_in_all = 0;
    for (std::size_t index = 0; index < tiles.size(); ++index) short_in_all += shortfall(index);
    for (std::size_t index = 0; index < tiles.size(); ++index) {
        double& share = tiles[index].share;
        share =
            needed >= 1 || short_in_all == 0 ? share / needed : share + shortfall(index) * (1 - needed) / short_in_all;
    }
    return tiles;
}

}  // namespace convoke
