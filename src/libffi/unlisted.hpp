#pragma once

// Signatures that have no row. The recipes of the latest are kept in a ring, and the others are translated anew.

#include "libffi/table.hpp"
#include "libffi/translate.hpp"

namespace convoke::libffi {

/// Allocates the ring. Without it, nothing is remembered.
void make_room_to_remember();
/// Never waits, and so may not do it.
void remember(const Key& key, const ffi_cif& cif, const Recipe& recipe);
/// Sets the cif's `flags` and `bytes`, if its key is remembered.
bool recall_cif(const Key& key, ffi_cif& cif);

void use_unlisted(const ffi_cif& cif, void (*use)(const Recipe&, void*), void* context);

/// Runs `use` on the cif's recipe. It needs no heap, and nothing leaks if an exception or a longjmp passes through.
template <typename Use>
void with_recipe(const ffi_cif& cif, Use use) {
    if (const convoke_plan* listed = row_of(cif).plan) return use(listed->recipe);
    use_unlisted(cif, [](const Recipe& recipe, void* held) { (*static_cast<Use*>(held))(recipe); }, &use);
}

}  // namespace convoke::libffi
