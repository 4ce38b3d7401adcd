#pragma once

#include <array>
#include <optional>
#include <span>

#include "model/plan.hpp"

namespace convoke {

/// The sender scatters a value from memory to its places, and the receiver gathers it back.
enum class Action : std::uint8_t {
    /// Some bytes of the value travel in the place. The receiver gathers them at `home`.
    piece,
    /// All of it travels on the stack, and the receiver uses it where it lies.
    whole,
    /// The place holds the value's address. A caller first copies an argument to `home`.
    address,
    /// The place holds the address of a C++ temporary, which the caller has constructed already.
    object,
    /// A C++ object is constructed on the stack, and the receiver uses it where it lies.
    construct,
    /// Nothing travels. The receiver still has a `home` to point at.
    nothing,
};

struct Move {
    Action action;
    /// Fills the rest of a machine word.
    Extension extension;
    /// The first move of its value.
    bool starts_value : 1;
    /// A second copy of some bytes, which the receiver does not read.
    bool is_spare : 1;
    /// The upper half of this word is padding. Loading it too would stall behind the narrower store
    /// that has often just written the lower half.
    bool is_half_padding : 1;
    /// The convention demands the extension, which is otherwise a courtesy.
    bool must_extend : 1;
    /// The value's home has room for a whole word here.
    bool owns_word : 1;
    bool is_floating : 1;
    /// The place is this register, or else `stack` bytes into the arguments' area.
    Register reg;
    std::uint16_t argument;
    std::uint32_t stack;
    std::uint32_t offset;
    std::uint32_t size;
    /// Counted from the start of the Frame.
    std::uint32_t home;
    std::uint32_t value_size;
    std::uint32_t value_align;

    [[nodiscard]] bool passes_address() const { return action == Action::address || action == Action::object; }
    [[nodiscard]] bool is_used_in_place() const { return action == Action::whole || action == Action::construct; }
};

/// Stack memory that one side needs during a call.
struct Frame {
    std::uint32_t size = 0;
    std::uint32_t align = 1;

    /// Returns the offset. Frames that outgrow the limit stay just past it, so that nothing overflows.
    std::uint32_t reserve(std::uint32_t bytes, std::uint32_t alignment) {
        const std::uint32_t start = align_up(size, alignment);
        size = std::min(start + bytes, limits::bytes + 1);
        align = std::max(align, alignment);
        return start;
    }
    friend bool operator==(Frame, Frame) = default;
};

/// Where a callback's record keeps what its handler needs, in bytes from the record's start.
struct RecordLayout {
    std::uint8_t handler = 0;
    std::uint8_t user = 0;
    /// A pointer that the handler takes before `result`, `args` and `user`; 0 for none.
    std::uint8_t leading = 0;
};

/// For records whose signature may change behind their Port's back. A callback goes on only if 32 bits in what
/// `leading` points to equal as many in its Port. Else it jumps through a word of that Port. All are offsets, and 0 for
/// no check.
struct PortCheck {
    std::uint8_t in_leading = 0;
    std::uint8_t in_port = 0;
    std::uint8_t way_out = 0;
};

/// What differs between the APIs that the runtime serves.
struct Client {
    RecordLayout record{};
    /// A call stores a narrow integer result as a whole word.
    bool widens_result = false;
    /// Callbacks take their trampolines' quick entry, which leaves the record in register 0, and makes no frame.
    bool enters_quickly = false;
    PortCheck check{};
};

/// How a call reaches a method. `this` is the first argument.
struct Dispatch {
    std::int32_t this_offset = 0;
    /// The function is this entry of the vtable that the adjusted `this` points to.
    std::optional<std::uint32_t> slot{};

    [[nodiscard]] bool is_plain() const { return this_offset == 0 && !slot; }
};

struct ResultMoves {
    std::array<Move, 4> storage;
    std::uint8_t count = 0;
    std::uint8_t x87_count = 0;
    Register returned_pointer{};
    /// In the callee's frame.
    std::uint32_t home = 0;
    std::uint32_t size = 0;
    std::uint32_t align = 1;

    [[nodiscard]] std::span<const Move> moves() const { return {storage.data(), count}; }
    [[nodiscard]] bool is_indirect() const { return count != 0 && storage[0].action == Action::address; }
    [[nodiscard]] bool is_direct() const { return count != 0 && !is_indirect(); }
};

/// Bits that say where x86's MMX registers are in use. They share their storage with the x87 stack.
enum MmxUse : std::uint8_t { mmx_arguments = 1, mmx_result = 2 };

/// A Plan as data moves, for both directions. It refers to no type.
///
///     caller's frame: | stack arguments | copies passed by address |
///     callee's frame: | args[]          | homes of the values      |
struct Recipe {
    std::span<const Move> arguments{};
    ResultMoves result;
    std::uint32_t argument_count = 0;
    std::uint32_t stack_bytes = 0;
    std::uint32_t stack_align = 0;
    std::uint32_t callee_pops = 0;
    Frame caller{};
    Frame callee{};
    /// The caller loads `constant` into this register, if it is one.
    Register constant_register{};
    std::uint8_t constant = 0;
    /// Of the widest vector register that carries a value; 0 for none.
    std::uint8_t vector_width = 0;
    std::uint8_t mmx_use = 0;
    std::uint8_t preserved_vector_bytes = 0;
    /// Only for messages.
    Convention convention{};
    RegisterSet preserved{};
    RegisterSet scratch{};
    /// One bit for each integer register that carries something in, and out.
    std::uint32_t integers_in = 0;
    std::uint32_t integers_out = 0;
    Dispatch dispatch{};
    Client client{};
};

/// How many moves the Plan's arguments take.
std::size_t count_moves(const Plan& plan);

/// Fills a fresh `recipe`, with the arguments' moves in `storage`, for a target whose pointers have
/// `word` bytes. False when a frame would pass the limits.
[[nodiscard]] bool make_recipe(const Plan& plan, std::uint32_t word, std::span<Move> storage, Recipe& recipe);

}  // namespace convoke
