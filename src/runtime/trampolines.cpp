// The fixed trampolines in the library's text come first. After them, blocks are mapped as needed:
//
//     | trampoline 0, 1, … (executable) | slot 0, 1, … (writable) | the older block's slots |
//
// A block's first trampoline is never given out. UBSan's function check, and the like, read the bytes before a
// function.

#include "runtime/trampolines.hpp"

#include <bit>
#include <cstring>

#include "runtime/code_cache.hpp"

namespace convoke {
namespace {

constexpr std::size_t slots_per_block = 8192;
constexpr std::size_t code_bytes = slots_per_block * sizeof(isa::Trampoline);
/// Blocks start at multiples of their size, so a slot's address leads to its block.
constexpr std::size_t block_bytes = std::bit_ceil(code_bytes + (slots_per_block + 1) * sizeof(Slot));

Slot* fixed_slots() { return reinterpret_cast<Slot*>(isa::convoke_fixed_slots); }

Slot* free_slots;
/// Slots that were never used, in the newest block, or else among the fixed ones.
Slot* newest_block;
std::size_t used;
std::size_t taken;

Slot* older_than(const Slot* block) { return static_cast<Slot*>(block[slots_per_block].record); }

convoke_status add_block() {
    std::byte* block = os::map_aligned(block_bytes);
    if (block == nullptr) return CONVOKE_OUT_OF_MEMORY;
    for (std::size_t i = 0; i < slots_per_block; ++i) {
        const std::size_t start = i * sizeof(isa::Trampoline);
        const auto trampoline = isa::trampoline_for(static_cast<std::int32_t>(code_bytes + i * sizeof(Slot) - start));
        std::memcpy(block + start, &trampoline, sizeof trampoline);
    }
    if (!os::publish_code(block, {block, code_bytes})) {
        os::unmap({block, block_bytes});
        return CONVOKE_NO_EXECUTABLE_MEMORY;
    }
    auto* slots = reinterpret_cast<Slot*>(block + code_bytes);
    slots[slots_per_block].record = newest_block;
    os::in_order();
    newest_block = slots;
    os::in_order();
    used = 1;
    return CONVOKE_OK;
}

/// For when the library is unloaded, after its program's own destructors. It also runs at exit, when
/// other threads may go on: so blocks stay while any callback lives, and new ones can still be made.
[[gnu::destructor(101)]] void unmap_blocks() {
    if constexpr (os::has_executable_memory) {
        const os::Lock lock(os::Lock::Patience::give_up);
        if (!lock || taken != 0) return;
        while (Slot* slots = newest_block) {
            newest_block = older_than(slots);
            os::unmap({reinterpret_cast<std::byte*>(slots) - code_bytes, block_bytes});
        }
        free_slots = nullptr;
        used = 0;
    }
}

}  // namespace

convoke_status take_slot(const os::Lock& /*held*/, Slot** out) {
    if (free_slots != nullptr) {
        *out = free_slots;
        free_slots = static_cast<Slot*>(free_slots->record);
        os::in_order();
        ++taken;
        return CONVOKE_OK;
    }
    if (used == (newest_block != nullptr ? slots_per_block : CONVOKE_FIXED_TRAMPOLINES)) {
        if (!os::has_executable_memory || stays_interpreted) return CONVOKE_NO_EXECUTABLE_MEMORY;
        if (const convoke_status status = add_block()) return status;
    }
    *out = (newest_block != nullptr ? newest_block : fixed_slots()) + used++;
    ++taken;
    return CONVOKE_OK;
}

void return_slot(const os::Lock& /*held*/, Slot* slot) {
    *slot = {.record = free_slots};
    os::in_order();
    free_slots = slot;
    --taken;
}

const void* trampoline_of(const Slot* slot) {
    const auto address = reinterpret_cast<std::uintptr_t>(slot);
    const std::size_t fixed_index = (address - reinterpret_cast<std::uintptr_t>(fixed_slots())) / sizeof(Slot);
    if (fixed_index < CONVOKE_FIXED_TRAMPOLINES) return isa::convoke_fixed_trampolines[fixed_index];
    const std::size_t in_block = address % block_bytes;
    const std::byte* block = reinterpret_cast<const std::byte*>(slot) - in_block;
    return block + (in_block - code_bytes) / sizeof(Slot) * sizeof(isa::Trampoline);
}

}  // namespace convoke
