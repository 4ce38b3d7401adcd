#pragma once

#include "model/target.hpp"

namespace clang {
class ASTContext;
}

namespace convoke {

/// Has Clang lay out classes as Microsoft's compiler does where the two are known to differ, also for `sizeof` and
/// `offsetof` in the source.
void follow_msvc_layout(clang::ASTContext& context, const Target& target);

}  // namespace convoke
