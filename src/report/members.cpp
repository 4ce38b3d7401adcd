#include "report/members.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace convoke {
namespace {

constexpr std::size_t most_shown = 12;
constexpr std::size_t most_collected = 256;
/// Of array elements that are named one by one, and of a union's members that are listed.
constexpr std::uint32_t most_members = 4;

bool has_name(const Field& field) { return field.name != nullptr && *field.name != '\0'; }

std::string path_to(const Field& field, const std::string& path) {
    return has_name(field) && !field.is_base ? fmt::format("{}.{}", path, field.name) : path;
}

std::string alternatives_of(const Type& type) {
    std::string names;
    for (const Field& field : type.fields.first(std::min<std::size_t>(type.fields.size(), most_members))) {
        names += fmt::format("{}{}", names.empty() ? "" : "|", has_name(field) ? field.name : "(unnamed)");
    }
    return fmt::format(".{{{}{}}}", names, type.fields.size() > most_members ? "|..." : "");
}

class Collector {
public:
    Collector(std::uint32_t begin, std::uint32_t end) : begin_(begin), end_(end) {}

    void visit(const Type& type, std::uint32_t offset, const std::string& path) {
        if (!wants(offset, type.size)) return;
        if (type.kind == Kind::union_type && type.fields.size() > 1) {
            add(offset, type.size, path + alternatives_of(type));
        } else if (type.is_record() && !type.traits.member_pointer) {
            visit_fields(type, offset, path);
        } else if (type.kind == Kind::complex) {
            add(offset, type.size / 2, path + ".real");
            add(offset + type.size / 2, type.size / 2, path + ".imag");
        } else if (type.kind == Kind::array) {
            visit_elements(*type.element, offset, type.size, path);
        } else {
            add(offset, type.size, path);
        }
    }

    /// Puts the members in order, joins those that share bytes, and fills the gaps.
    std::vector<FieldRange> finish() {
        std::ranges::stable_sort(found_, {}, &FieldRange::offset);
        std::vector<FieldRange> members;
        std::uint32_t at = begin_;
        const auto fill_to = [&](std::uint32_t offset, FieldRange::Kind kind) {
            if (at < offset) members.push_back({at, offset - at, kind});
        };
        // Where the walk stopped early, a gap may hold members that it did not reach.
        FieldRange::Kind gap = is_full() ? FieldRange::Kind::elided : FieldRange::Kind::padding;
        for (FieldRange& member : found_) {
            const std::uint32_t end = member.offset + member.size;
            if (member.offset < at) {
                members.back().path += " " + member.name();
                members.back().size = std::max(at, end) - members.back().offset;
            } else if (members.size() >= most_shown && &member != &found_.back()) {
                gap = FieldRange::Kind::elided;
                break;
            } else {
                fill_to(member.offset, gap);
                members.push_back(std::move(member));
            }
            at = std::max(at, end);
        }
        fill_to(end_, gap);
        return members;
    }

private:
    [[nodiscard]] bool is_full() const { return found_.size() >= most_collected; }
    [[nodiscard]] bool wants(std::uint32_t offset, std::uint32_t size) const {
        return size > 0 && offset < end_ && offset + size > begin_ && !is_full();
    }

    void add(std::uint32_t offset, std::uint32_t size, std::string path) {
        if (!wants(offset, size)) return;
        const std::uint32_t begin = std::max(offset, begin_);
        const std::uint32_t end = std::min(offset + size, end_);
        if (end - begin < size) path += begin == offset ? " (low)" : end == offset + size ? " (high)" : " (middle)";
        found_.push_back({begin, end - begin, FieldRange::Kind::named, std::move(path)});
    }

    void visit_fields(const Type& type, std::uint32_t offset, const std::string& path) {
        for (const Field& field : type.fields) {
            if (is_full()) return;
            if (!field.is_bit_field) {
                visit(*field.type, offset + field.offset(), path_to(field, path));
            } else if (!field.is_padding) {
                const auto bytes = static_cast<std::uint32_t>((field.bit_offset % 8 + field.bit_width + 7) / 8);
                add(offset + field.offset(), bytes, fmt::format("{}:{}", path_to(field, path), field.bit_width));
            }
        }
    }

    void visit_elements(const Type& element, std::uint32_t offset, std::uint32_t size, const std::string& path) {
        const std::uint32_t begin = std::max(offset, begin_);
        const std::uint32_t end = std::min(offset + size, end_);
        const std::uint32_t first = (begin - offset) / element.size;
        const std::uint32_t last = (end - offset - 1) / element.size;
        if (last - first >= most_members) return add(begin, end - begin, fmt::format("{}[{}..{}]", path, first, last));
        for (std::uint32_t index = first; index <= last; ++index) {
            visit(element, offset + index * element.size, fmt::format("{}[{}]", path, index));
        }
    }

    std::uint32_t begin_;
    std::uint32_t end_;
    std::vector<FieldRange> found_;
};

}  // namespace

std::string FieldRange::name() const {
    if (kind != Kind::named) return kind == Kind::padding ? "padding" : "...";
    if (path.starts_with(" (")) return path.substr(2, path.size() - 3);
    return path.starts_with('.') ? path.substr(1) : path;
}

std::vector<FieldRange> members_in(const Type& type, std::uint32_t offset, std::uint32_t size) {
    Collector collector(offset, offset + size);
    collector.visit(type, 0, "");
    return collector.finish();
}

}  // namespace convoke
