#include "compare/layout.hpp"

#include <optional>
#include <string_view>

#include "declaration/declaration.hpp"

namespace convoke {
namespace {

constexpr std::size_t max_leaves = 65536;
constexpr std::uint64_t x87_bits = 80;

class Flattener {
public:
    std::vector<Leaf> run(const Type& type) {
        add(type, 0);
        std::ranges::stable_sort(leaves_, {}, &Leaf::first_bit);
        if (is_full()) leaves_.back() = {leaves_.back().first_bit, type.size * 8ULL - leaves_.back().first_bit, &type};
        return std::move(leaves_);
    }

private:
    [[nodiscard]] bool is_full() const { return leaves_.size() >= max_leaves; }

    void add(const Type& type, std::uint64_t bit) {
        if (is_full() || type.size == 0) return;
        if (type.kind == Kind::struct_type) {
            for (const Field& field : type.fields) add(field, bit + field.bit_offset);
        } else if (type.kind == Kind::union_type) {
            if (!type.fields.empty()) leaves_.push_back({bit, type.size * 8ULL, &type, true});
        } else if (type.element != nullptr) {
            const std::size_t before = leaves_.size();
            for (std::uint64_t index = 0; index < type.count && !is_full(); ++index) {
                add(*type.element, bit + index * type.element->size * 8);
                if (leaves_.size() == before) break;
            }
        } else {
            leaves_.push_back({bit, type.format == FloatFormat::x87 ? x87_bits : type.size * 8ULL, &type});
        }
    }

    void add(const Field& field, std::uint64_t bit) {
        if (field.is_padding || is_full()) return;
        if (!field.is_bit_field && !is_filler(field)) return add(*field.type, bit);
        const std::uint64_t bits = field.is_bit_field ? field.bit_width : field.type->size * 8ULL;
        if (bits != 0) leaves_.push_back({bit, bits, field.type, is_filler(field)});
    }

    std::vector<Leaf> leaves_;
};

/// Equal member by member. It takes no longer for a large array than for a small one.
bool are_alike(const Type& one, const Type& other) {
    if (&one == &other) return true;
    const auto shape = [](const Type& type) { return std::tuple(type.kind, type.format, type.size, type.count); };
    if (shape(one) != shape(other)) return false;
    if (one.element != nullptr && other.element != nullptr) return are_alike(*one.element, *other.element);
    return std::ranges::equal(one.fields, other.fields, [](const Field& a, const Field& b) {
        return a.bit_offset == b.bit_offset && a.bit_width == b.bit_width && are_alike(*a.type, *b.type);
    });
}

/// `struct { char bytes[16]; }`: how bindings spell a type whose members they do not care about.
bool is_block_of_bytes(const Type& type) {
    if (type.kind == Kind::array) return type.element->is_integer() && type.element->size == 1;
    return type.kind == Kind::struct_type && type.fields.size() == 1 && is_block_of_bytes(*type.fields[0].type);
}

/// Whether `whole` is one undivided view of `parts`, as a 64-bit integer is of a FILETIME.
bool stands_for(const Type& whole, const Type& parts, std::span<const Leaf> leaves) {
    if (whole.size != parts.size || !parts.is_record()) return false;
    if (is_block_of_bytes(whole)) return true;
    return whole.is_integer() && leaves.size() > 1 &&
           std::ranges::all_of(leaves, [](const Leaf& leaf) { return leaf.type->is_integer(); });
}

/// The leaves that are not opaque and that no opaque run of `others` covers.
std::vector<Leaf> exposed(std::span<const Leaf> leaves, std::span<const Leaf> others) {
    std::vector<Leaf> covers;
    for (const Leaf& other : others) {
        if (!other.is_opaque) continue;
        if (covers.empty() || covers.back().end_bit() != other.first_bit) {
            covers.push_back(other);
        } else {
            covers.back().bits += other.bits;
        }
    }
    std::vector<Leaf> result;
    for (const Leaf& leaf : leaves) {
        const auto cover = std::ranges::lower_bound(covers, leaf.end_bit(), {}, &Leaf::end_bit);
        if (!leaf.is_opaque && (cover == covers.end() || cover->first_bit > leaf.first_bit)) result.push_back(leaf);
    }
    return result;
}

std::uint32_t end_of(std::span<const Leaf> leaves) { return leaves.empty() ? 0 : leaves.back().end(); }

}  // namespace

bool is_filler(const Field& field) {
    std::string_view name = field.name != nullptr ? field.name : "";
    name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
    name = name.substr(0, name.find_first_of("_0123456789"));
    return std::ranges::any_of(
        std::to_array<std::string_view>({"pad", "padding", "filler", "gap", "reserved", "Reserved", "unused"}),
        [&](std::string_view word) { return name == word; });
}

std::vector<Leaf> leaves_of(const Type& type) { return Flattener().run(type); }

bool holds_data(std::span<const Leaf> leaves, std::uint32_t offset, std::uint32_t size) {
    const auto leaf = std::ranges::upper_bound(leaves, offset, {}, &Leaf::end);
    return leaf != leaves.end() && leaf->offset() < offset + size;
}

Agreement match_leaves(const Leaf& written, const Leaf& read) {
    const Type& one = *written.type;
    const Type& other = *read.type;
    if (written.bits != read.bits || one.format != other.format) return Agreement::different;
    if (one.is_record() || other.is_record()) return are_alike(one, other) ? Agreement::same : Agreement::different;
    if (one.kind == other.kind) return Agreement::same;
    return one.is_integer() && other.is_integer() ? Agreement::signedness : Agreement::pointer_as_integer;
}

LayoutMatch match_layouts(const Type& written, const Type& read) {
    if (are_alike(written, read)) return {};
    const std::vector<Leaf> all_written = leaves_of(written);
    const std::vector<Leaf> all_read = leaves_of(read);
    const std::vector<Leaf> sent = exposed(all_written, all_read);
    const std::vector<Leaf> seen = exposed(all_read, all_written);

    LayoutMatch match;
    if (sent.size() != all_written.size() || seen.size() != all_read.size()) match.agreement = Agreement::opaque;
    const std::size_t common = std::min(sent.size(), seen.size());
    std::optional<bool> sends_pointer;
    for (std::size_t index = 0; index < common && match.agrees(); ++index) {
        const bool is_aligned = sent[index].first_bit == seen[index].first_bit;
        const Agreement agreement = is_aligned ? match_leaves(sent[index], seen[index]) : Agreement::different;
        if (agreement == Agreement::pointer_as_integer) {
            // A pointer and a length that have changed places are no cast.
            const bool is_pointer = sent[index].type->kind == Kind::pointer;
            if (sends_pointer == !is_pointer) return {Agreement::different, sent[index].offset()};
            sends_pointer = is_pointer;
        }
        if (agreement > match.agreement) match = {agreement, std::min(sent[index].offset(), seen[index].offset())};
    }
    if (match.agrees()) {
        if (seen.size() > common)
            match = {Agreement::longer, seen[common].offset()};
        else if (sent.size() > common)
            match = {Agreement::shorter, sent[common].offset()};
        else if (end_of(all_read) > written.size)
            match = {Agreement::longer, written.size};
        else if (end_of(all_written) > read.size)
            match = {Agreement::shorter, read.size};
    }
    if (!match.agrees() && (stands_for(written, read, all_read) || stands_for(read, written, all_written))) {
        return {Agreement::opaque};
    }
    return match;
}

const Type* pointee_of(const Type& type) {
    const Type* pointee = type.kind == Kind::pointer && type.origin != nullptr ? type.origin->pointee : nullptr;
    return pointee == nullptr || (pointee->is_record() && pointee->fields.empty()) ? nullptr : pointee;
}

}  // namespace convoke
