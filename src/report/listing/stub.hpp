#pragma once

#include <string>
#include <vector>

#include "isa/stubs.hpp"
#include "report/listing/bridge.hpp"

namespace convoke::listing {

struct Instruction {
    enum class Flow : std::uint8_t { onward, loop, call, tail_call };

    std::string mnemonic;
    /// For any flow but `onward`, the target is left out.
    std::string operands;
    Flow flow = Flow::onward;
    /// The next `loop` comes back here.
    bool starts_loop = false;
    std::uint32_t position = 0;
};

/// Instructions with one purpose.
struct Run {
    isa::Purpose purpose;
    std::uint32_t argument;
    std::vector<Instruction> instructions{};
};

struct Saved {
    Register reg;
    /// From the frame pointer.
    std::int32_t offset;
};

/// What the runtime would compile, as text without symbols.
struct Stub {
    std::vector<Run> runs;
    /// From the highest address down.
    std::vector<Saved> saved{};
    isa::Shape shape{};
    isa::Processor processor{};
    /// At least so many bytes from the stack pointer up are the frame's own.
    std::uint32_t room = 0;
    /// The `argument` of the call's run is a free register.
    bool calls_through_register = false;

    [[nodiscard]] RegisterSet saved_set(Architecture architecture) const;
};

enum class Syntax : std::uint8_t { att, intel };

struct Style {
    /// Only x86 has a choice.
    Syntax syntax = Syntax::att;
    bool is_position_independent = true;
};

/// Whether `@GOT` may follow the symbol. GNU as looks for that before it looks for quotes.
inline bool takes_suffix(std::string_view symbol) { return symbol.find_first_of("@;,") == std::string_view::npos; }

/// The instructions of code that our own encoders wrote, with their loops found.
std::vector<Instruction> disassemble(std::span<const std::byte> code, Architecture architecture, Syntax syntax);

/// Throws InputError when a move has no instruction.
Stub compile(const Bridge& bridge, Style style);

}  // namespace convoke::listing
