#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace convoke {

inline constexpr std::size_t text_columns = 100;

/// Valid UTF-8 without control characters, but for newlines. What it replaces becomes U+FFFD.
std::string printable(std::string_view text);

/// The terminal columns that one printable line takes.
std::size_t columns_of(std::string_view line);

/// Printable lines of at most `columns`, broken at spaces, or inside a word that is too long.
std::vector<std::string> wrap(std::string_view text, std::size_t columns);

/// The same for a prototype, which breaks between its parameters where it can.
std::vector<std::string> wrap_declaration(std::string_view declaration, std::size_t columns);

/// One printable line of at most `columns`, which ends in an ellipsis if some is missing.
std::string clip(std::string_view text, std::size_t columns, std::string_view ellipsis = "...");

/// `1 byte`, `8 bytes`.
std::string count_of(std::uint64_t count, std::string_view noun);

/// The parameters of an ANSI colour sequence. Empty is plain.
using Style = std::string_view;

namespace style {
inline constexpr Style strong = "1";
inline constexpr Style faint = "2";
inline constexpr Style good = "1;32";
inline constexpr Style warning = "1;33";
inline constexpr Style bad = "1;31";
}  // namespace style

struct Styled {
    std::string text{};
    Style style{};
};

using Row = std::vector<Styled>;

/// The heading of a table.
Row faint_row(std::initializer_list<const char*> titles);

/// Collects text that fits `text_columns`, whatever it is given.
class TextWriter {
public:
    explicit TextWriter(bool use_colour) : use_colour_(use_colour) {}

    void blank_line() { text_ += '\n'; }
    /// Lines after the first start at `indent + hanging`.
    void paragraph(const Styled& text, std::size_t indent = 0, std::size_t hanging = 0);
    /// `label: text`, with the text wrapped beside the label.
    void labelled(const Styled& label, std::string_view text, std::size_t indent = 0);
    /// A prototype, as a heading.
    void declaration(std::string_view text);
    /// Aligns the cells in columns, and wraps those of the widest columns until all fit.
    void table(const std::vector<Row>& rows, std::size_t indent = 2);
    /// One row of a table whose columns are known. Cells wrap within them.
    void row(const Row& cells, const std::vector<std::size_t>& widths, std::size_t indent = 2);
    /// Joins the parts into one line, which the caller has made to fit.
    void line(const Row& parts);

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    bool use_colour_;
    std::string text_;
};

/// Spaces between the columns of a table.
inline constexpr std::size_t column_gap = 2;

/// The width that each column needs, and what they take in all with the gaps between.
std::vector<std::size_t> natural_widths(const std::vector<Row>& rows);
std::size_t total_width(const std::vector<std::size_t>& widths);

/// Narrows the widest columns until the table takes at most `columns`.
std::vector<std::size_t> fit_widths(std::vector<std::size_t> widths, std::size_t columns);

}  // namespace convoke
