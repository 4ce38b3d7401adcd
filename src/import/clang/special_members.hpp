#pragma once

#include <memory>

#include "declaration/special_members.hpp"

namespace clang {
class CXXRecordDecl;
}

namespace convoke {

/// Null for a class that is copied as bytes and has no destructor, and under Microsoft's ABI, whose libraries are
/// never loaded. The class's implicit members are declared already.
std::shared_ptr<const SpecialMembers> special_members_of(const clang::CXXRecordDecl& record);

}  // namespace convoke
