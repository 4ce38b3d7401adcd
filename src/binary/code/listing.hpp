#pragma once

#include <deque>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "binary/code/state.hpp"
#include "binary/image.hpp"

namespace convoke::binary {

/// The instructions of one function, decoded as they are reached.
class Listing {
public:
    struct Line {
        Instruction instruction{};
        Line* next = nullptr;
        /// What follows is another function's.
        bool ends_function = false;
        /// Something jumps here, or a branch falls through to here.
        bool starts_block = false;
        /// The start of the block that last ran through this line.
        const Line* ran_in = nullptr;
    };

    Listing(const Image& image, const Machine& machine) : image_(image), machine_(machine) {}

    Line& at(std::uint64_t address);
    Line& after(Line& line);
    void forget_blocks();

    enum class Sequel : std::uint8_t { same_function, end_of_function, suspect };
    /// What the code after a call belongs to. A compiler puts nothing there when it knows that the
    /// callee never returns, so the next function follows.
    Sequel sequel_of(Line& call);

    struct JumpTable {
        /// In order, without repeats. Empty when the jump goes through no table that can be trusted.
        std::vector<std::uint64_t> targets{};
        /// A check gave the table's size, and every entry made sense.
        bool is_whole = false;
        /// Where the entries that were read lie.
        Extent bytes{};
    };
    /// Where the indirect jump at `address` leads. `parts` are the other extents that the function jumps into by name.
    JumpTable jump_table(std::uint64_t address, const State& state, const std::set<const Extent*>& parts);

    void note_table(Extent bytes) { tables_.push_back(bytes); }
    /// Notes the tables and Arm's constants that lie among the code and that the last walk loaded. True if it also ran
    /// through one that was not known before, which `sequel_of` now keeps the next walk from doing.
    bool learn_literals();

    /// The instructions of a helper up to its return, without its jumps. Empty if it branches, or is long.
    std::vector<Line*> straight_run(std::uint64_t entry);

    /// By how much the code after a call moves the stack pointer before it pushes, calls or branches.
    std::int64_t adjustment_after(Line& call);

private:
    Line& decode(std::uint64_t address);
    /// False for an address in the middle of an x86 instruction, where the next table's entries may lead.
    bool starts_instruction(std::uint64_t address);
    bool leads_into_literals(Line& call);
    bool is_loop_head(Line& head);
    bool is_prologue(Line& first);

    const Image& image_;
    const Machine& machine_;
    std::deque<Line> lines_;
    /// Addresses, divided by 4.
    std::unordered_set<std::uint64_t> literals_;
    std::vector<Extent> tables_;
    std::unordered_map<std::uint64_t, Line*> by_address_;
    /// For each function's start, its instructions as far as they were read in a row.
    std::unordered_map<std::uint64_t, std::vector<std::uint64_t>> rows_;
};

/// The instruction at an address as text, or empty.
std::string print_instruction(const Image& image, std::uint64_t address);

}  // namespace convoke::binary
