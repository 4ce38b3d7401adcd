#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/picture/markup.hpp"

namespace convoke {

/// A class of assets/picture.css. A file cannot measure its text, so `advance` is the widest that
/// common fonts make an average character.
struct Font {
    std::string_view name;
    double advance;
    double line_height;

    [[nodiscard]] std::size_t columns_in(double width) const;
    [[nodiscard]] double width_of(std::string_view line) const;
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
              Anchor anchor = Anchor::start);
    /// Wraps the words into `area`, leaves out what does not fit, and returns where they end.
    double paragraph(Area area, std::string_view words, const Font& font, std::string_view classes = {});
    void rectangle(Area area, std::string_view classes, std::string_view tooltip = {});
    void box(Area area, const std::vector<Cell>& cells, std::size_t colour);
    /// From a dot at `x`, to the right.
    void arrow(double x, double y, double length, std::size_t colour);
    void insert(const Canvas& other, double x, double y);

    [[nodiscard]] double width() const { return width_; }
    [[nodiscard]] const std::string& markup() const { return markup_; }

private:
    double width_ = 0;
    std::string markup_;
};

}  // namespace convoke
