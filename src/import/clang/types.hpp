#pragma once

#include <clang/AST/Type.h>

#include <deque>
#include <functional>
#include <stdexcept>
#include <unordered_map>

#include "declaration/special_members.hpp"
#include "import/clang/unit.hpp"

namespace clang {
class FieldDecl;
class MemberPointerType;
class RecordDecl;
}  // namespace clang

namespace convoke {

/// Why one function has no signature.
struct Unsupported : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Whether the class was made up to hold a method that came without it.
bool is_stand_in(const clang::RecordDecl& record);

/// A type as people write it, with the declarator `name` in its place.
std::string spell(clang::QualType type, const clang::ASTContext& context, const std::string& name = {});

/// Turns Clang's types into the model's, each once.
class TypeReader {
public:
    TypeReader(Unit& unit, const Target& target, TypeStorage& storage)
        : unit_(unit), context_(unit.context()), target_(target), storage_(storage) {}

    /// Throws Unsupported.
    const Type* read(clang::QualType type);
    /// Fills in what pointers lead to. That comes last, because a struct may point to itself.
    /// `read_callback` is given each pointer to a function.
    void read_pointees(const std::function<const Declaration*(clang::QualType)>& read_callback);

private:
    const Type* convert(clang::QualType type, std::uint32_t depth);
    Type shape(clang::QualType type, TypeOrigin& origin, std::uint32_t depth);
    Type record(const clang::RecordDecl& declaration, TypeOrigin& origin, std::uint32_t depth);
    void add_class_parts(const clang::CXXRecordDecl& declaration, std::vector<Field>& fields, std::uint32_t depth);
    const Type* base_part(const clang::CXXRecordDecl& base, std::uint32_t depth);
    Type member_pointer(const clang::MemberPointerType& pointer);

    Unit& unit_;
    clang::ASTContext& context_;
    Target target_;
    TypeStorage& storage_;
    clang::QualType outermost_;
    std::unordered_map<const void*, const Type*> known_;
    std::vector<std::pair<TypeOrigin*, const void*>> pending_pointers_;
};

/// As the target's compiler sees the class. Its implicit members must have been declared.
ClassTraits class_traits(const clang::CXXRecordDecl& record, std::span<const Field> fields, const Target& target);

/// Why a class is non-trivial for calls: what it declares itself, else the part that it has the trouble from.
std::string nontrivial_member(const clang::CXXRecordDecl& record, const Type& type);

/// Null for a class that is copied as bytes and has no destructor, and under Microsoft's ABI, whose libraries are
/// never loaded. The class's implicit members are declared already.
std::shared_ptr<const SpecialMembers> special_members_of(const clang::CXXRecordDecl& record);

}  // namespace convoke
