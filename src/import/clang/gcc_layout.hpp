#pragma once

#include "model/target.hpp"
#include "model/type.hpp"

namespace clang {
class ASTContext;
class FieldDecl;
}  // namespace clang

namespace convoke {

/// Has Clang lay out bit-fields as the target's compiler does. MinGW's GCC and Clang each imitate
/// Microsoft's layout, and differ on unions and on packed structs.
void follow_gcc_layout(clang::ASTContext& context, const Target& target);

/// As if the member had an `alignas`.
void add_alignment(clang::FieldDecl& field, std::uint64_t bytes);

/// G++ reuses the tail padding of any base that holds a [[no_unique_address]] member; Clang does not.
bool gcc_would_fill_padding(std::span<const Field> fields);

}  // namespace convoke
