#pragma once

#include "model/target.hpp"
#include "model/type.hpp"

namespace clang {
class ASTContext;
}

namespace convoke {

/// Has Clang lay out bit-fields as the target's compiler does. MinGW's GCC and Clang each imitate
/// Microsoft's layout, and differ on unions and on packed structs.
void follow_gcc_layout(clang::ASTContext& context, const Target& target);

/// G++ reuses the tail padding of any base that holds a [[no_unique_address]] member; Clang does not.
bool gcc_would_fill_padding(std::span<const Field> fields);

}  // namespace convoke
