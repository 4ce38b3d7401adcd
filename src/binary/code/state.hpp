#pragma once

#include <array>
#include <limits>

#include "binary/code/machine.hpp"

namespace convoke::binary {

/// One bit for each place that may hold an argument: the cells below 32, then the first 32 stack slots.
using Inputs = std::uint64_t;
inline constexpr unsigned first_slot_input = 32;
inline constexpr Inputs register_inputs = bit(first_slot_input) - 1;

/// What the analysis knows of the contents of a register or a stack slot.
struct Content {
    enum class Kind : std::uint8_t {
        unknown,
        /// What input `source` held at entry, plus `number`.
        entry,
        constant,
        /// An address `number` bytes above the first stack argument.
        stack,
        /// Some address in the stack.
        frame,
        /// The function's own, or with a `number` that of a helper which is run in place.
        return_address,
        /// `number`, plus something unknown shifted left by `shift`.
        indexed,
        /// `number`, plus some entry of `table` shifted left by `shift`. An entry has `width` bytes.
        table,
        /// What lies at the address `number`.
        loaded,
    };

    Kind kind = Kind::unknown;
    /// The low bytes that stem from `origins`.
    std::uint8_t width = 0;
    std::uint8_t source : 6 = 0;
    bool is_signed : 1 = false;
    std::uint8_t shift = 0;
    /// Counted from the image's first section. Of a stack address: the end of the last call whose pops were guessed
    /// on the way to it, or 0.
    std::uint32_t table = 0;
    std::int64_t number = 0;
    /// The inputs that it stems from on some path, and on every path.
    Inputs origins = 0;
    Inputs sure = 0;

    static Content of_input(unsigned input, std::uint8_t width);
    static Content of(Kind kind, std::int64_t number) { return {.kind = kind, .number = number}; }

    [[nodiscard]] bool is(Kind which) const { return kind == which; }
    [[nodiscard]] bool is_in_stack() const { return kind == Kind::stack || kind == Kind::frame; }
    /// A stack address that rests on no guess.
    [[nodiscard]] bool is_placed() const { return kind == Kind::stack && table == 0; }
    /// An input, unchanged but perhaps cut short.
    [[nodiscard]] bool is_input() const { return kind == Kind::entry && number == 0; }
    friend bool operator==(const Content&, const Content&) = default;
};

/// The origins and the width of a value that stems from two.
Content from_both(const Content& a, const Content& b);

/// What is known of a value that is one or the other.
Content either(const Content& a, const Content& b);

struct Slot {
    std::int64_t offset = 0;
    std::uint8_t size = 0;
    Content content{};
};

/// Which cells may hold a result. Each set says what holds on some path.
struct Results {
    /// Code that was seen wrote it last, or has read what a callee left there.
    Cells set = 0;
    /// That code wrote it last, and nothing has read it since.
    Cells unread = 0;
    /// It was never written, or has been read since.
    Cells spent = ~Cells{0};
    /// It was never written.
    Cells kept = ~Cells{0};

    /// For `cells`, takes what `other` says.
    void take(Cells cells, const Results& other) {
        set = (set & ~cells) | (other.set & cells);
        unread = (unread & ~cells) | (other.unread & cells);
        spent = (spent & ~cells) | (other.spent & cells);
        kept = (kept & ~cells) | (other.kept & cells);
    }
};

/// What holds at one point of a function, on every path that leads there.
struct State {
    std::array<Content, cell::count> cells{};
    /// Stack contents that are worth knowing, in order of offset.
    std::vector<Slot> slots{};

    /// Read on every path.
    Inputs touched = 0;
    /// Overwritten on some path before anything read it. A later read may be of a variable that is
    /// only set on the paths that really occur.
    Inputs lost = 0;
    /// Stack arguments that some path has written to.
    Inputs overwritten = 0;
    /// Written on some path, also by a callee.
    Cells written = 0;
    /// On every path the function itself wrote them, and nothing has read them since.
    Cells fresh = 0;
    Results results{};
    /// The lowest stack address that a pointer may lead to.
    std::int64_t exposed_from = std::numeric_limits<std::int64_t>::max();

    /// The constant that the flags compare with, and the entries that a check has left to an index.
    std::uint32_t compared = 0;
    std::uint32_t entries = 0;
    /// Only a mask gave `entries`. The table is shorter if its last cases cannot occur.
    bool entries_are_masked = false;
    /// The flags compare two known addresses among the stack arguments.
    std::optional<bool> addresses_differ{};
    /// Bytes pushed since the stack pointer last moved in another way.
    std::uint32_t pushed = 0;

    std::int8_t x87_depth = 0;
    /// A callee may have left one more value.
    bool x87_is_unsure = false;
    bool has_called = false;
    bool return_address_is_overwritten = false;

    static State at_entry(const Machine& machine);

    void read(Cell cell);
    void write(Cell cell, const Content& content);
    void write_slot(std::int64_t offset, std::uint8_t size, const Content& content, const Machine& machine);
    /// What the function has put at this offset, or null.
    [[nodiscard]] const Slot* slot_at(std::int64_t offset) const;
    /// Forgets what a store through a pointer may have changed, and returns the inputs that lay there.
    Inputs forget_exposed();

    /// Keeps what also holds in `other`, and says whether that was less.
    bool merge(const State& other, const Machine& machine);
};

}  // namespace convoke::binary
