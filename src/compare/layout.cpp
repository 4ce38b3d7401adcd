#include "compare/layout.hpp"

#include <llvm/ADT/StringMap.h>

#include <algorithm>

#include "compare/leaves.hpp"
#include "declaration/declaration.hpp"

namespace convoke {
namespace {

bool is_bit_field(const Leaf& leaf) { return leaf.type->is_integer() && leaf.bits != leaf.type->size * 8ULL; }

Agreement match_scalars(const Type& one, const Type& other) {
    if (one.format != other.format) return Agreement::different;
    if (one.kind == other.kind) return Agreement::same;
    return one.is_integer() && other.is_integer() ? Agreement::signedness : Agreement::pointer_as_integer;
}

/// Whether the leaves follow one another without a gap, and leave no bit of `others` out.
bool spans(std::span<const Leaf> leaves, std::span<const Leaf> others) {
    const auto gap = std::ranges::adjacent_find(
        leaves, [](const Leaf& one, const Leaf& next) { return one.end_bit() != next.first_bit; });
    return gap == leaves.end() && leaves.front().first_bit <= others.front().first_bit &&
           leaves.back().end_bit() >= others.back().end_bit();
}

/// Whether one integer stands for these smaller ones, as a 64-bit one does for a FILETIME's halves.
bool is_cut_into(std::span<const Leaf> whole, std::span<const Leaf> parts) {
    return whole.size() == 1 && spans(whole, parts) && spans(parts, whole) &&
           std::ranges::none_of(parts, [](const Leaf& part) { return part.type->kind == Kind::boolean; });
}

/// Goes through the leaves of both types at once.
class Sweep {
public:
    Sweep(const Type& written, const Type& read) : written_(written), read_(read) {}

    LayoutMatch run() {
        while (match_.agrees() && !(written_.rest.empty() && read_.rest.empty())) {
            if (skip_covered(written_, read_) || skip_covered(read_, written_) || skip_elements()) continue;
            if (written_.rest.open() || read_.rest.open()) continue;
            if (!take_opaque(written_, read_) && !take_opaque(read_, written_)) match_overlapping();
        }
        if (match_.agrees() && read_.opaque_end > written_.size * 8ULL) return {Agreement::longer, written_.size};
        if (match_.agrees() && written_.opaque_end > read_.size * 8ULL) return {Agreement::shorter, read_.size};
        return match_;
    }

private:
    struct View {
        explicit View(const Type& type) : rest(type), size(type.size) {}

        Leaves rest;
        std::uint32_t size;
        /// The latest run of opaque leaves, in bits.
        std::uint64_t opaque_first = 0;
        std::uint64_t opaque_end = 0;
        /// Those that are being compared.
        std::vector<Leaf> group;

        [[nodiscard]] std::uint64_t next_bit() const { return rest.empty() ? UINT64_MAX : rest.front().first_bit; }
    };

    void note(Agreement agreement, std::uint64_t bit) {
        if (agreement > match_.agreement) match_ = {agreement, static_cast<std::uint32_t>(bit / 8)};
    }

    static bool skip_covered(View& view, const View& other) {
        if (view.rest.empty()) return false;
        const Leaf& leaf = view.rest.front();
        if (leaf.is_opaque || leaf.first_bit < other.opaque_first || leaf.end_bit() > other.opaque_end) return false;
        const std::uint64_t covered = 1 + (other.opaque_end - leaf.end_bit()) / (8ULL * leaf.type->size);
        view.rest.drop(static_cast<std::uint32_t>(std::min<std::uint64_t>(covered, leaf.count)));
        return true;
    }

    /// Two arrays that are in step take as long as one element.
    bool skip_elements() {
        if (written_.next_bit() != read_.next_bit()) return false;
        const Leaf& sent = written_.rest.front();
        const Leaf& seen = read_.rest.front();
        const std::uint32_t count = std::min(sent.count, seen.count);
        if (count == 1 || sent.type->size != seen.type->size) return false;
        const LayoutMatch first = Sweep(*sent.type, *seen.type).run();
        if (!first.agrees()) return false;
        note(first.agreement, sent.first_bit + first.offset * 8ULL);
        written_.rest.drop(count);
        read_.rest.drop(count);
        return true;
    }

    bool take_opaque(View& view, const View& other) {
        if (view.rest.empty() || !view.rest.front().is_opaque) return false;
        const Leaf leaf = view.rest.front();
        const Leaf facing = other.rest.empty() ? leaf : other.rest.front();
        if (leaf.first_bit >= (facing.is_opaque ? facing.first_bit + 1 : facing.end_bit())) return false;
        if (leaf.first_bit != view.opaque_end) view.opaque_first = leaf.first_bit;
        view.opaque_end = leaf.first_bit + leaf.bits * leaf.count;
        view.rest.drop(leaf.count);
        const bool has_twin = (facing.is_opaque && !other.rest.empty() && facing.first_bit == leaf.first_bit) ||
                              (other.opaque_first == view.opaque_first && other.opaque_end == view.opaque_end);
        if (!has_twin) note(Agreement::opaque, leaf.first_bit);
        return true;
    }

    /// Takes the next leaves of both sides that overlap one another, and nothing else.
    void match_overlapping() {
        constexpr std::size_t most_in_a_word = 128;
        const std::uint64_t first = std::min(written_.next_bit(), read_.next_bit());
        written_.group.clear();
        read_.group.clear();
        for (std::uint64_t end = first + 1, before = 0; before != end && read_.group.size() <= most_in_a_word;) {
            before = end;
            for (View* view : {&written_, &read_}) {
                while (view->next_bit() < end && !view->rest.front().is_opaque) {
                    if (view->rest.open()) continue;
                    end = std::max(end, view->group.emplace_back(view->rest.front()).end_bit());
                    view->rest.drop();
                }
            }
        }
        note(match_groups(written_.group, read_.group), first);
    }

    Agreement match_groups(std::span<const Leaf> sent, std::span<const Leaf> seen) {
        using enum Agreement;
        using std::ranges::any_of;
        if (sent.empty()) return written_.rest.empty() ? longer : different;
        // What falls into the reader's padding does it no harm.
        if (seen.empty())
            return sent[0].first_bit < read_.opaque_end ? different : sent[0].end() > read_.size ? shorter : opaque;
        if (sent.size() == 1 && seen.size() == 1 && sent[0].first_bit == seen[0].first_bit &&
            sent[0].bits == seen[0].bits) {
            const Agreement agreement = match_scalars(*sent[0].type, *seen[0].type);
            if (agreement != pointer_as_integer) return agreement;
            // A pointer and a length that have changed places are no cast.
            const bool is_pointer = sent[0].type->kind == Kind::pointer;
            return std::exchange(sends_pointer_, is_pointer) == !is_pointer ? different : agreement;
        }
        const auto is_no_integer = [](const Leaf& leaf) { return !leaf.type->is_integer(); };
        if (any_of(sent, is_no_integer) || any_of(seen, is_no_integer)) return different;
        if (any_of(seen, is_bit_field)) return !any_of(sent, is_bit_field) && spans(sent, seen) ? opaque : different;
        if (any_of(sent, is_bit_field))
            return spans(seen, sent) && seen.back().end() <= written_.size ? opaque : different;
        return written_.size == read_.size && (is_cut_into(sent, seen) || is_cut_into(seen, sent)) ? opaque : different;
    }

    View written_;
    View read_;
    std::optional<bool> sends_pointer_;
    LayoutMatch match_;
};

/// The members that have names, also those of bases and of anonymous members, at their offsets in the whole.
void list_named(const Type& record, std::uint64_t bit, std::vector<Field>& out) {
    for (Field field : record.fields) {
        field.bit_offset += bit;
        if ((field.is_base || field.name == nullptr) && field.type->is_record()) {
            list_named(*field.type, field.bit_offset, out);
        } else if (field.name != nullptr && !is_filler(field)) {
            out.push_back(field);
        }
    }
}

bool is_in_its_place(const Field& sent, const Field& seen, bool is_last) {
    if (sent.is_bit_field != seen.is_bit_field)
        return sent.bit_offset < seen.bit_offset + bits_of(seen) && seen.bit_offset < sent.bit_offset + bits_of(sent);
    if (sent.bit_offset != seen.bit_offset) return false;
    if (sent.is_bit_field) return sent.bit_width == seen.bit_width;
    if (is_address_of(*sent.type, *seen.type) || is_address_of(*seen.type, *sent.type)) return false;
    if (is_scalar(*sent.type) && is_scalar(*seen.type)) return match_layouts(*sent.type, *seen.type).agrees();
    // The last array's length is often left open.
    return sent.type->kind != Kind::array || seen.type->kind != Kind::array || is_last ||
           bits_of(sent) == bits_of(seen);
}

/// Names tell what types cannot: `width` and `height` in each other's place, or a `long` of 8 bytes that only
/// looks like two of 4. A member of the same name must be the same member.
std::optional<std::uint32_t> find_moved_name(const Type& written, const Type& read) {
    if (&written == &read || !written.is_record() || !read.is_record()) return std::nullopt;
    std::vector<Field> sent;
    std::vector<Field> seen;
    list_named(written, 0, sent);
    list_named(read, 0, seen);
    // A name that stands twice on one side names neither member.
    llvm::StringMap<std::array<std::vector<const Field*>, 2>> by_name;
    for (const Field& field : sent) by_name[plain_name(field)][0].push_back(&field);
    for (const Field& field : seen) by_name[plain_name(field)][1].push_back(&field);
    std::optional<std::uint32_t> first;
    for (const auto& entry : by_name) {
        const auto& [ours, theirs] = entry.second;
        if (ours.size() != 1 || theirs.size() != 1) continue;
        const bool is_last = ours[0] == &sent.back() && theirs[0] == &seen.back();
        const std::optional<std::uint32_t> inside =
            is_in_its_place(*ours[0], *theirs[0], is_last)
                ? find_moved_name(without_arrays(*ours[0]->type), without_arrays(*theirs[0]->type))
                : 0;
        if (inside)
            first = std::min(first.value_or(UINT32_MAX), std::min(ours[0]->offset(), theirs[0]->offset()) + *inside);
    }
    return first;
}

}  // namespace

LayoutMatch match_layouts(const Type& written, const Type& read) {
    if (&written == &read) return {};
    if (is_scalar(written) && is_scalar(read))
        return {written.size == read.size || written.format == FloatFormat::x87 ? match_scalars(written, read)
                                                                                : Agreement::different};
    const LayoutMatch match = Sweep(written, read).run();
    const std::optional<std::uint32_t> moved = find_moved_name(written, read);
    const bool comes_first = moved && (match.agreement != Agreement::different || *moved < match.offset);
    return comes_first ? LayoutMatch{Agreement::different, *moved} : match;
}

bool is_address_of(const Type& pointer, const Type& record) {
    const Type* pointee = pointee_of(pointer);
    if (pointee == nullptr || pointee->fields.empty() || record.fields.empty()) return false;
    const Field& first = record.fields[0];
    const bool may_wrap_handle = first.type->kind == Kind::pointer && record.size != pointee->size;
    return first.name != nullptr && !may_wrap_handle && plain_name(first) == plain_name(pointee->fields[0]);
}

const Type* pointee_of(const Type& type) {
    const Type* pointee = type.kind == Kind::pointer && type.origin != nullptr ? type.origin->pointee : nullptr;
    return pointee == nullptr || (pointee->is_record() && pointee->fields.empty()) ? nullptr : pointee;
}

}  // namespace convoke
