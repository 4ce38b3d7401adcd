#pragma once

// A cif has a fixed size, may be copied, and is never destroyed. So plans are listed by content in a table that only
// grows, up to a cap, and the cif's `flags` leads to its row. Two rows without a plan serve the cifs that found no
// room: that of habits.hpp, and that of unlisted.hpp.

#include "libffi/key.hpp"
#include "runtime/plan.hpp"

namespace convoke::libffi {

inline constexpr std::size_t max_rows = (1 << 15) + 1;
inline constexpr std::size_t max_listed_bytes = 27 << 20;

using Entry = void(ffi_cif* cif, void (*function)(), void* result, void** args);
using Receiver = void(isa::Registers& registers, std::byte* stack, isa::Port& port, void* record);

/// A closure arrives at a Port that leads through its cif to that of its row. On x86-64 it saves that jump: it starts
/// at the row that the cif had when the closure was prepared, whose code sees whether that is still so.
inline constexpr bool closures_check_row = runs_on(Architecture::x86_64);

extern "C" [[gnu::visibility("hidden")]] const std::byte convoke_row_gate[];

/// One allocation, with its key's earlier words after it.
struct Row {
    /// Where its closures arrive. The gates count on its being first.
    isa::Port port;
    /// What ffi_call jumps to: with room for the result, and without.
    std::atomic<Entry*> entries[2];
    /// For a closure whose cif has left this row.
    const void* way_out = convoke_row_gate;
    Key key{};
    /// The cif's.
    unsigned bytes = 0;
    unsigned flags = 0;
    /// An older row with the same hash.
    const Row* next = nullptr;
    const convoke_plan* plan = nullptr;
};

#pragma GCC visibility push(hidden)
extern "C" Row* convoke_rows[];
/// The newest row for each hash.
extern std::atomic<const Row*> buckets[1 << 13];
#pragma GCC visibility pop

/// Where an address fits `flags`, ffi_call need not find the table, which takes x86-32 a call.
inline constexpr bool flags_hold_address = sizeof(void*) == sizeof(unsigned);

inline Row& row_of(const ffi_cif& cif) {
    return *(flags_hold_address ? std::bit_cast<Row*>(std::uintptr_t{cif.flags}) : convoke_rows[cif.flags]);
}

inline void set_row(ffi_cif& cif, unsigned flags, unsigned bytes) {
    cif.bytes = bytes;
    cif.flags = flags;
}

inline std::atomic<const Row*>& bucket_of(const Key& key) { return buckets[key.hash() >> (64 - 13)]; }

/// Null when it is not listed. Takes no lock.
inline const Row* find_row(const Key& key) {
    const Row* row = bucket_of(key).load(std::memory_order_acquire);
    while (row != nullptr && row->key != key) [[unlikely]]
        row = row->next;
    return row;
}

/// Translates a cif that has no row yet, and lists it if there is room.
ffi_status add_row(ffi_cif& cif, Key key);

/// For a Port that serves every signature. A soft-float processor may lack the registers of one ABI.
inline std::uint8_t any_vector_width() {
    constexpr std::uint8_t width = describe(static_cast<ffi_abi>(FFI_LAST_ABI - 1)).vector_width;
    return isa::has_vectors_of(width) ? width : 0;
}

// What rows lead to, in calls.cpp and closures.cpp.
Entry call_until_compiled, call_unlisted, call_discarding_result;
Receiver receive_closure, receive_unlisted;

}  // namespace convoke::libffi
