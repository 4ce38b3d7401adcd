#pragma once

#include <string>

#include "model/target.hpp"
#include "model/type.hpp"

namespace clang {
class CXXRecordDecl;
}

namespace convoke {

/// As the target's compiler sees the class. Its implicit members must have been declared.
ClassTraits class_traits(const clang::CXXRecordDecl& record, std::span<const Field> fields, const Target& target);

/// Why a class is non-trivial for calls: what it declares itself, else the part that it has the trouble from.
std::string nontrivial_member(const clang::CXXRecordDecl& record, const Type& type);

}  // namespace convoke
