#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/picture/assets.hpp"
#include "report/picture/canvas.hpp"
#include "report/text.hpp"

namespace convoke {
namespace {

constexpr double margin = 24;
constexpr double gap = 14;
constexpr double row_height = 38;
constexpr double arrow_length = 32;
constexpr double note_width = 72 * font::note.advance;
/// The most that one paragraph takes.
constexpr double tall = 112;
constexpr std::size_t most_across = 3;
constexpr std::size_t most_listed = 8;

template <typename Item>
std::span<const Item> first_few(const std::vector<Item>& items) {
    return std::span(items).first(std::min(items.size(), most_listed));
}

/// One picture, drawn from its own top left corner.
class Drawing {
public:
    /// Without notes it is narrow enough to stand beside others.
    Drawing(const Picture& picture, bool has_notes) : has_notes_(has_notes), box_width_(has_notes ? 264 : 208) {
        measure(picture);
        if (has_notes)
            y_ = canvas_.paragraph({0, 0, wrap_width_, 3 * font::title.line_height}, picture.title, font::title) + 2;
        y_ = canvas_.paragraph({0, y_, wrap_width_, tall}, picture.subtitle, has_notes ? font::body : font::heading,
                               has_notes ? "faint" : "");
        draw_messages(picture.messages);
        draw_sides(picture.sides);
        for (const Section* section : picture.sections()) draw_section(*section);
        y_ += gap;
        if (picture.unpictured.size() <= most_listed) draw_facts(picture.unpictured);
        draw_facts(picture.facts);
    }

    [[nodiscard]] const Canvas& canvas() const { return canvas_; }
    [[nodiscard]] double height() const { return y_; }

private:
    void measure(const Picture& picture) {
        double addresses = 0;
        double places = 0;
        for (const Section* section : picture.sections()) {
            for (const Line& line : section->lines) {
                const Box& box = line.box();
                addresses = std::max({addresses, font::small_code.width_of(box.entry_address),
                                      font::small_code.width_of(box.frame_address)});
                places = std::max(places, font::place.width_of(box.place));
            }
        }
        constexpr double widest_label = 84;
        boxes_ = std::max(widest_label, std::ceil(addresses + places)) + gap;
        wrap_width_ = boxes_ + box_width_ + (has_notes_ ? gap + note_width : 3 * gap);
    }

    /// Returns where the pointee ends.
    double draw_pointee(const Box& box, double x) {
        const double width = box_width_ * 0.7;
        canvas_.arrow(x - 8, y_ + row_height / 2, arrow_length + 6, box.colour);
        canvas_.box({x + arrow_length, y_ + 3, width, row_height - 6}, box.pointee, box.colour);
        return x + arrow_length + width;
    }

    /// Returns where they end.
    double draw_notes(const Line& line, double x, double width) {
        const std::string_view tone = line.is_wrong ? "bad" : "";
        const bool is_one_line = line.notes.size() + (line.title.empty() ? 0 : 1) == 1;
        double top = canvas_.paragraph({x, y_ + (is_one_line ? 11 : 3), width, font::code.line_height}, line.title,
                                       font::code, tone);
        for (const std::string& note : line.notes)
            top = canvas_.paragraph({x, top, width, tall}, note, font::note, tone);
        return top + 3;
    }

    void draw_labels(const Box& box) {
        const double middle = y_ + row_height / 2;
        const double line = font::small_code.line_height;
        canvas_.text(0, middle - line, box.entry_address, font::small_code);
        canvas_.text(0, middle - (box.entry_address.empty() ? line / 2 : 0), box.frame_address, font::small_code);
        canvas_.text(boxes_ - 8, middle - font::place.line_height / 2, box.place, font::place, {}, Canvas::Anchor::end);
    }

    void draw_line(const Line& line) {
        const Box& box = line.box();
        const double right = boxes_ + static_cast<double>(line.boxes.size()) * (box_width_ + gap) - gap;
        const bool has_pointee = line.boxes.size() == 1 && !box.pointee.empty();
        const double notes = (has_pointee ? draw_pointee(line.boxes.front(), right) : right) + gap;
        const double room = has_pointee || line.boxes.size() > 1 ? note_width * 0.6 : note_width;
        const double height = std::max(row_height, has_notes_ ? draw_notes(line, notes, room) - y_ : 0);
        // The stack is one block, however long the notes beside it are.
        const double box_height = box.stack ? height : row_height;
        draw_labels(box);
        for (double x = boxes_; const Box& side : line.boxes) {
            canvas_.box({x, y_, box_width_, box_height}, side.cells, side.colour);
            x += box_width_ + gap;
        }
        if (line.is_wrong) canvas_.rectangle({boxes_ - 2, y_, right - boxes_ + 4, box_height}, "wrong");
        y_ += height;
    }

    void draw_section(const Section& section) {
        if (section.lines.empty()) return;
        y_ += gap;
        canvas_.text(0, y_, section.title, font::heading);
        if (has_notes_) canvas_.text(boxes_, y_ + 2, section.hint, font::note);
        y_ += font::heading.line_height + 4;
        for (const Line& line : section.lines) {
            if (line.box().role != Box::Role::caller_frame) draw_line(line);
        }
    }

    void draw_messages(const std::vector<Message>& messages) {
        if (messages.empty()) return;
        const double top = y_ += 10;
        const auto write = [&](std::string_view words, const Font& font, std::string_view classes) {
            y_ = canvas_.paragraph({gap, y_, wrap_width_ - gap, tall}, words, font, classes);
        };
        for (const Message& message : first_few(messages)) {
            const bool is_verdict = message.style != "plain";
            write(message.text, is_verdict ? font::heading : font::body, is_verdict ? message.style : "");
            write(message.detail, font::note, "");
            y_ += 4;
        }
        if (messages.size() > most_listed)
            write(fmt::format("and {} more", messages.size() - most_listed), font::note, "");
        canvas_.rectangle({0, top, 4, y_ - top - 2}, messages.front().style);
    }

    void draw_sides(const std::vector<Fact>& sides) {
        const double top = y_ + gap;
        for (double x = boxes_; const Fact& side : sides) {
            canvas_.text(x, top, side.label, font::heading);
            const double end =
                canvas_.paragraph({x, top + font::heading.line_height + 2, box_width_, tall}, side.text, font::code);
            y_ = std::max(y_, canvas_.paragraph({x, end, box_width_, tall}, side.reason, font::note));
            x += box_width_ + gap;
        }
    }

    void draw_facts(const std::vector<Fact>& facts) {
        for (const Fact& fact : first_few(facts)) {
            canvas_.paragraph({0, y_ + 2, boxes_ - 4, font::note.line_height}, fact.label, font::note);
            y_ = canvas_.paragraph({boxes_, y_, wrap_width_ - boxes_, 2 * tall}, fact.text,
                                   fact.is_code ? font::code : font::body) +
                 2;
        }
    }

    bool has_notes_;
    double box_width_;
    /// Where the boxes start, and the width to which running text is wrapped.
    double boxes_ = 0;
    double wrap_width_ = 0;
    double y_ = 0;
    Canvas canvas_;
};

/// Puts drawings in a grid that starts at `top`, and returns where it ends.
double add_grid(Canvas& sheet, double top, const std::vector<Drawing>& drawings) {
    std::array<double, most_across> widths{};
    for (std::size_t index = 0; index < drawings.size(); ++index) {
        widths[index % most_across] = std::max(widths[index % most_across], drawings[index].canvas().width());
    }
    for (std::size_t first = 0; first < drawings.size(); first += most_across) {
        double x = margin;
        double height = 0;
        for (std::size_t index = first; index < std::min(first + most_across, drawings.size()); ++index) {
            sheet.insert(drawings[index].canvas(), x, top);
            height = std::max(height, drawings[index].height());
            x += widths[index - first] + 1.5 * margin;
        }
        top += height + margin;
    }
    return top;
}

double add_group(Canvas& sheet, double top, const PictureGroup& group) {
    const bool is_alone = group.pictures.size() == 1;
    if (!is_alone) top = add_grid(sheet, top, {Drawing({.title = group.pictures.front().title}, true)}) - margin;
    std::vector<Drawing> drawings;
    drawings.reserve(group.pictures.size());
    for (const Picture& picture : group.pictures) drawings.emplace_back(picture, is_alone);
    return add_grid(sheet, top, drawings);
}

}  // namespace

std::string svg_of(std::size_t group_count, GroupMaker make_group, std::string_view theme) {
    Canvas sheet;
    double height = margin;
    std::string title = count_of(group_count, "function");
    for (std::size_t index = 0; index < group_count; ++index) {
        const PictureGroup group = make_group(index);
        if (group_count == 1) title = group.pictures.front().title;
        height = add_group(sheet, height, group);
    }
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" role="img">
<title>{2}</title>
<style>
{3}</style>
<rect class="paper" width="{0:.0f}" height="{1:.0f}" rx="10"/>
{4}</svg>
)",
        sheet.width() + margin, height, escape_markup(title),
        themed(assets::picture_css, assets::picture_dark_css, theme), sheet.markup());
}

}  // namespace convoke
