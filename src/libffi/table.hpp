#pragma once

// A cif has a fixed size, may be copied, and is never destroyed. So plans are listed by content in
// a table that only grows, up to a cap, and the cif's `flags` leads to its row. Row 0 lists nothing: a
// cif that found no room has its types translated on each use.

#include <alloca.h>

#include <cstring>

#include "libffi/key.hpp"
#include "runtime/plan.hpp"

namespace convoke::libffi {

inline constexpr std::size_t max_rows = 1 << 15;
inline constexpr std::size_t max_listed_bytes = 24 << 20;

using Entry = void(ffi_cif* cif, void (*function)(), void* result, void** args);

struct alignas(64) Row {
    /// What ffi_call jumps to: with room for the result, and without.
    std::atomic<Entry*> entries[2];
    Key key;
    /// The cif's `bytes`.
    std::uint32_t stack_bytes;
    /// An older row with the same hash.
    std::uint16_t next;
    /// Null in row 0.
    const convoke_plan* plan;
    /// Where its closures arrive. Arm 32's gate reads it.
    const isa::Port* port;
};
static_assert(sizeof(Row) == 64);

#pragma GCC visibility push(hidden)
extern Row rows[max_rows];
/// The newest row for each hash.
extern std::atomic<std::uint16_t> buckets[1 << 13];
#pragma GCC visibility pop

/// Where an address fits `flags`, ffi_call need not find the table, which takes x86-32 a call.
inline constexpr bool flags_hold_address = sizeof(void*) == sizeof(unsigned);

inline Row& row_of(const ffi_cif& cif) {
    return flags_hold_address ? *std::bit_cast<Row*>(std::uintptr_t{cif.flags}) : rows[cif.flags];
}

inline void set_row(ffi_cif& cif, unsigned row) {
    cif.flags = flags_hold_address ? static_cast<unsigned>(std::bit_cast<std::uintptr_t>(&rows[row])) : row;
}

inline std::atomic<std::uint16_t>& bucket_of(const Key& key) { return buckets[key.hash() >> (64 - 13)]; }

/// 0 when it is not listed. Takes no lock.
inline unsigned find_row(const Key& key) {
    unsigned row = bucket_of(key).load(std::memory_order_acquire);
    while (row != 0 && rows[row].key != key) [[unlikely]]
        row = rows[row].next;
    return row;
}

/// Translates a cif that has no row yet, and lists it if there is room.
ffi_status add_row(ffi_cif& cif, Key key);

/// Aborts when memory has run out, because libffi's calls have no way to fail.
convoke_plan* translate_unlisted(const ffi_cif& cif);

/// Runs `use` on the cif's recipe. Nothing leaks if an exception or a longjmp passes through.
template <typename Use>
void with_recipe(const ffi_cif& cif, Use use) {
    if (const convoke_plan* listed = row_of(cif).plan) return use(listed->recipe);
    convoke_plan* plan = translate_unlisted(cif);
    Recipe recipe = plan->recipe;
    auto* moves = static_cast<Move*>(alloca(recipe.arguments.size_bytes() + 1));
    std::ranges::copy(recipe.arguments, moves);
    recipe.arguments = {moves, recipe.arguments.size()};
    convoke_plan_free(plan);
    use(recipe);
}

// The entries of rows, in calls.cpp.
Entry call_until_compiled, call_unlisted, call_discarding_result;

/// Row 0's Port, in closures.cpp.
const isa::Port* unlisted_port();

/// Where a cif's closures arrive. A program may prepare them before the cif, which is zeroed until then.
inline const isa::Port* port_of(const ffi_cif& cif) { return cif.flags == 0 ? unlisted_port() : row_of(cif).port; }

}  // namespace convoke::libffi
