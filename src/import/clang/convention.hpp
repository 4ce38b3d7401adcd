#pragma once

#include <clang/AST/TypeLoc.h>

#include "import/clang/unit.hpp"

namespace convoke {

/// The declaration's own parameter list, if it has one and not just a typedef's name.
clang::FunctionTypeLoc written_function(const clang::NamedDecl& declaration);

/// Gives `signature` the convention as it is written, which Clang's canonical type forgets where it has no effect.
/// Returns a decompiler's notation, if any declaration has one.
const pasted::CustomNotation* read_convention(const Unit& unit, const clang::NamedDecl& declaration,
                                              const clang::FunctionType& type, Signature& signature);

}  // namespace convoke
