#pragma once

// Compiles Recipes, for any instruction set, through its Assembler.

#include "isa/assembler.hpp"
#include "moves/recipe.hpp"

namespace convoke::isa {

/// Generated code has one of these frames, each in an arena under its own static unwind entry.
///
///     saving: | saved frame pointer | header | integer registers | vector registers | the rest
///
/// Addresses fall to the right. The registers are all that the platform's C convention preserves but the
/// frame pointer, highest number first; the vector ones start at a multiple of their size.
enum class Shape : std::uint8_t { leaf, framed, saving };
inline constexpr std::size_t shape_count = 3;

/// Position-independent code. It is empty when the buffer is too small or a move has no encoding.
struct Code {
    std::span<const std::byte> bytes;
    Shape shape;
};

/// What the instructions from some position on are for.
enum class Purpose : std::uint8_t {
    enter,
    allocate,
    save,
    probe_stack,
    /// Moves the stub's own pointers out of the way.
    keep,
    receive_argument,
    receive_result_pointer,
    /// Writes an entry of a handler's `args`.
    list_argument,
    send_argument,
    send_result_pointer,
    send_constant,
    dispatch,
    prepare_handler,
    call,
    receive_result,
    send_result,
    restore,
    leave,
};

/// Follows the writing of a listing. The writer makes several passes, and each starts with `enter`.
class Listener {
public:
    virtual void note(std::size_t position, Purpose purpose, std::uint32_t argument) = 0;
    /// The register, as wide as it is saved, now lies at this offset from the frame pointer.
    virtual void note_saved(Register reg, std::int32_t offset) = 0;

protected:
    ~Listener() = default;
};

/// Code with unwind entries, for stubs that have none. A relay lives in its stub's frame, which has two more words:
///
///     | saved frame pointer | header | the function | where to go on | saved registers, and the rest
///
/// It calls the function, and its entry describes the stub's frame as its own. So unwinders never meet the stub.
struct Relays {
    const void* framed = nullptr;
    const void* saving = nullptr;
};

struct Setting {
    Assembler& code;
    /// Of `plain_signature`, in the platform's C convention.
    const Recipe& plain;
    /// Makes the stub a listing: an ordinary function, which calls its callee by a symbol, has no record,
    /// and saves only what it must. A listed caller and handler both take `(result, args)`.
    Listener* listener = nullptr;
    /// A listing's call by symbol needs a free register, whose number is the `argument` of its note.
    bool calls_through_register = false;
    /// If they are given, the stub calls through them.
    Relays relays{};
};

/// `void (void*, void*, void*, void*)`, the type of calls' entries and of handlers.
Signature plain_signature(std::uint32_t word);

/// A `convoke_entry`, which ignores its first parameter.
Code write_call(const Setting& setting, const Recipe& callee);

/// Where a guarded call keeps its first parameter, its function, its result's address and its `checker`: in
/// that order down from `slots` below the frame pointer, with `depth` bytes to leave alone.
struct GuardLayout {
    std::uint32_t slots;
    std::uint32_t depth;
    /// Of the checker's address, in what the first parameter points to.
    std::uint32_t checker;
};

/// The same, but it saves every register, and has the checker make the call.
Code write_guarded_call(const Setting& setting, const Recipe& callee, const GuardLayout& layout);

/// How many rows one turn of a batch's loop calls. Beside a short call, the loop's own branch shows.
inline std::size_t rows_in_a_turn(const Recipe& callee) {
    return callee.arguments.size() <= 8 && callee.caller.size <= 128 ? 8 : 1;
}

/// `void (size_t turns, function, const convoke_column* columns)`, for one turn or more. The results' column
/// comes first, and each column starts a row early.
Code write_batch(const Setting& setting, const Recipe& callee);

/// What a trampoline jumps to.
Code write_callback(const Setting& setting, const Recipe& caller);

/// Where an adapter's record keeps its function and its bound values, in bytes from its start.
struct AdapterLayout {
    std::uint32_t function = 0;
    /// For each of the callee's arguments, or empty. 0 stands for the caller's next argument.
    std::span<const std::uint32_t> bound{};
};

/// The same, to pass a call on. The two sides' values have the same sizes.
Code write_adapter(const Setting& setting, const Recipe& caller, const Recipe& callee, const AdapterLayout& layout);

}  // namespace convoke::isa
