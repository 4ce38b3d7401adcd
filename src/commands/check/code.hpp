#pragma once

#include "binary/binary.hpp"
#include "commands/check/report.hpp"
#include "lower/fit.hpp"
#include "symbols/name.hpp"

namespace convoke::check {

inline constexpr Type byte_type = scalar_type(Kind::unsigned_integer, 1, 1);
inline constexpr Type bytes_type{.kind = Kind::array, .size = 128, .count = 128, .element = &byte_type};
inline constexpr Field bytes_field{.type = &bytes_type, .name = "padding"};
/// Every convention returns this through a hidden pointer.
inline constexpr Type unknown_struct{.kind = Kind::struct_type, .size = 128, .fields = {&bytes_field, 1}};

/// What a binary shows of one function, short of its types.
struct Sighting {
    const Binary& binary;
    const Symbol& symbol;
    std::optional<CodeEvidence> code{};
    /// What the symbol's decoration says, if anything.
    std::optional<SymbolName> name{};
    Binding::Lookup lookup{};
    /// The caller derives the decorated name from its declaration, so another decoration is not found.
    bool must_match_name = false;
};

/// One thing that the binary does and that a callee of the declared signature would not.
struct Contradiction {
    enum class Of : std::uint8_t { name, stack, argument, result };

    Of of;
    std::string subject;
    std::string message;
    /// Of the instruction that shows it.
    std::optional<std::uint64_t> address{};
    /// The place that nobody sets, unless it is an argument register that the code follows as an address.
    std::optional<Read> stray{};
};

inline bool is_at(const Read& read, const Piece& piece) {
    if (!piece.reg || read.reg.bank != piece.reg.bank) return !piece.reg && !read.reg && read.stack == piece.stack;
    // On Arm 32, `d1` starts with `s2`.
    const bool is_single = read.reg.bank == Bank::vector && read.reg.width == 4;
    return read.reg.number == piece.reg.number * (is_single ? piece.reg.width / 4 : 1);
}

inline bool holds(RegisterSet set, Register reg, const Target& target) {
    RegisterSet own;
    add_register(own, reg, target.architecture);
    return (set.integer & own.integer) != 0 || (set.vector & own.vector) != 0;
}

inline bool is_unread(const Value& value, const Sighting& sighting) {
    const auto is_of_value = [&](const Read& read) { return is_at(read, value.pieces()[0]); };
    return sighting.code && value.piece_count != 0 && std::ranges::none_of(sighting.code->reads, is_of_value);
}

std::vector<Contradiction> contradictions(const Call& call, const Sighting& sighting);

/// Whether the C++ name that the caller links to says all that bears on the call. It then outranks the code.
bool is_settled_by_name(const Call& call, const Sighting& sighting);

/// Empty when the code shows that it leaves a result where the caller looks for one.
std::string doubt_about_result(const Call& call, const CodeEvidence& code);

/// Why code that does not contradict the declaration does not bear it out either. Empty when it does.
std::string what_code_leaves_open(const Call& call, const Sighting& sighting);

/// The signature nearest to the declared one that the binary does not contradict, if one is found.
std::optional<Call> repair(const Call& declared, const Sighting& sighting);

/// The contradictions as findings, with a repaired declaration.
Verdict hold_against_code(const Import& declared, const Sighting& sighting);

}  // namespace convoke::check
