#pragma once

#include <map>
#include <set>

#include "binary/code/summary.hpp"

namespace convoke::binary {

/// Collects what the last pass over a function sees, and draws the summary from it.
class Tally {
public:
    explicit Tally(const Machine& machine) : machine_(machine) {}

    struct Manner {
        bool follows_call = false;
        /// Into another register.
        bool is_copy = false;
        /// Also into the frame or out of it, or under a condition.
        bool is_move = false;
        /// The value stems from the input on every path.
        bool is_sure = true;
        /// Where the whole register is stored in the frame.
        std::optional<std::int64_t> spill{};
    };

    /// `use` has no place; the input gives it one.
    void read(unsigned input, const Read& use, const Manner& manner);
    /// Read after another path has set them, so perhaps no arguments.
    void possibly_read(Inputs inputs, std::uint64_t address);
    /// A slot past those that `Inputs` has room for.
    void read_far_slot(std::uint32_t offset, std::uint64_t address);

    /// Looks at what a step stores in the frame, for the traces of `va_start`.
    void note_store(const Step& step, const Content& content, std::int64_t offset);

    /// A return, after the effects of any tail call. `pops` is nothing for a jump to unseen code.
    void exit(const State& state, std::optional<std::uint32_t> pops, std::uint64_t address, bool is_balanced);
    /// A path that was not followed to its end. The first reason is kept.
    void doubt(std::string reason);

    [[nodiscard]] Summary summarise();

    Inputs escaped = 0;
    bool stack_is_open = false;
    /// Where it points into its stack arguments, as `va_start` does.
    std::set<std::int64_t> argument_addresses{};
    bool points_at_arguments = false;
    bool calls_system = false;
    /// Registers that it loads back from the frame, and those that it stores elsewhere as they came.
    Inputs restored = 0;
    Inputs recorded = 0;
    /// Registers whose low half it throws away.
    Inputs masked = 0;
    /// A return with the stack pointer in the wrong place: the path to it is not this function's, or
    /// something on it moved the stack pointer unseen.
    bool has_stray_exit = false;
    bool is_irregular = false;
    bool is_partial = false;
    /// Why a jump to unseen code decides nothing.
    std::string unseen_tail{};

private:
    struct Mark {
        Read read{};
        /// Something did more than store it in the frame.
        bool is_used = false;
        /// Something did more than move it about.
        bool is_consumed = false;
        /// Something did more than move it about, where it can be nothing but the input.
        bool is_surely_consumed = false;
        /// It is read where another path brings another value.
        bool is_mixed = false;
        bool precedes_calls = false;
        std::optional<std::int64_t> spill{};
    };
    struct Pops {
        std::uint32_t bytes;
        std::uint64_t address;
        bool is_balanced;
    };

    [[nodiscard]] Inputs variadic_saves() const;
    [[nodiscard]] bool looks_like_va_start() const;
    [[nodiscard]] bool stores_address_from(std::int64_t offset) const {
        return stored_addresses_.lower_bound(offset) != stored_addresses_.end();
    }
    [[nodiscard]] bool lists_saves(Inputs saves) const;
    [[nodiscard]] Inputs joined_inputs() const;
    [[nodiscard]] Inputs always_consumed() const;
    [[nodiscard]] Inputs unconventional_reads() const;
    [[nodiscard]] bool captures_registers() const;
    [[nodiscard]] Inputs optional_inputs(Inputs saves) const;
    void demote(Cell cell);
    void discount_unset_variables();
    void settle_possible();
    void discount_stray_copies();
    void list_reads(Summary& summary) const;
    void decide_pops(Summary& summary) const;
    void describe_result(Summary& summary) const;

    const Machine& machine_;
    Inputs seen_ = 0;
    std::array<Mark, 64> marks_{};
    std::map<std::uint32_t, std::uint64_t> far_slots_;
    std::map<unsigned, std::uint64_t> possible_;
    std::string doubt_;
    /// Registers that it stores where they would lie if the stack arguments went on downwards.
    Inputs joined_ = 0;
    bool joins_by_push_ = false;
    /// The stack addresses that it stores in its frame, as in a `va_list`.
    std::set<std::int64_t> stored_addresses_;

    std::vector<Pops> pops_;
    /// What holds at every exit.
    std::optional<State> at_exit_;
    std::array<bool, 2> x87_results_{};
};

}  // namespace convoke::binary
