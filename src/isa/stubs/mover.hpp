#pragma once

#include "isa/stubs/writer.hpp"

namespace convoke::isa {

/// Moves of any size and alignment, none of which touches a byte past its value.
class Mover : public StubWriter {
protected:
    using StubWriter::StubWriter;
    ~Mover() = default;

    void load_word(Gpr to, Operand from);
    void store_word(Memory to, Operand from);
    /// The register that holds the operand: its own, or else `temporary`.
    Gpr in_register(Operand operand, Temporary& temporary);
    void store_address(Memory to, Memory of);

    /// All of a move's bytes, from one copy of its value to another.
    void copy(Memory to, Memory from, const Move& move);
    /// Whether the argument is a double that the stub's caller may have pushed in halves. A load of the whole
    /// would stall behind those stores, so `copy` reads it in halves too.
    [[nodiscard]] bool may_come_in_halves(const Move& move) const;
    /// A piece of the value at `from` to its register, whose number may be the base of `from`.
    void scatter(Move move, Memory from);
    /// A piece from its register, which this changes, to the value at `to`.
    void gather(const Move& move, Memory to);
    /// The same to a home, where it may be stored as a whole word.
    void gather_home(Move move, Memory home);

    /// Loads the result's registers as the stub's own caller expects them.
    void send_result(Memory from);
    /// Stores the registers that `callee` returned in.
    void receive_result(const Recipe& callee, Memory to);

private:
    /// The widest load or store that is safe on the piece.
    [[nodiscard]] std::uint32_t unit_of(const Move& move) const;
    [[nodiscard]] bool needs_staging(const Move& move) const;
    void load_bytes(Gpr to, Memory from, const Move& move);
    bool copy_halves(Memory to, Memory from);
    void copy_unrolled(Memory to, Memory from, std::uint32_t size, const Move& move);
};

}  // namespace convoke::isa
