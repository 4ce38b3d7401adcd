#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "report/picture/markup.hpp"
#include "report/text.hpp"

namespace convoke {

/// A class of assets/picture.css. A file cannot measure its text, so `advance` is the widest that
/// common fonts make an average character.
struct Font {
    std::string_view name;
    double advance;
    double line_height;

    [[nodiscard]] std::size_t columns_in(double width) const {
        return static_cast<std::size_t>(std::max(width, 0.0) / advance + 0.01);
    }
    [[nodiscard]] double width_of(std::string_view line) const {
        return static_cast<double>(columns_of(line)) * advance;
    }
};

namespace font {
inline constexpr Font title{"title", 9.7, 22};
inline constexpr Font code{"code", 7.9, 17};
inline constexpr Font place{"place", 7.9, 17};
inline constexpr Font small_code{"small", 6.4, 13};
inline constexpr Font heading{"heading", 8.5, 17};
inline constexpr Font body{"body", 7.1, 18};
inline constexpr Font note{"note", 6.4, 15};
}  // namespace font

struct Area {
    double x;
    double y;
    double width;
    double height;
};

/// Collects SVG elements, and knows how far to the right they reach.
class Canvas {
public:
    enum class Anchor : std::uint8_t { start, middle, end };

    /// `top` is that of the line, not its baseline.
    void text(double x, double top, std::string_view line, const Font& font, std::string_view classes = {},
              Anchor anchor = Anchor::start) {
        if (line.empty()) return;
        constexpr double ascent = 0.76;
        markup_ += fmt::format("<text class=\"{}{}{}\"{} x=\"{:.0f}\" y=\"{:.0f}\">{}</text>\n", font.name,
                               classes.empty() ? "" : " ", classes,
                               anchor == Anchor::start ? ""
                               : anchor == Anchor::end ? " text-anchor=\"end\""
                                                       : " text-anchor=\"middle\"",
                               x, top + font.line_height * ascent, escape_markup(line));
        if (anchor == Anchor::start) width_ = std::max(width_, x + font.width_of(line));
    }

    /// Wraps the words into `area`, leaves out what does not fit, and returns where they end.
    double paragraph(Area area, std::string_view words, const Font& font, std::string_view classes = {}) {
        if (words.empty()) return area.y;
        const std::size_t columns = font.columns_in(area.width);
        const bool is_code = font.name == font::title.name || font.name == font::code.name;
        std::vector<std::string> lines = is_code ? wrap_declaration(words, columns) : wrap(words, columns);
        if (const auto most = static_cast<std::size_t>(area.height / font.line_height); lines.size() > most) {
            lines[most - 1] = clip(fmt::format("{} {} {}", lines[most - 1], lines[most], ellipsis), columns, ellipsis);
            lines.resize(most);
        }
        for (const std::string& line : lines) {
            text(area.x, area.y, line, font, classes);
            area.y += font.line_height;
        }
        return area.y;
    }

    void rectangle(Area area, std::string_view classes, std::string_view tooltip = {}) {
        markup_ += fmt::format(R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="3")",
                               classes, area.x, area.y, std::max(area.width, 1.0), area.height);
        markup_ += tooltip.empty() ? "/>\n" : fmt::format("><title>{}</title></rect>\n", escape_markup(tooltip));
        width_ = std::max(width_, area.x + area.width);
    }

    void box(Area area, const std::vector<Cell>& cells, std::size_t colour) {
        for (const Tile& tile : tiles_of(cells, colour, font::code.columns_in(area.width))) {
            const double width = area.width * tile.share;
            rectangle({area.x + 1, area.y + 1.5, width - 2, area.height - 3}, tile.classes, tile.tooltip);
            const Font& font = tile.is_code ? font::code : font::note;
            const std::string label = clip(tile.label, font.columns_in(width - 4), ellipsis);
            if (tile.is_code || label == tile.label) {
                text(area.x + width / 2, area.y + (area.height - font.line_height) / 2, label, font, {},
                     Anchor::middle);
            }
            area.x += width;
        }
    }

    /// From a dot at `x`, to the right.
    void arrow(double x, double y, double length, std::size_t colour) {
        markup_ +=
            fmt::format("<path class=\"arrow c{}\" d=\"M{:.0f} {:.0f}a3 3 0 1 1 0 -.01h{:.0f}l-7 -4v8l7 -4\"/>\n",
                        colour, x, y, length);
    }

    void insert(const Canvas& other, double x, double y) {
        markup_ += fmt::format("<g transform=\"translate({:.0f} {:.0f})\">\n{}</g>\n", x, y, other.markup_);
        width_ = std::max(width_, x + other.width_);
    }

    [[nodiscard]] double width() const { return width_; }
    [[nodiscard]] const std::string& markup() const { return markup_; }

private:
    static constexpr std::string_view ellipsis = "\u2026";

    double width_ = 0;
    std::string markup_;
};

}  // namespace convoke
