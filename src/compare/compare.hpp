#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "declaration/call.hpp"

namespace convoke {

/// One of a Plan's values.
struct ValueId {
    enum class Role : std::uint8_t { none, parameter, result, result_pointer };

    Role role = Role::none;
    /// Into `Plan::params`.
    std::uint32_t index = 0;

    explicit constexpr operator bool() const { return role != Role::none; }
    friend constexpr bool operator==(ValueId, ValueId) = default;
};

constexpr ValueId parameter_id(std::size_t index) {
    return {ValueId::Role::parameter, static_cast<std::uint32_t>(index)};
}
inline constexpr ValueId result_id{ValueId::Role::result};
inline constexpr ValueId result_pointer_id{ValueId::Role::result_pointer};

/// The result stands for its hidden pointer too.
constexpr const Value& value_of(const Plan& plan, ValueId id) {
    return id.role == ValueId::Role::parameter ? plan.params[id.index] : plan.result;
}

/// What the sender left in some bytes.
enum class Content : std::uint8_t { garbage, value, address, sign_extension, zero_extension };

/// Bytes that a reader takes from one place and that have one origin.
struct Transfer {
    /// `offset` and `size` count in the reader's value, or in its address when it is indirect.
    Piece place;
    Content content = Content::garbage;
    /// The other side's value, and the first of its bytes that arrives here.
    ValueId source{};
    std::uint32_t source_offset = 0;
};

/// What one value receives. The callee reads parameters, and the caller the result.
struct Reading {
    ValueId reader;
    /// In order of offset.
    std::vector<Transfer> transfers{};
    /// The other side's value that the reader means to receive, if there is one.
    ValueId counterpart{};
    /// The reader gets its counterpart's value.
    bool is_intact = true;
};

/// The moments of a call, in order.
enum class Moment : std::uint8_t { link, arguments, call, body, result, ret, after };

enum class Fault : std::uint8_t {
    different_architecture,
    /// One side's arguments have no machine places.
    not_native,

    /// The reader gets nothing that the sender wrote.
    garbage,
    /// The reader gets bytes of other values, or its own out of order.
    misplaced,
    value_as_address,
    address_as_value,
    /// One side passes an object by address, and the other a pointer to such an object.
    pointer_for_object,
    /// The reader takes more bytes than were sent.
    wider,
    /// The reader takes the low bytes only.
    narrower,
    /// The reader relies on an extension that the sender omits or does the other way.
    extension,
    /// The right bytes, read as another kind of thing: an integer as a float.
    representation,
    /// A struct whose members lie differently on the two sides.
    layout,
    /// The reader takes the first members of a struct, and no more.
    leading_members,
    /// Pointers agree, but what they lead to does not.
    pointee,
    /// A function that one side hands to the other is not called as it expects.
    callback,
    /// One side sees a union, filler or plain bytes where the other has members.
    opaque,
    /// One side passes a struct, and the other its members one by one.
    regrouped,
    /// An x87 register turns one width of float into another.
    float_converted,
    signedness,
    /// An integer as a pointer of the same size, or the reverse.
    pointer_as_integer,
    /// Nobody reads a value that was sent.
    unread,
    /// Only one side has a hidden result pointer, or they place it differently.
    result_pointer,
    /// One side spells the other's hidden result pointer as a parameter.
    explicit_result_pointer,
    /// The caller may use the result's address, which the callee does not hand back.
    returned_pointer,

    /// System V's `al` is unset or too low.
    constant,
    shadow_space,
    stack_alignment,
    clobbered_registers,
    destroyed_twice,
    never_destroyed,
    /// One side copies bytes where the other constructs an object.
    copied_bitwise,
    x87_overflow,
    x87_underflow,
    stack_drift,
    /// Something that a side leaves open, or that is only worth a note.
    other,
};

/// What can give a wrong value, a wrong address or a broken stack is a mismatch: its harm is certain. It is unknown
/// where that depends on something that neither declaration says. `diff` then has a note, and `check` is undecided.
enum class Harm : std::uint8_t { none, unknown, certain };

/// One way in which the two sides differ.
struct Difference {
    /// What it is about: a parameter's name, `result`, `stack`, `al`, a conversion such as `%d`.
    std::string value{};
    /// What happens, in one sentence without a full stop. A Comparison has no words yet.
    std::string message{};
    /// What follows from it, or the rule behind it. May be empty.
    std::string why{};
    Moment moment = Moment::arguments;
    ValueId caller_value{};
    ValueId callee_value{};
    /// In a format's report: which of its conversions this is the verdict on.
    std::optional<std::size_t> conversion{};

    Fault fault = Fault::other;
    Harm harm = Harm::none;
    /// For `clobbered_registers`.
    RegisterSet registers{};
    /// For what lies behind a pointer: how it is reached, as in `hooks->done(code)`.
    std::string path{};
    /// The structs that hold the difference, as the outermost caller and callee have them.
    std::array<const Type*, 2> records{};
    /// The first byte that the sides see differently.
    std::uint32_t offset = 0;

    [[nodiscard]] bool is_harmless() const { return harm != Harm::certain; }
};

inline Difference harmful(Fault fault, bool is_so = true) {
    return {.fault = fault, .harm = is_so ? Harm::certain : Harm::none};
}
inline Difference harmless(Fault fault) { return {.fault = fault}; }

struct Comparison {
    /// One for each of the callee's parameters. Empty when the sides cannot call each other at all.
    std::vector<Reading> params{};
    /// When the callee expects a hidden result pointer.
    std::optional<Reading> result_pointer{};
    /// When the caller expects a result.
    std::optional<Reading> result{};
    /// Bytes by which the caller's stack pointer is too high after the call; negative when too low.
    std::int32_t stack_drift = 0;
    /// In order of moment.
    std::vector<Difference> differences{};

    [[nodiscard]] bool is_compatible() const { return std::ranges::all_of(differences, &Difference::is_harmless); }
};

/// Which of the caller's values each of the callee's is meant to receive.
struct Pairing {
    struct Intent {
        ValueId counterpart{};
        /// The callee does not use the parameter, so anything may arrive.
        bool is_unused = false;
    };
    /// One for each of the callee's parameters.
    std::vector<Intent> params{};
    ValueId result_pointer{};
};

/// First with first, and so on. A pointer in the place of the other side's hidden result pointer
/// pairs with that, as bindings spell it.
Pairing pair_by_position(const Plan& caller, const Plan& callee);

/// What happens, byte by byte, when `caller` calls `callee`. compare/diff.hpp puts it into words.
Comparison compare(const Call& caller, const Call& callee, const Pairing& pairing);

inline Comparison compare(const Call& caller, const Call& callee) {
    return compare(caller, callee, pair_by_position(caller.plan, callee.plan));
}

}  // namespace convoke
