#include "binary/code/state.hpp"

#include <algorithm>

namespace convoke::binary {
namespace {

/// More would make a function with a huge table of locals quadratic.
constexpr std::size_t max_slots = 96;

template <typename Field>
void update(Field& field, const Field& value, bool& changed) {
    changed |= field != value;
    field = value;
}

bool merge_slots(std::vector<Slot>& slots, const State& other) {
    bool changed = false;
    for (Slot& slot : slots) {
        const Slot* twin = other.slot_at(slot.offset);
        const bool is_shared = twin != nullptr && twin->size == slot.size;
        update(slot.content, is_shared ? either(slot.content, twin->content) : Content{}, changed);
    }
    std::erase_if(slots, [](const Slot& slot) { return slot.content == Content{}; });
    return changed;
}

}  // namespace

Content Content::of_input(unsigned input, std::uint8_t width) {
    Content content{.kind = Kind::entry, .width = width, .origins = bit(input), .sure = bit(input)};
    content.source = input & 63U;
    return content;
}

Content from_both(const Content& a, const Content& b) {
    Content content{.origins = a.origins | b.origins};
    if (content.origins != 0)
        content.width = a.origins == 0 ? b.width : b.origins == 0 ? a.width : std::min(a.width, b.width);
    return content;
}

Content either(const Content& a, const Content& b) {
    if (a == b) return a;
    if (a.is(Content::Kind::stack) && b.is(a.kind) && a.number == b.number) return a.table < b.table ? a : b;
    Content content = from_both(a, b);
    content.sure = a.sure & b.sure;
    if (a.is_in_stack() && b.is_in_stack()) content.kind = Content::Kind::frame;
    if (a.is_input() && b.is_input() && a.source == b.source) {
        content.kind = Content::Kind::entry;
        content.source = a.source;
    }
    return content;
}

State State::at_entry(const Machine& machine) {
    State state;
    for (Cell cell = 0; cell < first_slot_input; ++cell) {
        state.cells[cell] = Content::of_input(cell, machine.register_of(cell).width);
    }
    state.cells[cell::zero] = Content::of(Content::Kind::constant, 0);
    state.cells[machine.stack_pointer] = Content::of(Content::Kind::stack, -machine.return_address_bytes);
    const Content return_address = Content::of(Content::Kind::return_address, 0);
    if (machine.link == cell::other) {
        state.slots.push_back({-machine.word, machine.word, return_address});
    } else {
        state.cells[machine.link] = return_address;
    }
    return state;
}

void State::read(Cell cell) {
    fresh &= ~bit(cell);
    results.set |= bit(cell) & ~results.kept;
    results.unread &= ~bit(cell);
    results.spent |= bit(cell);
}

void State::write(Cell cell, const Content& content) {
    if (cell >= cell::zero) return;
    if (cell < cell::temporary) lost |= cells[cell].origins & ~touched;
    cells[cell] = content;
    written |= bit(cell);
    fresh |= bit(cell);
    results.take(bit(cell), {.set = bit(cell), .unread = bit(cell), .spent = 0, .kept = 0});
}

void State::write_slot(std::int64_t offset, std::uint8_t size, const Content& content, const Machine& machine) {
    const auto first =
        std::ranges::partition_point(slots, [&](const Slot& slot) { return slot.offset + slot.size <= offset; });
    auto last = first;
    for (; last != slots.end() && last->offset < offset + size; ++last) lost |= last->content.origins & ~touched;
    const auto place = slots.erase(first, last);
    const bool is_notable =
        content.origins != 0 || content.is_in_stack() || content.is(Content::Kind::return_address) ||
        (content.is(Content::Kind::constant) && size == machine.word) || content.is(Content::Kind::table);
    if (is_notable && slots.size() < max_slots) slots.insert(place, {offset, size, content});

    if (offset < 0 && offset + size > -machine.return_address_bytes && machine.return_address_bytes != 0) {
        return_address_is_overwritten = !content.is(Content::Kind::return_address);
    }
    for (std::int64_t at = std::max<std::int64_t>(offset, 0); at < offset + size && at < 32 * machine.word; ++at) {
        overwritten |= bit(first_slot_input + static_cast<unsigned>(at / machine.word));
    }
}

const Slot* State::slot_at(std::int64_t offset) const {
    const auto found = std::ranges::lower_bound(slots, offset, {}, &Slot::offset);
    return found != slots.end() && found->offset == offset ? &*found : nullptr;
}

Inputs State::forget_exposed() {
    Inputs inputs = 0;
    std::erase_if(slots, [&](const Slot& slot) {
        // Nobody takes the address of a saved frame pointer or return address.
        const bool is_linkage = slot.content.is_in_stack() || slot.content.is(Content::Kind::return_address);
        if (slot.offset + slot.size <= exposed_from || is_linkage) return false;
        inputs |= slot.content.origins;
        return true;
    });
    return inputs;
}

bool State::merge(const State& other, const Machine& machine) {
    bool changed = merge_slots(slots, other);
    for (Cell cell = 0; cell < machine.cell_count; ++cell) {
        if (cells[cell] != other.cells[cell]) update(cells[cell], either(cells[cell], other.cells[cell]), changed);
    }
    update(touched, touched & other.touched, changed);
    update(lost, lost | other.lost, changed);
    update(overwritten, overwritten | other.overwritten, changed);
    update(written, written | other.written, changed);
    update(fresh, fresh & other.fresh, changed);
    // Any other cell would only make loops take longer to settle.
    const auto add = [&](Cells& ours, Cells theirs) { update(ours, ours | (theirs & machine.results), changed); };
    add(results.set, other.results.set);
    add(results.unread, other.results.unread);
    add(results.spent, other.results.spent);
    add(results.kept, other.results.kept);
    update(entries_are_masked, entries_are_masked || other.entries_are_masked, changed);
    update(exposed_from, std::min(exposed_from, other.exposed_from), changed);
    if (compared != other.compared) update(compared, 0U, changed);
    if (addresses_differ != other.addresses_differ) update(addresses_differ, {}, changed);
    update(entries, entries == 0 || other.entries == 0 ? 0 : std::max(entries, other.entries), changed);
    update(pushed, std::min(pushed, other.pushed), changed);
    update(has_called, has_called || other.has_called, changed);
    update(return_address_is_overwritten, return_address_is_overwritten || other.return_address_is_overwritten,
           changed);
    // Compiled code has one depth at each point, so the path that knows it speaks for all.
    if (x87_is_unsure && !other.x87_is_unsure) {
        x87_depth = other.x87_depth;
        update(x87_is_unsure, false, changed);
    }
    return changed;
}

}  // namespace convoke::binary
