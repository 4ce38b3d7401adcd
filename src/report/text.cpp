#include "report/text.hpp"

#include <fmt/format.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

#include <algorithm>
#include <numeric>
#include <span>

namespace convoke {
namespace {

bool is_plain_ascii(char c) { return c >= ' ' && c <= '~'; }

std::string_view first_character(std::string_view text) {
    return text.substr(0, llvm::getNumBytesForUTF8(static_cast<llvm::UTF8>(text.front())));
}

/// The bytes of the longest start of a printable line that fits `columns`.
std::size_t fitting_bytes(std::string_view line, std::size_t columns) {
    if (std::ranges::all_of(line.substr(0, columns + 1), is_plain_ascii)) return std::min(line.size(), columns);
    std::size_t end = 0;
    for (std::size_t used = 0; end < line.size();) {
        const std::string_view character = first_character(line.substr(end));
        used += columns_of(character);
        if (used > columns) break;
        end += character.size();
    }
    return end;
}

void wrap_line(std::string_view line, std::size_t columns, std::string_view best_break,
               std::vector<std::string>& lines) {
    do {
        std::size_t end = fitting_bytes(line, columns);
        if (end < line.size()) {
            const std::string_view fitting = line.substr(0, end + 1);
            const std::size_t best = fitting.rfind(best_break);
            const std::size_t space =
                best != std::string_view::npos ? best + best_break.size() - 1 : fitting.rfind(' ');
            end = space != std::string_view::npos && space > 0 ? space : std::max(end, first_character(line).size());
        }
        lines.emplace_back(line.substr(0, end));
        line.remove_prefix(std::min(line.find_first_not_of(' ', end), line.size()));
    } while (!line.empty());
}

std::vector<std::string> wrap_at(std::string_view text, std::size_t columns, std::string_view best_break) {
    const std::string clean = printable(text);
    std::vector<std::string> lines;
    for (std::size_t start = 0; start <= clean.size();) {
        const std::size_t end = std::min(clean.find('\n', start), clean.size());
        wrap_line(std::string_view(clean).substr(start, end - start), columns, best_break, lines);
        start = end + 1;
    }
    return lines;
}

}  // namespace

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return is_plain_ascii(c) || c == '\n'; })) return std::string(text);
    std::string result;
    while (!text.empty()) {
        const std::string_view character = first_character(text);
        const bool is_kept = character == "\n" || llvm::sys::unicode::columnWidthUTF8(character) >= 0;
        result += is_kept ? character : character == "\t" ? " " : "\uFFFD";
        text.remove_prefix(is_kept ? character.size() : 1);
    }
    return result;
}

std::size_t columns_of(std::string_view line) {
    if (std::ranges::all_of(line, is_plain_ascii)) return line.size();
    const int columns = llvm::sys::unicode::columnWidthUTF8(line);
    return columns >= 0 ? static_cast<std::size_t>(columns) : line.size();
}

std::vector<std::string> wrap(std::string_view text, std::size_t columns) { return wrap_at(text, columns, " "); }

std::vector<std::string> wrap_declaration(std::string_view declaration, std::size_t columns) {
    return wrap_at(declaration, columns, ", ");
}

std::string clip(std::string_view text, std::size_t columns, std::string_view ellipsis) {
    std::string line = printable(text);
    std::ranges::replace(line, '\n', ' ');
    if (columns_of(line) <= columns) return line;
    if (columns <= columns_of(ellipsis)) return {};
    return line.substr(0, fitting_bytes(line, columns - columns_of(ellipsis))).append(ellipsis);
}

std::string count_of(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Row faint_row(std::initializer_list<const char*> titles) {
    Row row;
    for (const char* title : titles) row.push_back({title, style::faint});
    return row;
}

std::vector<std::size_t> natural_widths(const std::vector<Row>& rows) {
    std::vector<std::size_t> widths;
    for (const Row& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column < row.size(); ++column) {
            for (const std::string& line : wrap(row[column].text, text_columns)) {
                widths[column] = std::max(widths[column], columns_of(line));
            }
        }
    }
    return widths;
}

std::size_t total_width(const std::vector<std::size_t>& widths) {
    if (widths.empty()) return 0;
    return std::accumulate(widths.begin(), widths.end(), column_gap * (widths.size() - 1));
}

std::vector<std::size_t> fit_widths(std::vector<std::size_t> widths, std::size_t columns) {
    while (total_width(widths) > columns && std::ranges::max(widths) > 1) --*std::ranges::max_element(widths);
    return widths;
}

void TextWriter::paragraph(const Styled& text, std::size_t indent, std::size_t hanging) {
    std::size_t margin = indent;
    const bool fits = indent + columns_of(text.text) <= text_columns;
    for (std::string& part : wrap(text.text, text_columns - indent - (fits ? 0 : hanging))) {
        line({{std::string(margin, ' ')}, {std::move(part), text.style}});
        margin = indent + hanging;
    }
}

void TextWriter::labelled(const Styled& label, std::string_view text, std::size_t indent) {
    const std::size_t margin = indent + label.text.size() + 2;
    const std::vector<std::string> parts = wrap(text, text_columns - margin);
    line({{std::string(indent, ' ')}, label, {": " + parts.front()}});
    for (const std::string& part : std::span(parts).subspan(1)) line({{std::string(margin, ' ') + part}});
}

void TextWriter::declaration(std::string_view text) {
    constexpr std::size_t hanging = 4;
    constexpr std::size_t most_lines = 12;
    std::vector<std::string> lines = wrap_declaration(text, text_columns);
    if (lines.size() > 1) lines = wrap_declaration(text, text_columns - hanging);
    if (lines.size() > most_lines) {
        lines.erase(lines.begin() + 3, lines.end() - 2);
        lines[3] = "[...]";
    }
    for (const std::string& part : lines) {
        line({{std::string(&part == &lines.front() ? 0 : hanging, ' ')}, {part, style::strong}});
    }
}

void TextWriter::table(const std::vector<Row>& rows, std::size_t indent) {
    const std::vector<std::size_t> widths = fit_widths(natural_widths(rows), text_columns - indent);
    for (const Row& cells : rows) row(cells, widths, indent);
}

void TextWriter::row(const Row& cells, const std::vector<std::size_t>& widths, std::size_t indent) {
    std::vector<Row> lines(1);
    std::vector<std::size_t> ends;
    for (std::size_t column = 0, start = indent; column < cells.size(); start += widths[column++] + column_gap) {
        std::vector<std::string> parts = wrap(cells[column].text, widths[column]);
        lines.resize(std::max(lines.size(), parts.size()));
        ends.resize(lines.size());
        for (std::size_t index = 0; index < parts.size(); ++index) {
            lines[index].push_back({std::string(start - std::min(start, ends[index]), ' ')});
            ends[index] = start + columns_of(parts[index]);
            lines[index].push_back({std::move(parts[index]), cells[column].style});
        }
    }
    for (const Row& parts : lines) line(parts);
}

void TextWriter::line(const Row& parts) {
    for (const auto& [text, style] : parts) {
        text_ += use_colour_ && !style.empty() && !text.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : text;
    }
    text_.erase(text_.find_last_not_of(' ') + 1);
    text_ += '\n';
}

}  // namespace convoke
