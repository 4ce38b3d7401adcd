#pragma once

#include "declaration/declaration.hpp"
#include "import/pasted/custom_notation.hpp"

/// What a decompiler's notation adds to a function that Clang has read without it.
namespace convoke {

/// `__usercall __spoils<ecx> f@<eax>`.
std::string name_in_notation(const std::string& name, const pasted::CustomNotation& notation);

/// `K::~K` for the static method that stood in for it.
std::string without_structor_marks(std::string name);

/// Sets the convention, its places and the link names. `owner` must last as long as the function.
/// Throws Unsupported.
void apply_notation(Declaration& function, const pasted::CustomNotation& notation, pasted::OwnedPlaces& owner,
                    bool has_stand_in);

/// The notation lends 32-bit targets an `__int128`, which no convention of theirs passes. Throws Unsupported.
void refuse_borrowed_int128(const Declaration& function);

}  // namespace convoke
