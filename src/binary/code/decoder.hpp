#pragma once

#include <llvm/MC/MCInstrDesc.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "binary/code/instruction.hpp"
#include "model/target.hpp"

namespace convoke::binary {

/// One of LLVM's registers, in cells.
struct Place {
    /// The first of `cells`.
    Cell cell = cell::zero;
    std::uint8_t width = 0;
    /// x86's `ah`: it does not start at the cell's low end.
    bool is_high = false;
    /// `rip`. Arm 32's `pc` is an integer cell too.
    bool is_program_counter = false;
    bool is_flags = false;
    Cells cells = 0;
};

struct Operand {
    bool is_register = false;
    bool is_written = false;
    /// A source that is also the destination.
    bool is_tied = false;
    Place place{};
    std::int64_t value = 0;
};

/// What LLVM's description says of every instruction with one opcode.
struct Opcode {
    const llvm::MCInstrDesc& facts;
    /// `ADD32rm`.
    std::string_view name{};
    /// The first instruction seen with this opcode, without any prefix. Only on x86 is its first word fixed.
    std::string sample{};
    std::vector<Place> implicit_reads{};
    std::vector<Place> implicit_writes{};
    /// The first operand that is part of an address, and how many are.
    std::size_t first_address_operand = 0;
    std::size_t address_operands = 0;
};

struct Decoded {
    const Opcode* opcode = nullptr;
    std::uint8_t size = 0;
    /// Without Arm 32's predicate, which is `condition`.
    std::vector<Operand> operands{};
    Condition condition = Condition::always;
    /// Of a direct jump or call.
    std::optional<std::uint64_t> target{};
};

/// LLVM's disassembler and instruction descriptions for one instruction set.
class Decoder {
public:
    /// Made on first use and kept, since an archive has thousands of members.
    static Decoder& of(const Target& target, bool is_thumb);

    Decoder(const std::string& triple, const std::string& features);
    ~Decoder();

    /// Null for bytes that are no instruction. Valid until the next call. Thumb's decoder remembers
    /// an `it`, so the instructions that it governs must be decoded next.
    const Decoded* decode(std::span<const std::uint8_t> bytes, std::uint64_t address);
    /// The instruction last decoded, with its target as an address. x86 is in Intel's syntax.
    [[nodiscard]] std::string text() const;
    /// Makes Thumb's decoder forget an `it`.
    void reset();
    /// The register that `text` calls so, or null.
    [[nodiscard]] const Place* place_named(std::string_view name) const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace convoke::binary
