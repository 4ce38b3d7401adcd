#include "binary/code/tally.hpp"

#include <fmt/format.h>

#include <utility>

#include "binary/code/lift.hpp"

namespace convoke::binary {

void Tally::read(unsigned input, const Read& use, const Manner& manner) {
    Mark& mark = marks_[input];
    Read& read = mark.read;
    if ((seen_ & bit(input)) == 0 || use.size > read.size || use.float_size > read.float_size)
        read.address = use.address;
    seen_ |= bit(input);
    read.size = std::max(read.size, use.size);
    read.widest = std::max({read.widest, use.widest, use.size});
    read.float_size = std::max(read.float_size, use.float_size);
    read.is_read_through |= use.is_read_through;
    read.is_written_through |= use.is_written_through;
    read.is_pristine |= use.is_pristine;
    mark.is_surely_consumed |= manner.is_sure && !manner.is_move;
    mark.is_mixed |= !manner.is_sure;
    mark.precedes_calls |= !manner.follows_call;
    mark.is_used |= !manner.spill;
    mark.is_consumed |= !manner.spill && !manner.is_copy;
    if (manner.spill) mark.spill = manner.spill;
}

void Tally::possibly_read(Inputs inputs, std::uint64_t address) {
    for_each_bit(inputs, [&](unsigned input) { possible_.emplace(input, address); });
}

void Tally::read_far_slot(std::uint32_t offset, std::uint64_t address) { far_slots_.emplace(offset, address); }

void Tally::note_store(const Step& step, const Content& content, std::int64_t offset) {
    if (content.is_placed() && !step.is_stacking) stored_addresses_.insert(content.number);
    const auto registers_after = static_cast<std::int64_t>(machine_.integer_arguments.size()) - step.cell;
    if (machine_.link != cell::other && content.is_input() && content.source == step.cell && registers_after > 0 &&
        offset == -registers_after * machine_.word) {
        joined_ |= bit(step.cell);
        joins_by_push_ |= step.is_stacking;
    }
}

void Tally::exit(const State& state, std::optional<std::uint32_t> pops, std::uint64_t address, bool is_balanced) {
    if (pops) pops_.push_back({*pops, address, is_balanced});
    if (at_exit_) {
        at_exit_->merge(state, machine_);
    } else {
        at_exit_ = state;
    }
    if (state.x87_depth > 0 || !state.x87_is_unsure) x87_results_[state.x87_depth > 0 ? 1 : 0] = true;
}

void Tally::doubt(std::string reason) {
    if (doubt_.empty()) doubt_ = std::move(reason);
}

/// `va_start` stores the registers after the named arguments side by side, in rising order.
Inputs Tally::variadic_saves() const {
    if (argument_addresses.empty() || machine_.integer_arguments.empty()) return 0;
    Inputs saves = 0;
    std::optional<std::int64_t> next;
    const auto order = machine_.integer_arguments;
    for (std::size_t i = order.size(); i-- > 0;) {
        const Mark& mark = marks_[order[i]];
        if (mark.spill && (!next || *mark.spill == *next)) {
            saves |= bit(order[i]);
            next = *mark.spill - machine_.word;
        } else if (next || machine_.home_space != 0) {
            break;
        }
    }
    if (machine_.architecture == Architecture::arm32) return saves & joined_;
    for (unsigned number = 0; number < 8; ++number) {
        const Mark& mark = marks_[cell::vector(number)];
        if (mark.spill && mark.read.widest == 16) saves |= bit(cell::vector(number));
    }
    return saves;
}

/// A function that takes the addresses of its own parameters may store them just so.
bool Tally::looks_like_va_start() const {
    if (machine_.architecture == Architecture::arm32) return false;
    if (machine_.home_space == 0) return true;
    // On Win64 the list starts in the home space, with at least two registers that nothing else uses.
    const auto first = static_cast<std::size_t>(*argument_addresses.begin() / machine_.word);
    const auto is_only_stored = [&](Cell cell) { return marks_[cell].spill && !marks_[cell].is_used; };
    return (seen_ & ~register_inputs) == 0 && argument_addresses.size() == 1 && first >= 1 &&
           first + 2 <= machine_.integer_arguments.size() &&
           std::ranges::all_of(machine_.integer_arguments.subspan(first), is_only_stored);
}

/// GCC saves only the registers that `va_arg` can reach. Its list still points to where the whole row would start,
/// or on AArch64 to its end, and to the stack arguments.
bool Tally::lists_saves(Inputs saves) const {
    const auto order = machine_.integer_arguments;
    if (machine_.word != 8 || machine_.home_space != 0 || !stores_address_from(0)) return false;
    const auto first = std::ranges::find_if(order, [&](Cell cell) { return (saves & bit(cell)) != 0; });
    if (first == order.begin() || first == order.end()) return false;
    const std::int64_t spill = *marks_[*first].spill;
    if (machine_.link == cell::other) return stored_addresses_.contains(spill - 8 * (first - order.begin()));
    return stored_addresses_.size() > 1 &&
           stored_addresses_.contains(spill + 8 * std::popcount(saves & (bit(cell::vector(0)) - 1)));
}

/// On Arm 32, and on Windows for AArch64, `va_start` joins registers to the stack arguments and reads both from there.
/// These are the places that it may read so.
Inputs Tally::joined_inputs() const {
    if (joined_ == 0 || (joined_ & bit(machine_.integer_arguments.back())) == 0) return 0;
    if (joins_by_push_ || stores_address_from(-std::popcount(joined_) * machine_.word))
        return joined_ | (~register_inputs & ~always_consumed());
    // Clang may do without the list. A struct is put there too, but then to be pointed to, or read on all paths.
    if ((joined_ & bit(0)) != 0 || !at_exit_ || at_exit_->exposed_from < 0) return 0;
    return (joined_ | ~register_inputs) & ~always_consumed();
}

Inputs Tally::always_consumed() const {
    Inputs inputs = 0;
    for_each_bit(at_exit_ ? at_exit_->touched : 0,
                 [&](unsigned input) { inputs |= marks_[input].is_surely_consumed ? bit(input) : 0; });
    return inputs;
}

/// General registers that it computes with, though no convention passes an argument in them.
Inputs Tally::unconventional_reads() const {
    Inputs inputs = 0;
    for_each_bit(seen_ & register_inputs & ~machine_.arguments, [&](Cell cell) {
        // A variadic function is told in `al` how many vector registers to save.
        const bool is_count = cell == x86::ax && marks_[cell].read.widest == 1;
        if (!cell::is_vector(cell) && marks_[cell].is_surely_consumed && !is_count) inputs |= bit(cell);
    });
    return inputs;
}

/// As `setjmp` and `getcontext` do.
bool Tally::captures_registers() const { return std::popcount(recorded & ~machine_.arguments) > 2; }

Inputs Tally::optional_inputs(Inputs saves) const {
    if (captures_registers()) return register_inputs & (recorded | ~machine_.arguments);
    // On Arm 32 a variadic function gets nothing in float registers.
    const Inputs floats = machine_.arguments & register_inputs & ~(bit(cell::vector(0)) - 1);
    if (machine_.architecture == Architecture::arm32 && (always_consumed() & floats) != 0) return 0;
    if (const Inputs joined = joined_inputs()) return joined;
    if (argument_addresses.empty()) return 0;
    // The list may have moved past its first argument by the time that it is stored.
    const bool has_list = stores_address_from(0);
    if (!has_list && !machine_.callees_may_pop) return 0;
    const Inputs next = bit(first_slot_input + static_cast<unsigned>(std::min<std::int64_t>(
                                                   *argument_addresses.begin() / machine_.word, 31)));
    const Inputs first = has_list ? (next >> 1) & ~register_inputs : 0;
    // Past its first argument, what every path uses is rather a struct's member, or a parameter after the struct.
    return saves | first | next | (~(next - 1) & ~always_consumed());
}

void Tally::demote(Cell cell) {
    seen_ &= ~bit(cell);
    possible_.emplace(cell, std::exchange(marks_[cell], {}).read.address);
}

/// GCC keeps a variable's register safe across calls even before the variable is set. Such a value is
/// only ever used where another path has set it, and often it has company in a register that holds no argument.
void Tally::discount_unset_variables() {
    const bool restores_garbage = (restored & seen_ & machine_.scratch & ~machine_.arguments) != 0;
    for_each_bit(seen_ & machine_.arguments, [&](Cell cell) {
        const Mark& mark = marks_[cell];
        if (mark.is_surely_consumed) return;
        // Where it is not the platform's to change, a copy may be a save.
        const bool is_saved = (machine_.saved_by_store & bit(cell)) != 0 && !mark.is_mixed && at_exit_ &&
                              at_exit_->cells[cell].is_input() && at_exit_->cells[cell].source == cell;
        const bool is_mixed = mark.is_mixed || possible_.contains(cell);
        if (is_saved || (masked & bit(cell)) != 0 || ((restored & bit(cell)) != 0 && (is_mixed || restores_garbage)))
            demote(cell);
        if (is_saved || (is_mixed && restores_garbage && (restored & bit(cell)) != 0)) possible_.erase(cell);
    });
}

/// Registers are filled in order, so one that comes before a certain argument is an argument too.
void Tally::settle_possible() {
    const auto settle = [&](std::span<const Cell> order) {
        bool precedes_argument = false;
        for (std::size_t i = order.size(); i-- > 0;) {
            const auto found = possible_.find(order[i]);
            // Arm 32 skips r1 before a pair, and Win64 a register whose position a float has.
            const bool may_be_skipped =
                machine_.architecture == Architecture::arm32
                    ? i == 1 && (seen_ & bit(3)) != 0
                    : machine_.home_space != 0 && (seen_ & bit(cell::vector(static_cast<unsigned>(i)))) != 0;
            if (found != possible_.end() && precedes_argument && !may_be_skipped)
                read(order[i], {.address = found->second}, {});
            precedes_argument |= marks_[order[i]].is_used;
        }
    };
    settle(machine_.integer_arguments);
    static constexpr std::array<Cell, 8> vectors{16, 17, 18, 19, 20, 21, 22, 23};
    if (machine_.word == 8 && machine_.home_space == 0) settle(vectors);
}

/// GCC also copies and spills variables that are not set yet. On x86-32, where that would pass for
/// another convention, a register must go somewhere, or follow another that is read.
void Tally::discount_stray_copies() {
    // Every system call stub of Win64 copies rcx, whether or not the call has an argument.
    if (calls_system && machine_.home_space != 0 && !marks_[x86::cx].is_consumed && (seen_ & bit(x86::cx)) != 0)
        demote(x86::cx);
    if (!machine_.integer_arguments.empty() || !doubt_.empty()) return;
    const Inputs returned = at_exit_ ? at_exit_->cells[x86::ax].origins | at_exit_->cells[x86::dx].origins : 0;
    for (const Cell cell : {x86::ax, x86::cx, x86::dx}) {
        const Mark& mark = marks_[cell];
        if ((seen_ & bit(cell)) == 0 || mark.is_consumed) continue;
        const bool is_dropped = mark.is_used && ((escaped | returned) & bit(cell)) == 0;
        const bool is_out_of_turn = cell == x86::dx && !mark.is_used && (seen_ & (bit(x86::ax) | bit(x86::cx))) == 0;
        if (is_dropped || is_out_of_turn) demote(cell);
    }
}

void Tally::list_reads(Summary& summary) const {
    CodeEvidence& evidence = summary.evidence;
    const Inputs saves = variadic_saves();
    const auto is_only_saved = [&](Cell cell) { return (saves & bit(cell)) != 0 && !marks_[cell].is_used; };
    evidence.saves_variadic_registers =
        saves != 0 && looks_like_va_start() &&
        (is_only_saved(machine_.integer_arguments.back()) || is_only_saved(cell::vector(5)));
    const bool is_listed = lists_saves(saves);
    evidence.saves_variadic_registers |= is_listed;
    const bool may_be_variadic = evidence.callee_pops.value_or(0) <= machine_.word;
    const Inputs optional = may_be_variadic ? optional_inputs(saves) : 0;
    const Inputs others = unconventional_reads();
    evidence.reads_other_registers = others != 0;
    Inputs listed = 0;
    for_each_bit(seen_ & (machine_.arguments | ~register_inputs | others), [&](unsigned input) {
        const Mark& mark = marks_[input];
        const bool is_slot = input >= first_slot_input;
        if (is_slot ? has_stray_exit && !mark.precedes_calls
                    : (saves & bit(input)) != 0 && (!mark.is_used || is_listed))
            return;
        Read read = mark.read;
        read.is_optional = (optional & bit(input)) != 0;
        read.is_only_returned = !mark.is_consumed && !mark.spill && at_exit_ &&
                                (at_exit_->cells[cell::integer(0)].origins & bit(input)) != 0;
        if (is_slot) {
            read.stack = (input - first_slot_input) * machine_.word;
            read.size = std::min(read.size, machine_.word);
        } else {
            read.reg = machine_.register_of(static_cast<Cell>(input));
        }
        evidence.reads.push_back(read);
        listed |= bit(input);
        if (!mark.is_used) summary.only_stored |= bit(input);
    });
    for (const auto& [offset, address] : far_slots_) {
        if (!has_stray_exit) evidence.reads.push_back({.stack = offset, .address = address});
    }
    if (!evidence.reads.empty() && !evidence.reads.back().reg) {
        evidence.stack_read = evidence.reads.back().stack + machine_.word;
    }
    Inputs possible = 0;
    for (const auto& [input, address] : possible_) possible |= bit(input);
    evidence.possible_registers = machine_.set_of(possible & machine_.passed & ~listed);
    summary.escaped = (escaped | possible | saves) & machine_.passed & ~listed;
    summary.stack_is_open = stack_is_open || !argument_addresses.empty() || !summary.is_followed;
    summary.reads_ahead = may_be_variadic && (!argument_addresses.empty() || calls_system || optional != 0);
    if (!summary.is_followed) summary.escaped = machine_.passed & ~listed;
    evidence.is_complete = summary.escaped == 0 && !summary.stack_is_open;
}

void Tally::decide_pops(Summary& summary) const {
    CodeEvidence& evidence = summary.evidence;
    summary.is_balanced = std::ranges::any_of(pops_, &Pops::is_balanced);
    for (const Pops& pops : pops_) {
        if (!evidence.callee_pops) {
            evidence.callee_pops = pops.bytes;
            evidence.return_address = pops.address;
        } else if (pops.bytes != evidence.callee_pops) {
            evidence.undecided =
                fmt::format("one return pops {} bytes and another {}", *evidence.callee_pops, pops.bytes);
            evidence.callee_pops.reset();
            summary.is_balanced = false;
            return;
        }
    }
    if (evidence.callee_pops) return;
    if (!machine_.callees_may_pop) {
        evidence.callee_pops = 0;
    } else if (evidence.never_returns) {
        evidence.undecided = "it never returns";
    } else if (!unseen_tail.empty() || !doubt_.empty()) {
        evidence.undecided = unseen_tail.empty() ? doubt_ : unseen_tail;
    } else {
        evidence.undecided = "no return finds the stack pointer where it was at entry";
    }
}

void Tally::describe_result(Summary& summary) const {
    CodeEvidence& evidence = summary.evidence;
    if (!at_exit_) return;
    if (machine_.return_address_bytes != 0 && x87_results_[0] != x87_results_[1])
        evidence.returns_x87 = x87_results_[1];
    Cells changed = ~register_inputs;
    Cells destroyed = 0;
    for (Cell cell = 0; cell < first_slot_input; ++cell) {
        const Content& content = at_exit_->cells[cell];
        if (content != Content::of_input(cell, machine_.register_of(cell).width)) changed |= bit(cell);
        const bool is_another = content.is(Content::Kind::entry) && (content.source != cell || content.number != 0);
        if (is_another || content.is(Content::Kind::constant)) destroyed |= bit(cell);
        if (content == Content::of(Content::Kind::return_address, 0) && machine_.link == cell::other)
            summary.return_address_cell = cell;
    }
    const Results& results = summary.results = at_exit_->results;
    evidence.kept_results = machine_.set_of(results.kept & machine_.results);
    evidence.set_results = machine_.set_of(results.set & machine_.results);
    evidence.unread_results = machine_.set_of(results.unread & machine_.results);
    evidence.clear_results = machine_.set_of(results.unread & ~results.spent & machine_.results);
    if (!summary.is_followed) return;
    summary.changed = changed;
    // Code that wipes every register before it returns leaves the last one unread too.
    evidence.returns_vector = (at_exit_->fresh & (bit(cell::vector(0)) | bit(cell::vector(7)))) == bit(cell::vector(0));
    evidence.destroyed.integer = machine_.set_of(destroyed & machine_.arguments).integer;
    const RegisterSet written = machine_.set_of(at_exit_->written);
    const RegisterSet all = machine_.set_of(machine_.results);
    evidence.unwritten = {all.integer & ~written.integer, all.vector & ~written.vector};

    const Content& result = at_exit_->cells[cell::integer(0)];
    if (!result.is_input() || result.width < machine_.word) return;
    const auto source = std::ranges::find_if(evidence.reads, [&](const Read& read) {
        return result.source == (read.reg ? machine_.cell_of(read.reg) : first_slot_input + read.stack / machine_.word);
    });
    if (source != evidence.reads.end()) evidence.returned_argument = *source;
}

Summary Tally::summarise() {
    discount_unset_variables();
    settle_possible();
    discount_stray_copies();
    is_irregular |= machine_.callees_may_pop && at_exit_ && at_exit_->cells[x86::bp].is_placed();
    Summary summary{.is_followed = doubt_.empty() && !has_stray_exit,
                    .is_irregular = is_irregular || (has_stray_exit && pops_.empty()),
                    .is_partial = is_partial};
    summary.evidence.never_returns = summary.is_followed && !at_exit_;
    summary.evidence.points_at_arguments = points_at_arguments;
    summary.evidence.calls_system = calls_system;
    decide_pops(summary);
    list_reads(summary);
    describe_result(summary);
    return summary;
}

}  // namespace convoke::binary
