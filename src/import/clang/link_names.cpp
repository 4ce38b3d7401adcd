#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <clang/AST/VTableBuilder.h>
#include <clang/Basic/TargetInfo.h>
#include <fmt/format.h>

#include "common/llvm_versions.hpp"
#include "import/clang/declarations.hpp"
#include "lower/decoration.hpp"

namespace convoke {
namespace {

using clang::ASTContext;
using clang::FunctionDecl;
using clang::QualType;
using llvm::dyn_cast;

/// The type that the same words would make in C++, where `wchar_t` and its kin are no typedefs.
QualType as_cxx(QualType type, ASTContext& context) {
    const auto requalified = [&](QualType plain) { return context.getQualifiedType(plain, type.getQualifiers()); };
    for (const auto* alias = type->getAs<clang::TypedefType>(); alias != nullptr;
         alias = alias->desugar()->getAs<clang::TypedefType>()) {
        if (alias->getDecl()->getName() == "wchar_t") return requalified(context.WCharTy);
    }
    if (const auto* decayed = type->getAs<clang::DecayedType>()) {
        // Microsoft's names tell an array parameter from a pointer.
        const QualType pointer = as_cxx(decayed->getDecayedType(), context);
        return context.getDecayedType(decayed->getOriginalType(), pointer);
    }
    if (type->isPointerType()) return requalified(context.getPointerType(as_cxx(type->getPointeeType(), context)));
    // C confines a struct that a prototype first mentions to that prototype, and C++ does not.
    if (const clang::RecordDecl* record = type->getAsRecordDecl();
        record != nullptr && !record->getDeclContext()->isFileContext()) {
        return requalified(
            llvm_versions::tag_type(*context.buildImplicitRecord(record->getName(), record->getTagKind())));
    }
    const auto* function = type->getAs<clang::FunctionType>();
    if (function == nullptr) return type;

    clang::FunctionProtoType::ExtProtoInfo info(function->getCallConv());
    std::vector<QualType> parameters;
    if (const auto* prototype = dyn_cast<clang::FunctionProtoType>(function)) {
        info = prototype->getExtProtoInfo();
        for (const QualType parameter : prototype->param_types()) parameters.push_back(as_cxx(parameter, context));
    }
    return context.getFunctionType(as_cxx(function->getReturnType(), context), parameters, info);
}

/// False where C++ has no such type, or gives it no name that another file could use.
bool has_cxx_name(QualType type) {
    if (type->isVariablyModifiedType() || type->isAtomicType()) return false;
    if (type->isPointerType() || type->isArrayType()) return has_cxx_name({type->getPointeeOrArrayElementType(), 0});
    if (const clang::TagDecl* tag = type->getAsTagDecl()) {
        return tag->getDeclContext()->isFileContext() ? tag->hasNameForLinkage()
                                                      : tag->getIdentifier() != nullptr && !tag->isCompleteDefinition();
    }
    const auto* prototype = type->getAs<clang::FunctionProtoType>();
    if (prototype != nullptr && !llvm::all_of(prototype->param_types(), has_cxx_name)) return false;
    return !type->isFunctionType() || has_cxx_name(type->castAs<clang::FunctionType>()->getReturnType());
}

/// A copy of a function with C linkage that the mangler takes for a C++ one.
const FunctionDecl* cxx_twin(const FunctionDecl& function) {
    ASTContext& context = function.getASTContext();
    const bool is_c = !context.getLangOpts().CPlusPlus;
    auto* scope = const_cast<clang::DeclContext*>(function.getDeclContext()->getRedeclContext());
    auto* twin = FunctionDecl::Create(
        context, scope, function.getLocation(), function.getLocation(), function.getDeclName(),
        is_c ? as_cxx(function.getType(), context) : function.getType(), nullptr, function.getStorageClass());
    twin->setParams(function.parameters().take_front(twin->getNumParams()));
    if (is_c) twin->addAttr(clang::OverloadableAttr::CreateImplicit(context));
    return twin;
}

/// The variant of a constructor or destructor that a caller uses on a whole object.
clang::GlobalDecl callable(const FunctionDecl& function, bool is_microsoft) {
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function))
        return {constructor, clang::Ctor_Complete};
    if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(&function)) {
        return {destructor, is_microsoft ? clang::Dtor_Base : clang::Dtor_Complete};
    }
    return &function;
}

void add_virtual_slot(Declaration& function, const clang::CXXMethodDecl& method) {
    clang::VTableContextBase* tables = method.getASTContext().getVTableContext();
    if (auto* itanium = dyn_cast<clang::ItaniumVTableContext>(tables)) {
        function.virtual_slot = itanium->getMethodVTableIndex(callable(method, false));
        return;
    }
    const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(&method);
    const clang::MethodVFTableLocation place =
        llvm::cast<clang::MicrosoftVTableContext>(tables)->getMethodVFTableLocation(
            destructor != nullptr
                ? clang::GlobalDecl(destructor, llvm_versions::slot_destructor(method.getASTContext()))
                : clang::GlobalDecl(&method));
    function.virtual_slot = place.Index;
    if (place.VBase == nullptr) function.this_offset = static_cast<std::int32_t>(place.VFPtrOffset.getQuantity());
    if (destructor != nullptr) {
        function.notes.emplace_back(
            "The virtual slot holds the deleting destructor, which takes an int of flags after `this`.");
    } else if (place.VBase != nullptr) {
        function.notes.push_back(
            fmt::format("The slot is in the table of the virtual base {}, and `this` points to that base.",
                        place.VBase->getNameAsString()));
    } else if (!place.VFPtrOffset.isZero()) {
        function.notes.push_back(
            fmt::format("The slot is in the table of the base at offset {}, and `this` points to that base.",
                        place.VFPtrOffset.getQuantity()));
    }
}

}  // namespace

void add_link_names(Declaration& function, const FunctionDecl& declaration, clang::MangleContext& mangler,
                    const Unit& unit) {
    const bool is_microsoft = function.target.cxx_abi == CxxAbi::microsoft;
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&declaration);
    if (method != nullptr && method->isVirtual()) add_virtual_slot(function, *method->getCanonicalDecl());

    const bool can_have_c_name = method == nullptr && declaration.getIdentifier() != nullptr &&
                                 declaration.getTemplatedKind() == FunctionDecl::TK_NonTemplate;
    if (const auto* label = declaration.getMostRecentDecl()->getAttr<clang::AsmLabelAttr>()) {
        function.link_name = {label->getLabel().str(), true};
        function.cxx_link_name = function.link_name;
        if (can_have_c_name) function.c_link_name = function.link_name;
        return;
    }
    if (can_have_c_name) function.c_link_name = {declaration.getName().str()};

    const bool is_mangled = mangler.shouldMangleCXXName(&declaration);
    if (is_microsoft && !has_known_microsoft_name(function.signature.convention)) {
        if (is_mangled) function.notes.emplace_back("The C++ symbol for this convention is not known.");
    } else if (!is_mangled && (declaration.isMain() || declaration.isMSVCRTEntryPoint())) {
        function.cxx_link_name = function.c_link_name;
    } else if (declaration.getASTContext().getLangOpts().CPlusPlus || has_cxx_name(declaration.getType())) {
        const unsigned errors_before = unit.complaints().count;
        std::string name;
        llvm::raw_string_ostream stream(name);
        mangler.mangleCXXName(callable(is_mangled ? declaration : *cxx_twin(declaration), is_microsoft), stream);
        // Microsoft's mark of a C function that is overloaded, as the twin claims to be.
        if (const std::size_t mark = name.find("@$$J0"); !is_mangled && mark != name.npos) name.erase(mark + 1, 4);
        if (unit.complaints().count == errors_before) function.cxx_link_name = {name, is_microsoft};
    }
    function.link_name = (is_mangled ? function.cxx_link_name : function.c_link_name).value_or(LinkName{});
}

}  // namespace convoke
