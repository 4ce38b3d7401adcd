#include <bit>

#include "isa/gates.hpp"

namespace convoke::isa {

bool has_vectors_of(std::uint32_t width) { return width <= 8; }

bool runs_generated_code() { return true; }

bool unwinds_arenas() { return true; }

extern "C" [[gnu::visibility("hidden")]] const std::array<std::uint32_t, sizeof(Trampoline) / 4>
    convoke_model_trampoline;

Trampoline trampoline_for(std::int32_t distance) {
    // The model starts with auipc and ld, whose immediates are 0. That of ld is signed.
    auto instructions = convoke_model_trampoline;
    instructions[0] |= static_cast<std::uint32_t>(distance + 0x800) & ~0xfffU;
    instructions[1] |= static_cast<std::uint32_t>(distance) << 20;
    return std::bit_cast<Trampoline>(instructions);
}

}  // namespace convoke::isa
