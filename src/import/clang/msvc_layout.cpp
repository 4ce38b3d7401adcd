#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTMutationListener.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExternalASTSource.h>
#include <clang/AST/RecordLayout.h>
#include <llvm/ADT/DenseSet.h>

#include "common/llvm_versions.hpp"
#include "import/clang/layout.hpp"

namespace convoke {
namespace {

/// Sees each class as its definition ends, before anything has asked for its layout. It is an external source only so
/// that the context owns it.
class ClassListener : public clang::ExternalASTSource, public clang::ASTMutationListener {
    virtual void adjust(clang::CXXRecordDecl& record) = 0;

    void CompletedTagDefinition(const clang::TagDecl* tag) final {
        const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(tag);
        if (record != nullptr && !record->isDependentType() && !record->isInvalidDecl())
            adjust(const_cast<clang::CXXRecordDecl&>(*record));
    }
};

/// MSVC's `__m128` is a union that demands its alignment. Clang's is a typedef, whose demand is lost in a template's
/// argument, so that `#pragma pack` overrules it (llvm-project issue 134694).
class AlignedVectors : public ClassListener {
    void adjust(clang::CXXRecordDecl& record) override {
        if (record.getTemplateInstantiationPattern() == nullptr) return;
        const clang::ASTContext& context = record.getASTContext();
        for (clang::FieldDecl* field : record.fields()) {
            const clang::QualType type = context.getBaseElementType(field->getType());
            if (type->isVectorType() && type->getAs<clang::SubstTemplateTypeParmType>() != nullptr)
                add_alignment(*field, context.getTypeAlign(type) / 8);
        }
    }
};

/// On Arm 64 an `alignas` on a base or a member does not pad a class that is itself a base, so what follows may lie in
/// its tail (llvm-project issue 210174). Clang does just that under a `#pragma pack` of the class's natural alignment.
class FilledTails : public ClassListener {
    void adjust(clang::CXXRecordDecl& record) override {
        const auto is_aligned_base = [&](const auto& base) { return aligned_.contains(class_of(base)); };
        const auto is_aligned_field = [](const auto* field) { return field->template hasAttr<clang::AlignedAttr>(); };
        const bool has_aligned_part =
            llvm::any_of(record.bases(), is_aligned_base) || llvm::any_of(record.fields(), is_aligned_field);
        if (has_aligned_part || record.hasAttr<clang::AlignedAttr>()) aligned_.insert(&record);
        if (!has_aligned_part) return;
        const unsigned natural = natural_bits(record);
        if (natural < pack_bits(record)) lay_out_packed(record, natural);
    }

    static const clang::CXXRecordDecl* class_of(const clang::CXXBaseSpecifier& base) {
        return base.getType()->getAsCXXRecordDecl();
    }

    static unsigned pack_bits(const clang::CXXRecordDecl& record) {
        if (record.hasAttr<clang::PackedAttr>()) return 8;
        // A pragma that is wider than a pointer counts for nothing.
        const auto* pragma = record.getAttr<clang::MaxFieldAlignmentAttr>();
        if (pragma != nullptr && pragma->getAlignment() <= 64) return pragma->getAlignment();
        const unsigned option = record.getASTContext().getLangOpts().PackStruct;
        return option != 0 ? option * 8 : ~0U;
    }

    /// The alignment but for `alignas` on the class, its bases and its members. That of a member's type counts.
    unsigned natural_bits(const clang::CXXRecordDecl& record) {
        const clang::ASTContext& context = record.getASTContext();
        if (!aligned_.contains(&record)) return context.getTypeAlign(llvm_versions::tag_type(record));
        if (const auto known = natural_.find(&record); known != natural_.end()) return known->second;
        unsigned packable = record.isDynamicClass() ? 64 : 8;
        unsigned demanded = 8;
        for (const clang::CXXBaseSpecifier& base : record.bases()) {
            // Its layout must not be made under the packing of a class that derives from it.
            context.getASTRecordLayout(class_of(base));
            packable = std::max(packable, natural_bits(*class_of(base)));
        }
        for (const clang::FieldDecl* field : record.fields()) {
            const clang::QualType type = context.getBaseElementType(field->getType());
            clang::TypeInfo info = context.getTypeInfo(type);
            if (!field->hasAttr<clang::PackedAttr>()) {
                packable = std::max(packable, context.getTypeAlign(type.getCanonicalType()));
            }
            if (info.isAlignRequired()) demanded = std::max(demanded, info.Align);
            if (field->isBitField()) demanded = std::max(demanded, field->getMaxAlignment());
            if (const clang::RecordDecl* part = type->getAsRecordDecl()) {
                const clang::CharUnits required = context.getASTRecordLayout(part).getRequiredAlignment();
                demanded = std::max(demanded, static_cast<unsigned>(context.toBits(required)));
            }
        }
        return natural_[&record] = std::max(std::min(packable, pack_bits(record)), demanded);
    }

    /// Through the option, which unlike the pragma may be wider than a pointer. Clang keeps the layout.
    static void lay_out_packed(clang::CXXRecordDecl& record, unsigned bits) {
        auto& options = const_cast<clang::LangOptions&>(record.getASTContext().getLangOpts());
        const unsigned option = options.PackStruct;
        auto* pragma = record.getAttr<clang::MaxFieldAlignmentAttr>();
        record.dropAttr<clang::MaxFieldAlignmentAttr>();
        options.PackStruct = bits / 8;
        record.getASTContext().getASTRecordLayout(&record);
        options.PackStruct = option;
        if (pragma != nullptr) record.addAttr(pragma);
    }

    /// The classes with an `alignas` on themselves, a member or a base.
    llvm::DenseSet<const clang::CXXRecordDecl*> aligned_;
    llvm::DenseMap<const clang::CXXRecordDecl*, unsigned> natural_;
};

template <typename Listener>
void listen(clang::ASTContext& context) {
    const auto listener = llvm::makeIntrusiveRefCnt<Listener>();
    context.setASTMutationListener(listener.get());
    context.setExternalSource(listener);
}

}  // namespace

void follow_msvc_layout(clang::ASTContext& context, const Target& target) {
    if (target.compiler != Compiler::msvc) return;
    target.architecture == Architecture::arm64 ? listen<FilledTails>(context) : listen<AlignedVectors>(context);
}

}  // namespace convoke
