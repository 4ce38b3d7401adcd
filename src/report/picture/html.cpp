#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/JSON.h>

#include <cmath>

#include "common/input_error.hpp"
#include "report/picture/assets.hpp"
#include "report/picture/markup.hpp"
#include "report/text.hpp"

namespace convoke {
namespace {

using llvm::json::OStream;

/// The page's data: a JSON array of objects, which name each other by index. A header's functions
/// have most of their steps, cells and facts in common, so each distinct object is stored once.
class Pool {
public:
    std::int64_t add(llvm::function_ref<void(OStream&)> write_keys) {
        std::string object;
        llvm::raw_string_ostream stream(object);
        // Strings are quoted one character at a time.
        stream.SetBufferSize(512);
        OStream json(stream);
        json.object([&] { write_keys(json); });
        stream.flush();
        const auto [entry, is_new] = indexes_.try_emplace(object, indexes_.size());
        if (is_new) {
            text_ += text_.empty() ? "[" : ",\n";
            // No name may close the script element that holds the data.
            for (const char c : object) c == '<' ? text_ += "\\u003c" : text_ += c;
        }
        return entry->second;
    }

    /// Adds an object for each item, and writes their indexes.
    template <typename Item>
    void write_list(OStream& json, llvm::StringRef key, const std::vector<Item>& items, auto write_keys) {
        if (items.empty()) return;
        json.attributeArray(key, [&] {
            for (const Item& item : items) json.value(add([&](OStream& inner) { write_keys(inner, item); }));
        });
    }

    [[nodiscard]] std::string finish() const { return text_ + "]"; }

private:
    llvm::StringMap<std::int64_t> indexes_;
    std::string text_;
};

void write_unless_empty(OStream& json, llvm::StringRef key, std::string_view text) {
    if (!text.empty()) json.attribute(key, printable(text));
}

void write_all_unless_empty(OStream& json, llvm::StringRef key, const std::vector<std::string>& texts) {
    if (texts.empty()) return;
    json.attributeArray(key, [&] {
        for (const std::string& text : texts) json.value(printable(text));
    });
}

void write_fact(OStream& json, const Fact& fact) {
    write_unless_empty(json, "label", fact.label);
    write_unless_empty(json, "text", fact.text);
    write_unless_empty(json, "reason", fact.reason);
    if (fact.is_code) json.attribute("code", true);
}

void write_message(OStream& json, const Message& message) {
    write_unless_empty(json, "tone", message.style);
    write_unless_empty(json, "text", message.text);
    write_unless_empty(json, "detail", message.detail);
}

void write_aspect(OStream& json, const Aspect& aspect) {
    write_unless_empty(json, "label", aspect.label);
    json.attribute("differs", aspect.differs());
    write_all_unless_empty(json, "texts", aspect.texts);
    write_all_unless_empty(json, "reasons", aspect.reasons);
}

/// The line that a pointer holding `stack` points into. The first line is the caller's frame.
std::int64_t line_at(const Section& section, std::optional<std::int64_t> stack) {
    if (!stack) return 0;
    return std::ranges::find_if(section.lines,
                                [&](const Line& line) { return line.box().stack && line.box().stack <= stack; }) -
           section.lines.begin();
}

class PageData {
public:
    void add_group(const PictureGroup& group) {
        groups_.push_back(pool_.add([&](OStream& json) {
            write_unless_empty(json, "name", group.name);
            pool_.write_list(json, "stories", group.pictures, std::bind_front(&PageData::write_picture, this));
            write_all_unless_empty(json, "targets", group.targets);
            pool_.write_list(json, "contrasts", group.aspects, write_aspect);
        }));
    }

    [[nodiscard]] std::string finish() const {
        return fmt::format("{{\"chapters\":[{}],\"pool\":{}}}", fmt::join(groups_, ","), pool_.finish());
    }

private:
    void write_cells(OStream& json, llvm::StringRef key, const std::vector<Cell>& cells, std::size_t colour) {
        constexpr std::size_t columns = 24;
        pool_.write_list(json, key, tiles_of(cells, colour, columns), [&](OStream& inner, const Tile& tile) {
            inner.attribute("share", std::lround(tile.share * 1000));
            write_unless_empty(inner, "classes", tile.classes);
            write_unless_empty(inner, "label", tile.label);
            write_unless_empty(inner, "tooltip", tile.tooltip);
        });
    }

    void write_line(OStream& json, const Line& line) {
        write_unless_empty(json, "place", line.box().place);
        write_unless_empty(json, "entry", line.box().entry_address);
        write_unless_empty(json, "frame", line.box().frame_address);
        write_unless_empty(json, "title", line.title);
        write_all_unless_empty(json, "notes", line.notes);
        if (line.is_wrong) json.attribute("wrong", true);
        pool_.write_list(json, "slots", line.boxes, [&](OStream& inner, const Box& box) {
            write_cells(inner, "cells", box.cells, box.colour);
            if (line.boxes.size() == 1) write_cells(inner, "pointee", box.pointee, box.colour);
            inner.attribute("from", box.from);
            inner.attribute("until", box.until);
        });
    }

    void write_section(OStream& json, llvm::StringRef key, const Section& section) {
        if (section.lines.empty()) return;
        json.attribute(key, pool_.add([&](OStream& inner) {
            write_unless_empty(inner, "title", section.title);
            write_unless_empty(inner, "hint", section.hint);
            pool_.write_list(inner, "lines", section.lines, std::bind_front(&PageData::write_line, this));
        }));
    }

    void write_assembly(OStream& json, const Assembly& assembly) {
        write_unless_empty(json, "title", assembly.title);
        write_unless_empty(json, "hint", assembly.hint);
        pool_.write_list(json, "parts", assembly.parts, [](OStream& inner, const Assembly::Part& part) {
            write_unless_empty(inner, "comment", part.comment);
            write_unless_empty(inner, "code", part.code);
            inner.attribute("step", part.step);
        });
    }

    void write_picture(OStream& json, const Picture& picture) {
        write_unless_empty(json, "tab", picture.tab);
        write_unless_empty(json, "title", picture.title);
        write_unless_empty(json, "subtitle", picture.subtitle);
        write_unless_empty(json, "sp", picture.stack_pointer);
        write_unless_empty(json, "fp", picture.frame_pointer);
        pool_.write_list(json, "messages", picture.messages, write_message);
        pool_.write_list(json, "sides", picture.sides, write_fact);
        write_section(json, "registers", picture.registers);
        write_section(json, "stack", picture.stack);
        write_section(json, "result", picture.result);
        write_section(json, "cleanup", picture.cleanup);
        pool_.write_list(json, "steps", picture.steps, [&](OStream& inner, const Step& step) {
            if (step.actor != Side::nobody) write_unless_empty(inner, "actor", name_of(step.actor));
            write_unless_empty(inner, "title", step.title);
            write_all_unless_empty(inner, "sentences", step.sentences);
            write_unless_empty(inner, "code", step.code);
            write_all_unless_empty(inner, "faults", step.faults);
            inner.attribute("spLine", line_at(picture.stack, step.stack_pointer));
            inner.attribute("fpLine", line_at(picture.stack, step.frame_pointer));
        });
        pool_.write_list(json, "listings", picture.listings, std::bind_front(&PageData::write_assembly, this));
        pool_.write_list(json, "unpictured", picture.unpictured, write_fact);
        pool_.write_list(json, "facts", picture.facts, write_fact);
        pool_.write_list(json, "convention", picture.convention, write_fact);
    }

    Pool pool_;
    std::vector<std::int64_t> groups_;
};

}  // namespace

std::string html_of(std::size_t group_count, GroupMaker make_group, std::string_view theme) {
    PageData data;
    for (std::size_t index = 0; index < group_count; ++index) data.add_group(make_group(index));
    return fmt::format(fmt::runtime(assets::page_html),
                       fmt::arg("style", themed(assets::page_css, assets::page_dark_css, theme)),
                       fmt::arg("data", data.finish()), fmt::arg("as_svg", setting_name(Setting::format, "svg")),
                       fmt::arg("script", assets::page_js));
}

}  // namespace convoke
