#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/JSON.h>

#include <cmath>

#include "report/assets.hpp"
#include "report/markup.hpp"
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
    write_unless_empty(json, "tone", name_of(message.tone));
    write_unless_empty(json, "text", message.text);
    write_unless_empty(json, "detail", message.detail);
}

void write_contrast(OStream& json, const Contrast& contrast) {
    write_unless_empty(json, "label", contrast.label);
    json.attribute("differs", contrast.differs());
    write_all_unless_empty(json, "texts", contrast.texts);
    write_all_unless_empty(json, "reasons", contrast.reasons);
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
    void add_chapter(const Chapter& chapter) {
        chapters_.push_back(pool_.add([&](OStream& json) {
            write_unless_empty(json, "name", chapter.name);
            pool_.write_list(json, "stories", chapter.stories, std::bind_front(&PageData::write_story, this));
            write_all_unless_empty(json, "targets", chapter.targets);
            pool_.write_list(json, "contrasts", chapter.contrasts, write_contrast);
        }));
    }

    [[nodiscard]] std::string finish() const {
        return fmt::format("{{\"chapters\":[{}],\"pool\":{}}}", fmt::join(chapters_, ","), pool_.finish());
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
        pool_.write_list(json, "slots", line.slots, [&](OStream& inner, const Holding& slot) {
            write_cells(inner, "cells", slot.box.cells, slot.colour);
            if (line.slots.size() == 1) write_cells(inner, "pointee", slot.box.pointee, slot.colour);
            inner.attribute("from", slot.from);
            inner.attribute("until", slot.until);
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

    void write_excerpt(OStream& json, const Excerpt& excerpt) {
        write_unless_empty(json, "title", excerpt.title);
        write_unless_empty(json, "hint", excerpt.hint);
        pool_.write_list(json, "parts", excerpt.parts, [](OStream& inner, const Excerpt::Part& part) {
            write_unless_empty(inner, "comment", part.comment);
            write_unless_empty(inner, "code", part.code);
            inner.attribute("step", part.step);
        });
    }

    void write_story(OStream& json, const Story& story) {
        write_unless_empty(json, "tab", story.tab);
        write_unless_empty(json, "title", story.title);
        write_unless_empty(json, "subtitle", story.subtitle);
        write_unless_empty(json, "sp", story.stack_pointer);
        write_unless_empty(json, "fp", story.frame_pointer);
        pool_.write_list(json, "messages", story.messages, write_message);
        pool_.write_list(json, "sides", story.sides, write_fact);
        write_section(json, "registers", story.registers);
        write_section(json, "stack", story.stack);
        write_section(json, "result", story.result);
        write_section(json, "cleanup", story.cleanup);
        pool_.write_list(json, "steps", story.steps, [&](OStream& inner, const Step& step) {
            if (step.actor != Side::nobody) write_unless_empty(inner, "actor", name_of(step.actor));
            write_unless_empty(inner, "title", step.title);
            write_all_unless_empty(inner, "sentences", step.sentences);
            write_unless_empty(inner, "code", step.code);
            write_all_unless_empty(inner, "faults", step.faults);
            inner.attribute("spLine", line_at(story.stack, step.stack_pointer));
            inner.attribute("fpLine", line_at(story.stack, step.frame_pointer));
        });
        pool_.write_list(json, "listings", story.listings, std::bind_front(&PageData::write_excerpt, this));
        pool_.write_list(json, "unpictured", story.unpictured, write_fact);
        pool_.write_list(json, "facts", story.facts, write_fact);
        pool_.write_list(json, "convention", story.convention, write_fact);
    }

    Pool pool_;
    std::vector<std::int64_t> chapters_;
};

}  // namespace

std::string html_of(const Book& book, std::string_view theme) {
    PageData data;
    for (std::size_t index = 0; index < book.size; ++index) data.add_chapter(book.chapter(index));
    return fmt::format(fmt::runtime(assets::page_html),
                       fmt::arg("style", themed(assets::page_css, assets::page_dark_css, theme)),
                       fmt::arg("data", data.finish()), fmt::arg("script", assets::page_js));
}

}  // namespace convoke
