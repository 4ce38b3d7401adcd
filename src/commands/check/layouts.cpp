#include "commands/check/layouts.hpp"

#include <fmt/format.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include "compare/layout.hpp"

namespace convoke::check {
namespace {

using fmt::format;
using Leaves = std::span<const Leaf>;

std::string folded(llvm::StringRef name) {
    std::string text = name.lower();
    std::erase(text, '_');
    return text;
}

bool is_bit_field(const Leaf& leaf) { return leaf.type->is_integer() && leaf.bits != leaf.type->size * 8ULL; }
bool is_word(const Leaf& leaf) { return leaf.type->is_integer() || leaf.type->kind == Kind::pointer; }

/// The leaves cover bits `first` to `end` with no gap.
bool tile(Leaves leaves, std::uint64_t first, std::uint64_t end) {
    for (const Leaf& leaf : leaves) {
        if (leaf.first_bit != first) return false;
        first = leaf.end_bit();
    }
    return first == end;
}

/// Judges leaves of the two sides that overlap one another, and nothing else.
bool are_one_thing(Leaves bound, Leaves native, bool have_one_size) {
    using std::ranges::all_of;
    using std::ranges::any_of;
    if (any_of(bound, &Leaf::is_opaque) || any_of(native, &Leaf::is_opaque) || native.empty()) return true;
    if (bound.empty()) return false;
    const std::uint64_t first = std::min(bound.front().first_bit, native.front().first_bit);
    const std::uint64_t end = std::max(bound.back().end_bit(), native.back().end_bit());
    const bool are_words = all_of(bound, is_word) && all_of(native, is_word);
    if (any_of(bound, is_bit_field) != any_of(native, is_bit_field)) return are_words;
    if (!tile(bound, first, end) || !tile(native, first, end)) return false;
    if (bound.size() == 1 && native.size() == 1) return match_leaves(bound[0], native[0]) != Agreement::different;

    const auto is_byte = [](const Leaf& leaf) { return leaf.bits == 8 && leaf.type->kind != Kind::boolean; };
    if (all_of(bound, is_byte) || all_of(native, is_byte)) return true;
    const auto is_bool = [](const Leaf& leaf) { return leaf.type->kind == Kind::boolean; };
    return are_words && have_one_size && std::min(bound.size(), native.size()) == 1 && !any_of(native, is_bool) &&
           !any_of(bound, is_bit_field);
}

LayoutFit sweep(const Type& bound_type, const Type& native_type) {
    const std::vector<Leaf> all_bound = leaves_of(bound_type);
    const std::vector<Leaf> all_native = leaves_of(native_type);
    std::array<Leaves, 2> rest{all_bound, all_native};
    while (!rest[0].empty() && !rest[1].empty()) {
        const std::uint64_t first = std::min(rest[0][0].first_bit, rest[1][0].first_bit);
        std::array<std::size_t, 2> taken{};
        for (std::uint64_t end = first + 1, before = 0; before != end;) {
            before = end;
            for (const std::size_t side : {0U, 1U}) {
                for (; taken[side] < rest[side].size() && rest[side][taken[side]].first_bit < end; ++taken[side]) {
                    end = std::max(end, rest[side][taken[side]].end_bit());
                }
            }
        }
        if (!are_one_thing(rest[0].first(taken[0]), rest[1].first(taken[1]), bound_type.size == native_type.size)) {
            return {LayoutFit::clashes, static_cast<std::uint32_t>(first / 8)};
        }
        rest = {rest[0].subspan(taken[0]), rest[1].subspan(taken[1])};
    }
    const auto lacking = std::ranges::find_if(rest[1], [](const Leaf& leaf) { return !leaf.is_opaque; });
    if (lacking != rest[1].end()) return {LayoutFit::shorter, lacking->offset()};
    if (bound_type.size == native_type.size) return {};
    if (bound_type.size > native_type.size) return {LayoutFit::longer, native_type.size};
    const bool is_cut = !all_native.empty() && all_native.back().end() > bound_type.size;
    return is_cut ? LayoutFit{LayoutFit::shorter, bound_type.size} : LayoutFit{};
}

/// The members of `bound`, each with the member of `native` that has its name.
std::vector<std::pair<const Field*, const Field*>> namesakes(const Type& bound, const Type& native) {
    const auto is_named = [](const Field& field) { return field.name != nullptr && !field.is_bit_field; };
    llvm::StringMap<const Field*> by_name;
    for (const Field& field : native.fields) {
        // Two members that differ only in case or underscores name neither.
        if (is_named(field) && !by_name.try_emplace(folded(field.name), &field).second)
            by_name[folded(field.name)] = {};
    }
    std::vector<std::pair<const Field*, const Field*>> pairs;
    for (const Field& field : bound.fields) {
        const Field* other = is_named(field) ? by_name.lookup(folded(field.name)) : nullptr;
        if (other != nullptr && !is_filler(field)) pairs.emplace_back(&field, other);
    }
    return pairs;
}

/// Names tell what types cannot: `width` and `height` in each other's place, or a `long` of 8
/// bytes that only looks like two of 4.
std::optional<std::uint32_t> misplaced_name(const Type& bound, const Type& native, bool types_agree) {
    const auto pairs = namesakes(bound, native);
    llvm::DenseMap<std::uint32_t, std::uint32_t> moves;
    for (const auto& [ours, theirs] : pairs) {
        const std::uint32_t first = std::min(ours->offset(), theirs->offset());
        if (ours->offset() != theirs->offset()) {
            const auto back = moves.find(theirs->offset());
            if (!types_agree || (back != moves.end() && back->second == ours->offset())) return first;
            moves[ours->offset()] = theirs->offset();
        } else if (!types_agree && ours->type->size != theirs->type->size && ours->type->is_integer() &&
                   theirs->type->is_integer()) {
            return first;
        }
    }
    return std::nullopt;
}

const Field* field_at(const Type& record, std::uint32_t offset) {
    const auto found = std::ranges::find_if(record.fields, [&](const Field& field) {
        const std::uint64_t bits = field.is_bit_field ? field.bit_width : field.type->size * 8ULL;
        return !field.is_padding && field.offset() <= offset && field.bit_offset + bits > offset * 8ULL;
    });
    return found == record.fields.end() ? nullptr : &*found;
}

/// `'size.x' (int, 4 bytes at 8)`.
std::string describe_member(const Type& record, std::uint32_t offset) {
    if (offset >= record.size) return "nothing";
    std::string path;
    std::uint32_t start = 0;
    const Type* type = &record;
    while (type->kind == Kind::struct_type) {
        const Field* field = field_at(*type, offset - start);
        if (field == nullptr) return "padding";
        if (field->name != nullptr && !field->is_base) path += format("{}{}", path.empty() ? "" : ".", field->name);
        if (field->is_bit_field) return format("the bit-field '{}'", path);
        start += field->offset();
        type = field->type;
    }
    const std::string what =
        format("{}, {} byte{} at {}", spelling_of(*type), type->size, type->size == 1 ? "" : "s", start);
    return path.empty() ? what : format("'{}' ({})", path, what);
}

}  // namespace

LayoutFit fit_layouts(const Type& bound, const Type& native) {
    const Agreement agreement = match_layouts(bound, native).agreement;
    const bool are_structs = bound.kind == Kind::struct_type && native.kind == Kind::struct_type;
    const bool types_agree = agreement != Agreement::different;
    const bool is_plain = agreement <= Agreement::opaque && bound.size == native.size;
    const LayoutFit fit = is_plain ? LayoutFit{} : sweep(bound, native);
    const std::optional<std::uint32_t> offset = are_structs ? misplaced_name(bound, native, types_agree) : std::nullopt;
    return offset && (fit.kind != LayoutFit::clashes || *offset < fit.offset) ? LayoutFit{LayoutFit::clashes, *offset}
                                                                              : fit;
}

bool may_be_cut(const Type& native, std::uint32_t offset) {
    const Field* lacking = field_at(native, offset);
    if (native.kind != Kind::struct_type || lacking == nullptr) return true;
    const Type& rest = *lacking->type;
    if (rest.kind == Kind::union_type || (rest.kind == Kind::array && rest.count <= 1)) return true;
    if (std::ranges::none_of(leaves_of(native),
                             [&](const Leaf& leaf) { return !leaf.is_opaque && leaf.end() > offset; })) {
        return true;
    }
    const Field* first = &native.fields.front();
    while (!first->type->fields.empty()) first = &first->type->fields.front();
    const std::string name = folded(first->name != nullptr ? first->name : "");
    return first->type->is_integer() && (name.starts_with("cb") || name.ends_with("size") ||
                                         name.ends_with("version") || name.ends_with("nlength") || name == "length");
}

std::pair<const Type*, const Type*> innermost_clash(const Type& bound, const Type& native, std::uint32_t offset) {
    const Field* ours = field_at(bound, offset);
    const Field* theirs = field_at(native, offset);
    if (ours == nullptr || theirs == nullptr || ours->offset() != theirs->offset() || ours->is_base ||
        ours->type->kind != Kind::struct_type || theirs->type->kind != Kind::struct_type) {
        return {&bound, &native};
    }
    return innermost_clash(*ours->type, *theirs->type, offset - ours->offset());
}

std::string describe_clash(const Type& bound, const Type& native, std::uint32_t offset) {
    const std::string sizes =
        bound.size == native.size ? "" : format(" The sizes are {} and {} bytes.", bound.size, native.size);
    return format("At byte {} the declaration has {}, and the library has {}.{}", offset,
                  describe_member(bound, offset), describe_member(native, offset), sizes);
}

bool have_one_name(const Type& one, const Type& other) {
    const auto name_of = [](const Type& type) {
        const std::string spelling = spelling_of(type);
        return folded(spelling.substr(spelling.find_last_of(" :") + 1));
    };
    return one.origin != nullptr && other.origin != nullptr && name_of(one) == name_of(other);
}

}  // namespace convoke::check
