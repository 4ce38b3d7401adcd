#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Mangle.h>
#include <fmt/format.h>

#include "import/clang/types.hpp"

namespace convoke {
namespace {

using clang::CXXMethodDecl;
using clang::CXXRecordDecl;

/// G++ judges a class by its parts, without working out which constructors it would really get.
void adjust_for_gcc(const CXXRecordDecl& record, std::span<const Field> fields, ClassTraits& traits) {
    for (const Field& field : fields) {
        const Type* part = &without_arrays(*field.type);
        traits.nontrivial_move = traits.nontrivial_move || part->traits.nontrivial_move;
        traits.nontrivial_copy = traits.nontrivial_copy || part->traits.nontrivial_copy;
    }
    if (traits.no_copy && !record.hasUserDeclaredCopyConstructor() && !record.hasUserDeclaredMoveOperation()) {
        traits.no_copy = false;
        traits.nontrivial_copy = traits.nontrivial_copy || record.hasNonTrivialCopyConstructor();
    }
}

/// A copy or move constructor or a destructor that calls can use.
bool is_usable_special_member(const CXXMethodDecl& method) {
    const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&method);
    const bool is_special =
        constructor != nullptr ? constructor->isCopyOrMoveConstructor() : llvm::isa<clang::CXXDestructorDecl>(method);
    return is_special && !method.isDeleted() && !method.isIneligibleOrNotSelected();
}

ClassTraits traits_for_clang(const CXXRecordDecl& record) {
    ClassTraits traits{.is_cxx = true,
                       .no_copy = true,
                       .no_move = true,
                       .nontrivial_default_constructor = record.hasNonTrivialDefaultConstructor(),
                       .nontrivial_assignment = record.hasNonTrivialCopyAssignment(),
                       .non_public_fields = record.hasPrivateFields() || record.hasProtectedFields(),
                       .has_bases = record.getNumBases() > 0,
                       .has_virtual_bases = record.getNumVBases() > 0,
                       .polymorphic = record.isPolymorphic(),
                       .declares_align = record.hasAttr<clang::AlignedAttr>()};
    bool is_trivial_for_calls = true;
    for (const clang::Decl* member : record.decls()) {
        const auto* method = llvm::dyn_cast_or_null<CXXMethodDecl>(member->getAsFunction());
        if (method == nullptr) continue;
        const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(method);
        if (constructor != nullptr && !method->isImplicit() && method->isUserProvided()) traits.user_constructor = true;
        if (method->isCopyAssignmentOperator() && method->isDeleted()) traits.nontrivial_assignment = true;
        if (method->isCopyAssignmentOperator() && method->isUserProvided()) traits.user_assignment = true;
        if (method != member || !is_usable_special_member(*method)) continue;

        is_trivial_for_calls = is_trivial_for_calls && method->isTrivialForCall();
        if (constructor == nullptr) {
            traits.nontrivial_destructor = !method->isTrivial();
        } else if (constructor->isCopyConstructor()) {
            traits.no_copy = false;
            traits.has_trivial_copy = traits.has_trivial_copy || method->isTrivial();
            traits.nontrivial_copy = traits.nontrivial_copy || !method->isTrivial();
        } else {
            traits.no_move = false;
            traits.nontrivial_move = traits.nontrivial_move || !method->isTrivial();
        }
    }
    // Clang may keep the attribute's effect on a class for which it rejects the attribute.
    if (traits.nontrivial_copy && record.canPassInRegisters()) is_trivial_for_calls = true;
    traits.trivial_abi =
        is_trivial_for_calls && (traits.nontrivial_copy || traits.nontrivial_move || traits.nontrivial_destructor);
    return traits;
}

/// Clang then keeps the class in one piece on x86-32, and G++ takes back its tail padding.
bool is_beyond_c(const CXXRecordDecl& record, const Target& target) {
    if (target.compiler != Compiler::gcc) return !record.isCLike();
    const auto is_reference = [](const clang::FieldDecl* field) { return field->getType()->isReferenceType(); };
    const auto is_explicit = [](const clang::CXXConstructorDecl* constructor) { return constructor->isExplicit(); };
    return llvm::any_of(record.ctors(), is_explicit) || llvm::any_of(record.fields(), is_reference);
}

std::string describe(const CXXMethodDecl& method) {
    const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&method);
    const std::string name = method.getNameAsString();
    const std::string owner = method.getParent()->getNameAsString();
    if (method.isVirtual() && !llvm::isa<clang::CXXDestructorDecl>(method)) {
        return fmt::format("virtual method {}::{}", owner, name);
    }
    if (constructor == nullptr) return fmt::format("destructor {}::{}()", owner, name);
    return constructor->isCopyConstructor() ? fmt::format("copy constructor {0}::{0}(const {0} &)", owner)
                                            : fmt::format("move constructor {0}::{0}({0} &&)", owner);
}

using Way = SpecialMember::Way;

SpecialMember special_member(clang::GlobalDecl variant, clang::MangleContext& mangler) {
    const auto& method = *llvm::cast<clang::CXXMethodDecl>(variant.getDecl());
    if (method.isDeleted()) return {};
    if (method.isTrivial()) return {Way::trivial};
    // A base's constructor and destructor would put in the wrong vtable pointer.
    const clang::CXXRecordDecl& record = *method.getParent();
    if (!method.isUserProvided() && !record.isDynamicClass()) return {Way::memberwise};
    SpecialMember member{Way::symbol};
    llvm::raw_string_ostream stream(member.symbol);
    mangler.mangleName(variant, stream);
    return member;
}

const clang::CXXConstructorDecl* copier_of(const clang::CXXRecordDecl& record) {
    const clang::CXXConstructorDecl* mover = nullptr;
    for (const clang::CXXConstructorDecl* constructor : record.ctors()) {
        if (constructor->getNumParams() != 1 || constructor->isDeleted() || constructor->isIneligibleOrNotSelected())
            continue;
        if (constructor->isCopyConstructor()) return constructor;
        if (constructor->isMoveConstructor()) mover = constructor;
    }
    return mover;
}

}  // namespace

ClassTraits class_traits(const CXXRecordDecl& record, std::span<const Field> fields, const Target& target) {
    ClassTraits traits = traits_for_clang(record);
    if (target.compiler == Compiler::gcc) adjust_for_gcc(record, fields, traits);
    // Itanium's compilers treat whatever is more than a C struct as they do a class with private fields.
    if (target.cxx_abi == CxxAbi::itanium && is_beyond_c(record, target)) traits.non_public_fields = true;
    return traits;
}

std::string nontrivial_member(const CXXRecordDecl& record, const Type& type) {
    const ClassTraits& traits = type.traits;
    const bool is_pinned = traits.no_copy && traits.no_move;
    if (!traits.nontrivial_copy && !traits.nontrivial_move && !traits.nontrivial_destructor && !is_pinned) return {};

    for (const CXXMethodDecl* method : record.methods()) {
        if (is_usable_special_member(*method) && method->isUserProvided()) return describe(*method);
    }
    for (const CXXMethodDecl* method : record.methods()) {
        if (method->isVirtual() && !method->isImplicit()) return describe(*method);
    }
    if (traits.has_virtual_bases) {
        return "virtual base " + spell(record.vbases_begin()->getType(), record.getASTContext());
    }
    for (const Field& field : type.fields) {
        const Type* part = &without_arrays(*field.type);
        if (part->origin->nontrivial_member.empty()) continue;
        // Only the outermost step and the culprit: a library's chain of bases says nothing.
        const std::string_view culprit = part->origin->nontrivial_member;
        return fmt::format("{}, through {} {}", culprit.substr(0, culprit.find(", through ")),
                           field.is_base ? "base" : "member", field.name != nullptr ? field.name : "(unnamed)");
    }
    return fmt::format("deleted copy constructor {0}::{0}(const {0} &)", record.getNameAsString());
}

std::shared_ptr<const SpecialMembers> special_members_of(const clang::CXXRecordDecl& record) {
    const std::unique_ptr<clang::MangleContext> mangler(record.getASTContext().createMangleContext());
    if (mangler->getKind() != clang::MangleContext::MK_Itanium) return nullptr;

    SpecialMembers members;
    if (const auto* copier = copier_of(record)) members.copy = special_member({copier, clang::Ctor_Complete}, *mangler);
    if (const auto* destructor = record.getDestructor())
        members.destroy = special_member({destructor, clang::Dtor_Complete}, *mangler);
    if (members.copy.way == Way::trivial && record.hasTrivialDestructor()) return nullptr;
    members.is_string = members.destroy.symbol == "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEED1Ev";
    return std::make_shared<const SpecialMembers>(std::move(members));
}

}  // namespace convoke
