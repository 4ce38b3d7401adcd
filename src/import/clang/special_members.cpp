#include "import/clang/special_members.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Mangle.h>

namespace convoke {
namespace {

using Way = SpecialMember::Way;

SpecialMember describe(clang::GlobalDecl variant, clang::MangleContext& mangler) {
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

std::shared_ptr<const SpecialMembers> special_members_of(const clang::CXXRecordDecl& record) {
    const std::unique_ptr<clang::MangleContext> mangler(record.getASTContext().createMangleContext());
    if (mangler->getKind() != clang::MangleContext::MK_Itanium) return nullptr;

    SpecialMembers members;
    if (const auto* copier = copier_of(record)) members.copy = describe({copier, clang::Ctor_Complete}, *mangler);
    if (const auto* destructor = record.getDestructor())
        members.destroy = describe({destructor, clang::Dtor_Complete}, *mangler);
    if (members.copy.way == Way::trivial && record.hasTrivialDestructor()) return nullptr;
    members.is_string = members.destroy.symbol == "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEED1Ev";
    return std::make_shared<const SpecialMembers>(std::move(members));
}

}  // namespace convoke
