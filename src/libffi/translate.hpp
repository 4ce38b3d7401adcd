#pragma once

#include <convoke/convoke.h>
#include <ffi.h>

#include "moves/recipe.hpp"

namespace convoke::libffi {

/// A new plan for the cif's ABI and types, or null when a type is bad or memory has run out.
convoke_plan* translate(const ffi_cif& cif);

/// Only a very large signature takes the heap. If that has run out, it fails, or else takes as much stack.
enum class Need : std::uint8_t { may_fail, must_succeed };

bool translate_on_stack(const ffi_cif& cif, Need need, void (*use)(const Recipe&, void*), void* context);

/// Runs `use` on a recipe that lies on the stack, and so nothing leaks if an exception or a longjmp passes through.
/// False when a type is bad.
template <typename Use>
bool with_translation(const ffi_cif& cif, Need need, Use use) {
    return translate_on_stack(
        cif, need, [](const Recipe& recipe, void* held) { (*static_cast<Use*>(held))(recipe); }, &use);
}

}  // namespace convoke::libffi
