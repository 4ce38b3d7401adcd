#include "binary/code/executor.hpp"

#include <ranges>
#include <utility>

#include "binary/code/lift.hpp"
#include "binary/code/runtime_names.hpp"

namespace convoke::binary {
namespace {

using Kind = Content::Kind;

/// A pointer plus this much may still be the same object; more is rather an index plus an address.
constexpr std::int64_t near = 4096;
constexpr std::int64_t max_table_entries = 1 << 16;
constexpr std::int64_t max_stack_arguments = 1 << 16;
/// Stands for the stack pointer after it is rounded down: far from all that the function had before.
constexpr std::int64_t realigned_frame = -(std::int64_t{1} << 30);

bool is_near(std::int64_t offset) { return offset > -near && offset < near; }

std::int64_t wrapping_add(std::int64_t a, std::int64_t b, unsigned shift = 0) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + (static_cast<std::uint64_t>(b) << shift));
}

/// A value whose low bytes depend on those of both.
Content mixed(const Content& a, const Content& b) {
    Content content = from_both(a, b);
    content.sure = a.sure | b.sure;
    return content;
}

Content narrowed(Content content, std::uint8_t width, std::uint8_t word) {
    if (content.origins != 0) content.width = std::min(content.width, width);
    if (width >= word || content.is(Kind::entry) || content.is(Kind::table)) return content;
    if (width == 4 && content.is(Kind::constant))
        return Content::of(Kind::constant, static_cast<std::uint32_t>(content.number));
    return mixed(content, {});
}

std::uint32_t table_size(std::int64_t highest) {
    return highest >= 0 && highest < max_table_entries ? static_cast<std::uint32_t>(highest + 1) : 0;
}

}  // namespace

void Executor::run(const Instruction& instruction) {
    if (instruction.sets_flags) state_.compared = 0;
    if (instruction.sets_flags || instruction.flow != Flow::next) state_.addresses_differ.reset();
    const std::uint32_t pushed = state_.pushed;
    const std::int64_t pointer = state_.cells[machine_.stack_pointer].number;
    for (const Step& part : instruction.steps) step(part);
    const bool only_moves = instruction.steps.empty() || instruction.steps.front().action == Action::assign;
    if (only_moves && state_.pushed == pushed && state_.cells[machine_.stack_pointer].number != pointer)
        state_.pushed = 0;
    const int depth = state_.x87_depth + instruction.x87_change;
    if (depth < 0) state_.x87_is_unsure = false;
    state_.x87_depth = static_cast<std::int8_t>(std::clamp(depth, 0, 8));
}

void Executor::step(const Step& step) {
    switch (step.action) {
    case Action::touch: use(step.cell, {.widest = step.width}); break;
    case Action::demand: use(step.cell, {.size = step.width}); break;
    case Action::demand_float: use(step.cell, {.size = step.width, .float_size = step.width}); break;
    case Action::mask:
        // To put a field in the low half of a register, GCC keeps the other half of whatever was there.
        if (const Content& mask = state_.cells[step.sum.base];
            !mask.is(Kind::constant) || mask.number != -(std::int64_t{1} << 32)) {
            use(step.cell, {.widest = step.width});
            break;
        }
        if (tally_ != nullptr) tally_->masked |= state_.cells[step.cell].origins;
        [[fallthrough]];
    case Action::mention:
        escape(state_.cells[step.cell].origins);
        state_.read(step.cell);
        break;
    case Action::clobber:
        state_.write(step.cell, step.cell == machine_.stack_pointer ? Content::of(Kind::frame, 0) : Content{});
        break;
    case Action::assign:
    case Action::mix:
    case Action::select:
    case Action::align: assign(step); break;
    case Action::load: load(step); break;
    case Action::store: store(step); break;
    case Action::compare: state_.compared = table_size(step.sum.offset); break;
    case Action::equate:
        if (const Content &a = state_.cells[step.sum.base], &b = state_.cells[step.sum.index];
            a.is_placed() && b.is_placed() && std::max(a.number, b.number) > 0)
            state_.addresses_differ = a.number != b.number;
        break;
    case Action::limit:
        // A byte that has passed its check is only being widened.
        if (step.sum.offset == 0xff && state_.entries != 0) break;
        state_.entries = step.sum.offset < 256 ? table_size(step.sum.offset) : 0;
        state_.entries_are_masked = true;
        break;
    case Action::discard: state_.results.take(bit(step.cell), {.kept = 0}); break;
    }
}

void Executor::use(Cell cell, const Read& how) {
    state_.read(cell);
    use(state_.cells[cell], how);
}

void Executor::use(const Content& content, Read how, Tally::Manner manner) {
    if (content.origins == 0) return;
    const Inputs certain = content.sure | (content.origins & ~state_.lost);
    if (!manner.spill) state_.touched |= certain;
    if (tally_ == nullptr) return;
    tally_->possibly_read(content.origins & ~certain, address_);
    manner.follows_call = state_.has_called;
    if (how.address == 0) how.address = address_;
    how.size = std::min(how.size, content.width);
    how.widest = content.is_input() ? std::min(how.widest, content.width) : 1;
    // On Arm 32 a double starts in one cell and goes on in the next.
    const bool is_whole_float = how.float_size <= content.width || machine_.architecture == Architecture::arm32;
    if (!content.is_input() || !is_whole_float) how.float_size = 0;
    if (!content.is(Kind::entry)) how.is_read_through = how.is_written_through = false;
    for_each_bit(certain, [&](unsigned input) {
        manner.is_sure = (content.sure & bit(input)) != 0;
        tally_->read(input, manner.is_sure ? how : Read{.address = how.address}, manner);
    });
}

void Executor::escape(Inputs inputs) {
    if (tally_ != nullptr) tally_->escaped |= inputs;
}

/// Notes that a pointer into the stack has left the hands of the code that is followed.
void Executor::expose(const Content& pointer) {
    if (!pointer.is_in_stack()) return;
    state_.exposed_from = std::min(state_.exposed_from, pointer.is_placed() ? pointer.number : 2 * realigned_frame);
}

Content Executor::evaluate(const Sum& sum, bool index_is_signed) const {
    const Content& base = state_.cells[sum.base];
    const Content& index = state_.cells[sum.index];
    if (sum.index == cell::zero && sum.offset == 0) return base;
    const bool index_is_fixed = index.is(Kind::constant);
    if (!index_is_fixed && !base.is(Kind::constant)) {
        return base.is_in_stack() || index.is_in_stack() ? Content::of(Kind::frame, 0) : mixed(base, index);
    }
    Content result = index_is_fixed ? base : index;
    const unsigned shift = index_is_fixed ? 0 : sum.shift;
    const std::int64_t fixed =
        index_is_fixed ? wrapping_add(sum.offset, index.number, sum.shift) : wrapping_add(sum.offset, base.number);
    if (result.is(Kind::table)) {
        result.shift = static_cast<std::uint8_t>(result.shift + shift);
        result.is_signed = result.is_signed || index_is_signed;
    } else if (result.is(Kind::frame)) {
        return result;
    } else if (shift != 0 ||
               !(result.is(Kind::constant) || result.is(Kind::stack) || result.is(Kind::indexed) ||
                 (result.is(Kind::entry) && is_near(fixed) && (index_is_fixed || sum.base == cell::zero)))) {
        result = mixed(result, {});
        if (sum.base == cell::zero ? is_near(fixed) : sum.index == cell::zero && is_near(fixed)) return result;
        result.kind = Kind::indexed;
        result.shift = static_cast<std::uint8_t>(shift);
    }
    result.number = wrapping_add(result.number, fixed);
    if (machine_.word == 4) {
        result.number = result.is(Kind::stack) || result.is(Kind::entry)
                            ? std::int64_t{static_cast<std::int32_t>(result.number)}
                            : std::int64_t{static_cast<std::uint32_t>(result.number)};
    }
    if (result.is(Kind::stack) && std::abs(result.number / 4) > -realigned_frame) return Content::of(Kind::frame, 0);
    return result;
}

void Executor::assign(const Step& step) {
    const Content& old = state_.cells[step.cell];
    const bool is_copy = step.action == Action::assign && step.sum.index == cell::zero && step.sum.offset == 0 &&
                         step.cell < cell::temporary;
    for (const Cell source : {step.sum.base, step.sum.index}) {
        state_.read(source);
        use(state_.cells[source], {.widest = step.width},
            {.is_copy = is_copy, .is_move = is_copy || step.action == Action::select});
    }
    Content result;
    if (step.action == Action::assign) {
        result = evaluate(step.sum, state_.cells[step.sum.index].is_signed);
        if (step.is_signed && result.is(Kind::table)) result.is_signed = result.is_signed || step.width == result.width;
    } else if (step.action == Action::select) {
        result = either(old, state_.cells[step.sum.base]);
    } else if (step.action == Action::align) {
        use(step.cell, {.widest = step.width});
        if (old.is_in_stack())
            result = old.is(Kind::stack) && old.number > realigned_frame / 2 && step.cell == machine_.stack_pointer
                         ? Content::of(Kind::stack, realigned_frame)
                         : Content::of(Kind::frame, 0);
    } else {
        const Content& left = state_.cells[step.sum.base];
        const Content& right = state_.cells[step.sum.index];
        result = left.is_in_stack() && !right.is_in_stack() ? Content::of(Kind::frame, 0) : mixed(left, right);
        // A frame too large for an immediate.
        if (step.cell == machine_.stack_pointer && left.is(Kind::stack) && right.is(Kind::constant) &&
            step.sum.shift == 0 && right.number >= 0 && right.number < -realigned_frame / 4) {
            result = left;
            result.number -= right.number;
        }
    }
    result = narrowed(result, step.width, machine_.word);

    if (step.cell == machine_.stack_pointer) {
        // Only a helper that removes its caller's frame takes the stack pointer from a register that it was given.
        if (tally_ != nullptr && result.is(Kind::entry)) tally_->is_irregular = true;
        if (!result.is_in_stack()) result = Content::of(Kind::frame, 0);
    } else if (step.cell < cell::temporary && result.is_in_stack()) {
        const bool sets_frame_pointer = (machine_.frame_pointers & bit(step.cell)) != 0 && !state_.has_called &&
                                        step.sum.base == machine_.stack_pointer &&
                                        (step.sum.offset == 0 || machine_.link != cell::other);
        if (!sets_frame_pointer) expose(result);
        if (tally_ != nullptr && result.is(Kind::stack) && result.number >= 0 && step.sum.offset != 0) {
            tally_->stack_is_open = tally_->points_at_arguments = true;
            // On x86-32 a named argument comes first, and GCC points at it when it realigns the stack.
            if (result.is_placed() && (result.number > 0 || !machine_.integer_arguments.empty()))
                tally_->argument_addresses.insert(result.number);
        }
    }
    state_.write(step.cell, result);
}

Content Executor::address_of(const Sum& sum, bool is_written) {
    const Content& base = state_.cells[sum.base];
    const bool is_pointer =
        (sum.index == cell::zero || sum.index == cell::other) && is_near(sum.offset) && is_near(base.number);
    use(sum.base, {.size = machine_.word,
                   .is_read_through = is_pointer && !is_written,
                   .is_written_through = is_pointer && is_written});
    use(sum.index, {.size = machine_.word});
    const Content address = evaluate(sum, false);
    if (address.is(Kind::stack) && !address.is_placed()) return Content::of(Kind::frame, 0);
    if (address.is(Kind::frame) && base.is(Kind::stack)) {
        // An array in the frame, or among the arguments.
        const Content start = Content::of(Kind::stack, base.number + static_cast<std::int32_t>(sum.offset));
        expose(start);
        if (tally_ != nullptr && start.number >= 0) tally_->stack_is_open = true;
    }
    return address;
}

void Executor::load(const Step& step) {
    const bool follows_byte_table = state_.cells[step.sum.index].is(Kind::table);
    const Content address = address_of(step.sum, false);
    Content content;
    bool restores = false;
    if (address.is(Kind::stack) && step.is_stacking && step.cell != cell::temporary && address.number >= 0) {
        // It pops its caller's frame, as a helper does that returns for its caller too.
        if (tally_ != nullptr) tally_->stack_is_open = true;
    } else if (address.is(Kind::stack)) {
        content = load_from_stack(address.number, step.width);
        restores = content.is_input() && content.source == step.cell;
        if (!step.is_stacking && !restores) use(content, {.widest = step.width}, {.is_move = true});
        if (tally_ != nullptr && !step.is_stacking && restores) tally_->restored |= content.origins;
    } else if (address.is(Kind::constant)) {
        const auto at = static_cast<std::uint64_t>(address.number);
        const bool is_literal = machine_.link != cell::other && step.width == machine_.word && image_.is_code(at);
        const std::optional<std::int64_t> literal =
            is_literal ? image_.integer_at(at, step.width, false) : std::nullopt;
        content = literal ? Content::of(Kind::constant, *literal) : Content::of(Kind::loaded, address.number);
    } else if (address.is(Kind::indexed) || (follows_byte_table && address.is(Kind::table))) {
        content = load_from_table(address, step);
    } else if (address.is(Kind::frame) && tally_ != nullptr && !step.is_stacking) {
        tally_->stack_is_open |= step.sum.base == machine_.stack_pointer;
    }
    if (step.cell == machine_.stack_pointer && !content.is_in_stack()) content = Content::of(Kind::frame, 0);
    state_.write(step.cell, content);
    // A push and a pop of a dead register only move the stack pointer.
    if (restores && step.is_stacking && machine_.link == cell::other) state_.results.take(bit(step.cell), {});
}

Content Executor::load_from_stack(std::int64_t offset, std::uint8_t width) {
    if (const Slot* slot = state_.slot_at(offset)) {
        return narrowed(slot->content, std::min(width, slot->size), machine_.word);
    }
    if (offset < machine_.home_space || offset > max_stack_arguments) return {};
    Content content;
    for (std::int64_t at = offset - offset % machine_.word; at < offset + width; at += machine_.word) {
        const unsigned input = first_slot_input + static_cast<unsigned>(at / machine_.word);
        if (input >= 64) {
            if (tally_ != nullptr) tally_->read_far_slot(static_cast<std::uint32_t>(at), address_);
        } else if ((state_.overwritten & bit(input)) == 0) {
            const Content argument = Content::of_input(input, width);
            use(argument, {.widest = std::min(width, machine_.word), .is_pristine = at < state_.exposed_from});
            if (at == offset) content = argument;
        } else if (tally_ != nullptr) {
            // Only a slot that holds an argument is the callee's to write.
            tally_->read(input, {.address = address_}, {.follows_call = state_.has_called});
        }
    }
    return content;
}

Content Executor::load_from_table(const Content& address, const Step& step) {
    const std::uint64_t origin = image_.sections.front().address;
    if (address.is(Kind::table)) {
        // Microsoft's compiler maps the cases to a smaller table through one of bytes.
        const std::span<const std::uint8_t> bytes = image_.bytes_at(origin + address.table);
        const bool is_known = address.width == 1 && state_.entries != 0 && state_.entries <= bytes.size();
        state_.entries = is_known ? std::ranges::max(bytes.first(state_.entries)) + 1U : 0;
    }
    const std::uint64_t table = static_cast<std::uint64_t>(address.number) - origin;
    if (table > std::numeric_limits<std::uint32_t>::max() || step.width > 8) return {};
    return {.kind = Kind::table,
            .width = step.width,
            .is_signed = step.is_signed,
            .table = static_cast<std::uint32_t>(table)};
}

void Executor::store(const Step& step) {
    const Content address = address_of(step.sum, true);
    const Content content = state_.cells[step.cell];
    state_.read(step.cell);
    if (content.is_in_stack() && !(step.is_stacking && (machine_.frame_pointers & bit(step.cell)) != 0))
        expose(content);
    const bool is_home = content.is_input() && content.source == step.cell;
    if (step.is_stacking && !(is_home && (machine_.scratch & bit(step.cell)) == 0)) state_.pushed += step.width;

    if (address.is(Kind::stack)) {
        const bool is_whole = is_home && step.width >= content.width;
        if (tally_ != nullptr) tally_->note_store(step, content, address.number);
        if (!step.is_stacking && !(is_whole && (machine_.saved_by_store & bit(step.cell)) != 0)) {
            use(content, {.widest = step.width},
                {.is_move = true, .spill = is_whole ? std::optional(address.number) : std::nullopt});
        }
        state_.write_slot(address.number, step.width, narrowed(content, step.width, machine_.word), machine_);
    } else if (step.is_stacking) {
        escape(content.origins);
    } else {
        const bool is_in_frame = address.is(Kind::frame);
        use(content, is_in_frame ? Read{.widest = step.width} : Read{.size = step.width}, {.is_move = is_in_frame});
        if (tally_ != nullptr && !is_in_frame && is_home) tally_->recorded |= content.origins;
        if (!address.is(Kind::entry) && !address.is(Kind::constant)) escape(state_.forget_exposed());
    }
}

void Executor::pass_arguments(const Callee& callee, std::optional<std::int64_t> arguments) {
    const Summary* summary = callee.summary;
    const bool is_seen = summary != nullptr && !summary->reads_ahead;
    for_each_bit(is_seen ? summary->escaped : machine_.passed, [&](Cell cell) { escape(state_.cells[cell].origins); });
    if (!is_seen || summary->stack_is_open || !arguments) {
        for (const Slot& slot : state_.slots) escape(slot.content.origins);
        if (tally_ != nullptr && arguments >= 0) tally_->stack_is_open = true;
    }
    if (!is_seen && callee.import != nullptr && copies_memory(callee.import->name)) {
        for (const Cell cell : machine_.integer_arguments | std::views::take(3)) use(cell, Read{});
    }
    if (!is_seen) return;
    // A variadic callee may read more than this call passes. The arguments end at the first saved register.
    const auto saved = std::ranges::find_if(state_.slots, [&](const Slot& slot) {
        return slot.offset >= arguments && slot.offset < 0 && slot.content.is_input() &&
               (slot.content.origins & register_inputs & ~machine_.scratch) != 0;
    });
    for (Read read : summary->evidence.reads) {
        read.address = callee.is_foreign ? address_ : read.address;
        read.is_pristine = false;
        if (read.reg && (summary->only_stored & bit(machine_.cell_of(read.reg))) != 0) {
            escape(state_.cells[machine_.cell_of(read.reg)].origins);
        } else if (read.reg) {
            use(machine_.cell_of(read.reg), read);
        } else if (arguments && (saved == state_.slots.end() || *arguments + read.stack < saved->offset)) {
            const std::uint64_t call = std::exchange(address_, read.address);
            use(load_from_stack(*arguments + read.stack, std::max(read.widest, read.float_size)), read);
            address_ = call;
        }
    }
}

void Executor::clobber(Cells cells) {
    const Inputs lost = state_.lost;
    const Inputs results = state_.cells[cell::integer(0)].origins | state_.cells[cell::vector(0)].origins;
    for_each_bit(cells, [&](Cell cell) { state_.write(cell, {}); });
    // Code that reads any other of these later shows that the call does not return.
    state_.lost = lost | (state_.lost & results);
    state_.fresh = 0;
    state_.results.take(cells, {.spent = 0, .kept = 0});
}

void Executor::call(const Callee& callee, std::optional<std::int64_t> arguments, std::uint64_t return_address) {
    if (tally_ != nullptr && callee.is_left_out) tally_->is_partial = true;
    pass_arguments(callee, arguments);
    for_each_bit(machine_.passed, [&](Cell cell) { expose(state_.cells[cell]); });
    const Summary* summary = callee.summary;
    const Cells changed = machine_.scratch & (summary != nullptr ? summary->changed : ~Cells{0});
    std::optional<Content> returned;
    if (summary != nullptr && summary->evidence.returned_argument && !summary->reads_ahead) {
        const Read& source = *summary->evidence.returned_argument;
        if (source.reg) returned = state_.cells[machine_.cell_of(source.reg)];
        if (!source.reg && arguments) returned = load_from_stack(*arguments + source.stack, machine_.word);
    }
    const Results before = state_.results;
    clobber(changed | bit(machine_.link));
    if (returned) state_.write(cell::integer(0), *returned);
    if (summary != nullptr) {
        const Results& own = summary->results;
        state_.results.take(changed, {own.set | (before.set & own.kept), own.unread | (before.unread & own.kept),
                                      own.spent, before.kept & own.kept});
    }
    if (summary != nullptr && summary->return_address_cell != cell::other) {
        state_.write(summary->return_address_cell,
                     Content::of(Kind::constant, static_cast<std::int64_t>(return_address)));
        return;
    }
    escape(state_.forget_exposed());
    const std::optional<bool> returns_x87 = summary != nullptr ? summary->evidence.returns_x87 : std::nullopt;
    // Microsoft's check of the stack cookie is called with the result already in place.
    const bool may_keep_x87 =
        returns_x87 != true && summary != nullptr && (summary->results.kept & bit(cell::integer(0))) != 0;
    state_.x87_is_unsure = !returns_x87 || (may_keep_x87 && state_.x87_is_unsure);
    if (!may_keep_x87) state_.x87_depth = returns_x87 == true ? 1 : 0;
    if (summary != nullptr && summary->evidence.returns_vector && return_address == 0)
        state_.fresh = bit(cell::vector(0));
    state_.has_called = true;
    state_.compared = state_.entries = state_.pushed = 0;
}

void Executor::system_call() {
    for_each_bit(machine_.passed, [&](Cell cell) { escape(cell::is_vector(cell) ? 0 : state_.cells[cell].origins); });
    if (tally_ != nullptr) tally_->calls_system = true;
    const bool is_syscall = machine_.architecture == Architecture::x86_64;
    clobber(bit(cell::integer(0)) | (is_syscall ? bit(x86::cx) | bit(x86::r11) : 0));
    state_.results.set |= bit(cell::integer(0));
    escape(state_.forget_exposed());
}

}  // namespace convoke::binary
