#include <fmt/format.h>
#include <llvm/ADT/EquivalenceClasses.h>

#include <map>
#include <set>
#include <utility>

#include "binary/code/analysis.hpp"
#include "binary/code/executor.hpp"
#include "binary/code/listing.hpp"
#include "binary/code/runtime_names.hpp"

namespace convoke::binary {
namespace {

using Kind = Content::Kind;
using Line = Listing::Line;

constexpr std::size_t max_blocks = 1 << 15;
/// Instructions run, over all passes of one attempt.
constexpr std::size_t max_work = 1 << 22;
constexpr int max_laps = 64;

/// How to tell what an unseen callee pops. A wrong guess mostly shows, because the stack pointer then
/// differs where two paths meet, or at a return.
enum class Guess : std::uint8_t {
    nothing,
    /// What was pushed for it, unless the caller goes on to remove something.
    unless_removed,
    /// The same, but a removal of another size is the caller's own business.
    unless_matched,
    /// The stack pointer is unknown after the call.
    no_guess,
};

/// Two wrong guesses may cancel out, and a frame pointer hides one. So a guess is proved only by a return, or by a
/// path without guesses, that agrees with it before the next one. Each goes by `Content::table`, where 0 is no guess.
/// Those of one class are all right, or all off by the same amount.
using Proofs = llvm::EquivalenceClasses<std::uint64_t>;

class Walk {
public:
    Walk(Analysis& analysis, Listing& listing, std::uint64_t entry, unsigned depth, Guess guess,
         const std::set<const Line*>& cuts, const Proofs* proved = nullptr)
        : analysis_(analysis),
          image_(analysis.image()),
          machine_(analysis.machine()),
          listing_(listing),
          entry_(entry),
          depth_(depth),
          guess_(guess),
          cuts_(cuts),
          proved_(proved) {}

    /// Reads the stack through a guessed stack pointer only when a first pass has proved the guess.
    Summary run() {
        Summary summary = run_once();
        if (!is_consistent || proofs_.findLeader(0) == proofs_.member_end()) return summary;
        return Walk(analysis_, listing_, entry_, depth_, guess_, cuts_, &proofs_).run_once();
    }

    Summary run_once() {
        listing_.forget_blocks();
        State first = State::at_entry(machine_);
        const Section* section = image_.section_at(entry_);
        if (section != nullptr && section->is_plt && machine_.architecture == Architecture::x86_32) {
            first.cells[x86::bx] = Content::of(Kind::constant, static_cast<std::int64_t>(image_.global_offset_table));
        }
        reach(listing_.at(entry_), first);
        while (!pending_.empty() && !is_exhausted()) {
            Block& block = blocks_.at(pending_.extract(pending_.begin()).value());
            run_block(*block.line, block.state);
        }
        Tally tally(machine_);
        if (is_exhausted()) {
            tally.doubt("it is too large to follow");
            return tally.summarise();
        }
        tally_ = &tally;
        for (auto& [address, block] : blocks_) run_block(*block.line, block.state);
        tally_ = nullptr;
        is_consistent = conflicts_.empty() && !tally.has_stray_exit;
        Summary summary = tally.summarise();
        if (blocks_.size() == 1 && is_thunk_) summary.thunk_of = tail_import_;
        return summary;
    }

    /// The calls after which the stack pointer disagrees with another path's. They may never return.
    [[nodiscard]] std::set<const Line*> conflicting_calls() const {
        std::set<const Line*> calls;
        for (const auto& [call, block] : sequels_) {
            if (conflicts_.contains(block)) calls.insert(call);
        }
        return calls;
    }

    bool is_consistent = true;
    bool has_guessed = false;

private:
    struct Block {
        Line* line;
        State state;
    };

    [[nodiscard]] bool is_exhausted() const { return blocks_.size() > max_blocks || work_ > max_work; }
    [[nodiscard]] std::uint64_t start_of(std::uint64_t address) const {
        return byte_address(address, machine_.architecture);
    }
    [[nodiscard]] Executor executor(State& state, const Line& line) const {
        return {machine_, image_, state, tally_, line.instruction.address};
    }
    void doubt(std::string_view what, const Line& line) {
        if (tally_ != nullptr) tally_->doubt(fmt::format("{} at {:#x}", what, start_of(line.instruction.address)));
    }

    void reach(Line& line, const State& state) {
        if (tally_ != nullptr) return;
        const std::uint64_t address = line.instruction.address;
        if (!line.starts_block) {
            line.starts_block = true;
            if (line.ran_in != nullptr) pending_.insert(line.ran_in->instruction.address);
            blocks_.emplace(address, Block{&line, state});
            pending_.insert(address);
            return;
        }
        State& known = blocks_.at(address).state;
        const Content& a = known.cells[machine_.stack_pointer];
        const Content& b = state.cells[machine_.stack_pointer];
        if (a.is(Kind::stack) && b.is(Kind::stack)) {
            if (a.number != b.number) conflicts_.insert(&line);
            if (a.table != b.table) proofs_.unionSets(a.table, b.table);
        }
        if (known.merge(state, machine_)) pending_.insert(address);
    }

    /// Arm 32 makes any instruction conditional. Over a run of them both outcomes are kept apart, so
    /// that `moveq` and `movne` together count as a write.
    struct Fork {
        Condition condition;
        State otherwise;
    };

    void run_block(Line& first, State state) {
        std::unique_ptr<Fork> fork;
        const auto join = [&] {
            if (fork) state.merge(std::exchange(fork, nullptr)->otherwise, machine_);
        };
        const Line* last_call = nullptr;
        int laps = 0;
        for (Line* line = &first; !is_exhausted() || tally_ != nullptr;) {
            const Instruction& instruction = line->instruction;
            line->ran_in = &first;
            ++work_;
            const bool is_conditional = instruction.condition != Condition::always;
            if (fork && is_conditional && instruction.condition == opposite(fork->condition)) {
                std::swap(state, fork->otherwise);
                fork->condition = instruction.condition;
            }
            if (instruction.flow != Flow::next || (fork && is_conditional && instruction.condition != fork->condition))
                join();

            if (instruction.flow == Flow::next) {
                if (is_conditional && !fork) fork = std::make_unique<Fork>(instruction.condition, state);
                executor(state, *line).run(instruction);
                if (fork && !is_conditional) executor(fork->otherwise, *line).run(instruction);
                if (instruction.sets_flags) join();
                if (!instruction.is_padding) last_call = nullptr;
                is_thunk_ = is_thunk_ && (state.touched & machine_.arguments) == 0 &&
                            (state.written & machine_.arguments) == 0 && state.overwritten == 0;
            } else if (Line* top = top_of_copy(*line, state); top != nullptr && ++laps <= max_laps) {
                if (state.addresses_differ == true) {
                    line = top;
                    continue;
                }
            } else if (is_conditional) {
                branch(*line, state);
            } else if (leave(*line, state)) {
                last_call = line;
            } else {
                return;
            }

            if (line->ends_function) return doubt("the code runs on into another function", *line);
            line = &listing_.after(*line);
            if (line->starts_block || (is_conditional && instruction.flow != Flow::next)) {
                join();
                if (last_call != nullptr) sequels_.emplace(last_call, line);
                return reach(*line, state);
            }
        }
    }

    /// Where a loop starts that runs from one known address among the stack arguments to another, within one block.
    /// GCC copies a packed struct so. Only lap by lap does it show how far the arguments reach.
    Line* top_of_copy(const Line& line, const State& state) {
        const Instruction& jump = line.instruction;
        if (!state.addresses_differ || jump.flow != Flow::jump || jump.condition != Condition::unequal ||
            jump.target.value_or(jump.address) >= jump.address)
            return nullptr;
        Line& top = listing_.at(jump.target.value_or(0));
        return top.ran_in == line.ran_in ? &top : nullptr;
    }

    /// Follows the outcome in which a conditional jump, call or return happens, and leaves `state` with the other.
    void branch(Line& line, State& state) {
        const Instruction& instruction = line.instruction;
        const auto entries_under = [&](Condition condition) {
            if (state.compared == 0) return 0U;
            return condition == Condition::below_or_equal ? state.compared
                   : condition == Condition::below        ? state.compared - 1
                                                          : 0;
        };
        // What is unread so far may be meant for the other way.
        state.fresh = 0;
        state.entries_are_masked = false;
        State taken = state;
        taken.entries = entries_under(instruction.condition);
        state.entries = entries_under(opposite(instruction.condition));
        // `cbz` reads its register either way.
        if (instruction.condition == Condition::other) executor(state, line).run(instruction);
        if (leave(line, taken)) state.merge(taken, machine_);
    }

    /// Runs an instruction that may not go on with the next, and says whether it does.
    bool leave(Line& line, State& state) {
        const Instruction& instruction = line.instruction;
        executor(state, line).run(instruction);
        if (instruction.flow != Flow::jump) is_thunk_ = false;
        switch (instruction.flow) {
        case Flow::call: return call(line, state);
        case Flow::system_call:
            executor(state, line).system_call();
            return listing_.sequel_of(line) != Listing::Sequel::end_of_function;
        case Flow::breakpoint: return resumes(line);
        case Flow::jump: jump(line, state); break;
        case Flow::ret: exit(state, instruction.pops, instruction.address, true); break;
        case Flow::invalid: doubt("there is no valid instruction", line); break;
        default: break;
        }
        return false;
    }

    /// `int3` also fills the gaps between functions, and stands where control never comes.
    bool resumes(Line& breakpoint) {
        if (breakpoint.ends_function) return false;
        const Flow next = listing_.after(breakpoint).instruction.flow;
        if (next != Flow::ret && next != Flow::breakpoint) doubt("the code may go on after the breakpoint", breakpoint);
        return next == Flow::ret && !image_.starts_function(breakpoint.instruction.end());
    }

    /// Nothing when it is not known whether the stack pointer is where it was at entry.
    [[nodiscard]] std::optional<bool> is_balanced(const State& state) const {
        const Content& pointer = state.cells[machine_.stack_pointer];
        return pointer.is(Kind::stack) ? std::optional(pointer.number == -machine_.return_address_bytes) : std::nullopt;
    }

    void exit(const State& state, std::optional<std::uint32_t> pops, std::uint64_t address, bool is_regular) {
        if (tally_ == nullptr) return;
        const std::optional<bool> balanced = is_balanced(state);
        if (balanced == false) {
            tally_->has_stray_exit = true;
        } else if (state.return_address_is_overwritten) {
            tally_->is_irregular = true;
            tally_->doubt("it replaces its return address");
        } else {
            const std::uint32_t guess = state.cells[machine_.stack_pointer].table;
            if (balanced && guess != 0) proofs_.unionSets(guess, 0);
            tally_->exit(state, pops, address, is_regular && balanced.has_value());
        }
    }

    Callee callee_of(const Instruction& instruction, const State& state) {
        const Content& destination = state.cells[cell::destination];
        const auto address = static_cast<std::uint64_t>(destination.number);
        if (instruction.target || destination.is(Kind::constant))
            return analysis_.callee_at(instruction.target.value_or(address), depth_);
        const auto slot = image_.slots.find(address);
        if (!destination.is(Kind::loaded) || slot == image_.slots.end()) return {};
        Callee callee = analysis_.callee_for(slot->second, depth_);
        callee.import = &slot->second;
        return callee;
    }

    void jump(Line& line, State& state) {
        const Instruction& instruction = line.instruction;
        const Content destination = state.cells[cell::destination];
        if (instruction.target) return jump_to(*instruction.target, line, state);
        if (destination.is(Kind::constant)) return jump_to(static_cast<std::uint64_t>(destination.number), line, state);
        if (destination.is(Kind::return_address) && machine_.link != cell::other)
            return exit(state, 0, instruction.address, true);

        const Listing::JumpTable table = listing_.jump_table(instruction.address, state, parts_);
        state.entries = 0;
        if (tally_ != nullptr) listing_.note_table(table.bytes);
        for (const std::uint64_t target : table.targets) {
            reach(listing_.at(target), state);
            if (!listing_.at(target).starts_block) doubt("a jump goes to a computed address", line);
        }
        if (table.targets.empty() && is_balanced(state) != false)
            return tail_call(callee_of(instruction, state), line, state);
        if (!table.is_whole) doubt("a jump goes to a computed address", line);
    }

    void jump_to(std::uint64_t target, Line& line, State& state) {
        const Section* section = image_.section_at(start_of(target));
        // A case that cannot occur has no code, so its label is at the function's end.
        const Extent* own = image_.extent_at(start_of(line.instruction.address));
        if (own != nullptr && start_of(target) == own->end && line.instruction.condition != Condition::always)
            return doubt("a branch leads to the end of the function", line);
        if (const Extent* part = image_.extent_at(start_of(target)); part != nullptr && part != own)
            parts_.insert(part);
        const bool is_elsewhere =
            section == nullptr || (section->is_plt && section != image_.section_at(start_of(entry_)));
        if (is_elsewhere ||
            (target != entry_ && image_.starts_function(start_of(target)) && is_balanced(state) == true)) {
            tail_call(analysis_.callee_at(target, depth_), line, state);
        } else {
            is_thunk_ = is_thunk_ && section->is_plt;
            reach(listing_.at(target), state);
        }
    }

    void tail_call(const Callee& callee, const Line& line, State& state) {
        const Summary* summary = callee.summary;
        const std::uint64_t address = line.instruction.address;
        tail_import_ = is_balanced(state) == true ? callee.import : nullptr;
        const bool is_placed = is_balanced(state) != false && state.cells[machine_.stack_pointer].table == 0;
        executor(state, line).call(callee, is_placed ? std::optional(0) : std::nullopt, 0);
        if (tally_ == nullptr || (summary != nullptr && summary->evidence.never_returns)) return;
        if (summary != nullptr) {
            tally_->calls_system |= summary->reads_ahead;
            tally_->is_irregular |= summary->is_irregular;
            if (!summary->is_followed)
                tally_->doubt(summary->evidence.undecided.empty() ? "it is not followed to its end"
                                                                  : summary->evidence.undecided);
        }
        const std::optional<std::uint32_t> pops = summary != nullptr ? summary->evidence.callee_pops : std::nullopt;
        if (!pops && tally_->unseen_tail.empty()) {
            tally_->unseen_tail =
                summary != nullptr ? summary->evidence.undecided
                : callee.import != nullptr
                    ? fmt::format("it ends in a jump to {}, which is not at hand", callee.import->name)
                    : fmt::format("it ends in a jump to a computed address at {:#x}", start_of(address));
        }
        // It may also have been a jump within the function, through a table that was not understood.
        if (summary == nullptr && callee.import == nullptr) tally_->doubt(tally_->unseen_tail);
        const bool shows_return = pops && !callee.is_foreign && summary->evidence.return_address != 0;
        exit(state, pops, shows_return ? summary->evidence.return_address : address,
             summary != nullptr && summary->is_balanced);
    }

    /// Runs a helper that builds or removes its caller's frame, as Microsoft's do for `__try`, as part of that caller.
    bool run_in_place(std::span<Line* const> helper, Line& call_line, State& state) {
        Content& pointer = state.cells[machine_.stack_pointer];
        const Content way_back =
            Content::of(Kind::return_address, static_cast<std::int64_t>(call_line.instruction.end()));
        const bool is_traced = pointer.is_placed();
        if (pointer.is(Kind::stack)) pointer.number -= machine_.word;
        if (is_traced) state.write_slot(pointer.number, machine_.word, way_back, machine_);
        for (Line* line : helper) {
            executor(state, *line).run(line->instruction);
            if (line->instruction.flow == Flow::call && !call(*line, state, false)) return false;
        }
        const Slot* top = pointer.is_placed() ? state.slot_at(pointer.number) : nullptr;
        if (is_traced && (top == nullptr || top->content != way_back)) {
            doubt("a helper that does not return in the usual way is called", call_line);
            return false;
        }
        if (pointer.is(Kind::stack)) pointer.number += machine_.word + helper.back()->instruction.pops;
        state.pushed = 0;
        return true;
    }

    bool call(Line& line, State& state, bool may_run_in_place = true) {
        const Callee callee = callee_of(line.instruction, state);
        const Summary* summary = callee.summary;
        const bool is_irregular = summary != nullptr && summary->is_irregular;
        if (is_irregular && may_run_in_place && machine_.callees_may_pop && line.instruction.target) {
            const std::vector<Line*> helper = listing_.straight_run(*line.instruction.target);
            if (!helper.empty()) return run_in_place(helper, line, state);
        }
        Content pointer = state.cells[machine_.stack_pointer];
        const std::uint32_t pushed = state.pushed;
        const Content size = state.cells[x86::ax];
        executor(state, line)
            .call(callee, pointer.is_placed() ? std::optional(pointer.number) : std::nullopt, line.instruction.end());
        if (summary != nullptr && summary->evidence.never_returns) return false;
        const Listing::Sequel sequel = listing_.sequel_of(line);
        if (sequel == Listing::Sequel::end_of_function) return false;
        if (sequel == Listing::Sequel::suspect || cuts_.contains(&line)) {
            doubt("another function may start after the call", line);
            return false;
        }
        if (is_irregular) doubt("a helper that does not return in the usual way is called", line);
        if (!machine_.callees_may_pop || !pointer.is(Kind::stack)) return true;

        const bool is_known = summary != nullptr && summary->evidence.callee_pops && !is_irregular;
        has_guessed |= !is_known || !summary->is_balanced;
        if (guess_ == Guess::no_guess ? is_known && summary->is_balanced : is_known) {
            pointer.number += *summary->evidence.callee_pops;
        } else if (guess_ != Guess::no_guess && size.is(Kind::constant) &&
                   (summary != nullptr ? is_irregular
                                       : callee.import != nullptr && allocates_frame(callee.import->name))) {
            pointer.number -= size.number;
        } else if (guess_ == Guess::no_guess || is_irregular ||
                   (callee.import != nullptr && builds_frame(callee.import->name))) {
            pointer = Content::of(Kind::frame, 0);
        } else if (const auto bytes = callee.import != nullptr ? decorated_bytes(callee.import->name) : std::nullopt;
                   bytes && guess_ != Guess::nothing) {
            pointer.number += *bytes;
        } else {
            const std::int64_t pops = guessed_pops(line, pushed);
            pointer.number += pops;
            // What was pushed may be for a later call.
            if ((pops != 0 && pushed != 0) || pointer.table != 0) pointer.table = name_guess(line);
        }
        state.cells[machine_.stack_pointer] = pointer;
        return true;
    }

    [[nodiscard]] std::uint32_t name_guess(const Line& call) const {
        const auto guess = static_cast<std::uint32_t>(call.instruction.end());
        return proved_ != nullptr && proved_->isEquivalent(guess, 0) ? 0 : guess;
    }

    std::int64_t guessed_pops(Line& call, std::uint32_t pushed) {
        if (guess_ == Guess::nothing) return 0;
        const std::int64_t adjustment = listing_.adjustment_after(call);
        // GCC stores arguments in a fixed area, and takes back what the callee popped.
        if (pushed == 0) return std::max<std::int64_t>(-adjustment, 0);
        return (guess_ == Guess::unless_removed ? adjustment > 0 : adjustment == pushed) ? 0 : pushed;
    }

    Analysis& analysis_;
    const Image& image_;
    const Machine& machine_;
    Listing& listing_;
    std::uint64_t entry_;
    unsigned depth_;
    Guess guess_;
    const std::set<const Line*>& cuts_;
    /// By an earlier pass, and by this one.
    const Proofs* proved_;
    Proofs proofs_;
    std::set<const Extent*> parts_;

    std::map<std::uint64_t, Block> blocks_;
    std::set<std::uint64_t> pending_;
    std::size_t work_ = 0;
    /// Set during the last pass.
    Tally* tally_ = nullptr;
    std::set<const Line*> conflicts_;
    /// Each call that falls through to the start of a block, with that block.
    std::map<const Line*, const Line*> sequels_;
    bool is_thunk_ = true;
    const Import* tail_import_ = nullptr;
};

}  // namespace

Summary walk(Analysis& analysis, std::uint64_t entry, unsigned depth) {
    Listing listing(analysis.image(), analysis.machine());
    using enum Guess;
    const bool callees_often_pop = analysis.image().target.system == System::windows;
    const std::array guesses = callees_often_pop ? std::array{unless_removed, unless_matched, nothing}
                                                 : std::array{nothing, unless_removed, unless_matched};
    std::set<const Line*> cuts;
    const std::set<const Line*> no_cuts;
    for (const Guess guess : guesses) {
        Walk attempt(analysis, listing, entry, depth, guess, no_cuts);
        Summary summary = attempt.run();
        if (listing.learn_literals()) return Walk(analysis, listing, entry, depth, guess, no_cuts).run();
        if (attempt.is_consistent) return summary;
        if (guess == guesses.front()) cuts = attempt.conflicting_calls();
        if (!attempt.has_guessed && cuts.empty()) return summary;
        if (!attempt.has_guessed) break;
    }
    if (!cuts.empty()) {
        Walk attempt(analysis, listing, entry, depth, guesses.front(), cuts);
        Summary summary = attempt.run();
        if (attempt.is_consistent && summary.is_balanced) return summary;
    }
    return Walk(analysis, listing, entry, depth, no_guess, no_cuts).run();
}

}  // namespace convoke::binary
