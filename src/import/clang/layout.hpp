#pragma once

#include "model/target.hpp"
#include "model/type.hpp"

namespace clang {
class ASTContext;
class FieldDecl;
class RecordDecl;
}  // namespace clang

namespace convoke {

/// Has Clang lay out bit-fields as the target's compiler does. MinGW's GCC and Clang each imitate
/// Microsoft's layout, and differ on unions and on packed structs.
void follow_gcc_layout(clang::ASTContext& context, const Target& target);

/// As if the member had an `alignas`.
void add_alignment(clang::FieldDecl& field, std::uint64_t bytes);

/// G++ reuses the tail padding of any base that holds a [[no_unique_address]] member; Clang does not.
bool gcc_would_fill_padding(std::span<const Field> fields);

/// Has Clang lay out classes as Microsoft's compiler does where the two are known to differ, also for `sizeof` and
/// `offsetof` in the source.
void follow_msvc_layout(clang::ASTContext& context, const Target& target);

bool is_packed_member(const clang::FieldDecl& field);

/// The most bits that `#pragma pack` or its flag let a member be aligned to.
unsigned pack_limit(const clang::RecordDecl& record);

}  // namespace convoke
