#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExternalASTSource.h>
#include <clang/Basic/TargetInfo.h>

#include <functional>

#include "common/llvm_versions.hpp"
#include "import/clang/layout.hpp"

namespace convoke {
namespace {

/// Places one record's members in turn. Everything is counted in bits.
///
/// Neighbouring bit-fields whose types have one size share a unit of that size, while they fit.
class MicrosoftStyleLayout {
public:
    explicit MicrosoftStyleLayout(const clang::RecordDecl& record)
        : record_(record), context_(record.getASTContext()), align_(std::max(8U, record.getMaxAlignment())) {}

    /// Returns the member's offset.
    std::uint64_t place(const clang::FieldDecl& field) {
        const clang::TypeInfo type = context_.getTypeInfo(field.getType());
        const bool is_packed = is_packed_member(field);
        const std::uint64_t natural = std::min(max_align_, std::max(type.Align, field.getMaxAlignment()));
        const std::uint64_t align = is_packed ? std::min(max_align_, std::max(8U, field.getMaxAlignment())) : natural;
        const std::uint64_t width = field.isBitField() ? llvm_versions::bit_width(field) : type.Width;

        if (field.isBitField() && width == 0) {
            // It counts only after another bit-field, and then aligns even a packed struct.
            if (unit_ != 0) align_ = std::max(align_, natural);
            if (unit_ != 0 && unit_ != type.Width) end_ = llvm::alignTo(end_, align);
            unit_ = 0;
            return record_.isUnion() ? 0 : end_;
        }
        if (!field.isBitField() || !is_packed) align_ = std::max(align_, align);
        if (record_.isUnion()) {
            end_ = std::max(end_, width);
            return 0;
        }

        const bool continues_run = field.isBitField() && unit_ == type.Width;
        if (!continues_run || next_bit_ + width > end_) {
            next_bit_ = llvm::alignTo(end_, align);
            end_ = next_bit_ + std::max(type.Width, width);
        }
        unit_ = field.isBitField() ? type.Width : 0;
        return std::exchange(next_bit_, next_bit_ + width);
    }

    [[nodiscard]] std::uint64_t align() const { return align_; }

    [[nodiscard]] std::uint64_t size() const {
        const auto* cxx = llvm::dyn_cast<clang::CXXRecordDecl>(&record_);
        return llvm::alignTo(end_ == 0 && cxx != nullptr && cxx->isEmpty() ? 8 : end_, align_);
    }

private:
    const clang::RecordDecl& record_;
    const clang::ASTContext& context_;
    unsigned max_align_ = pack_limit(record_);
    std::uint64_t align_;
    std::uint64_t end_ = 0;
    /// The size of the unit that the last member lies in, if that is a bit-field; else 0.
    std::uint64_t unit_ = 0;
    std::uint64_t next_bit_ = 0;
};

/// A packed class leaves a member aligned that is no POD. GCC takes an array of them for one too, and Clang does not.
void keep_arrays_aligned(const clang::RecordDecl& record) {
    if (!record.hasAttr<clang::PackedAttr>()) return;
    const clang::ASTContext& context = record.getASTContext();
    for (clang::FieldDecl* field : record.fields()) {
        if (!field->getType()->isArrayType() || field->hasAttr<clang::PackedAttr>()) continue;
        const clang::QualType type = context.getBaseElementType(field->getType());
        const clang::CXXRecordDecl* element = type->getAsCXXRecordDecl();
        if (element != nullptr && !element->isPOD() && !element->hasAttr<clang::PackedAttr>())
            add_alignment(*field, context.getTypeAlign(type) / 8);
    }
}

bool has_microsoft_style_bits(const clang::RecordDecl& record) {
    const auto* cxx = llvm::dyn_cast<clang::CXXRecordDecl>(&record);
    const bool has_class_parts = cxx != nullptr && (cxx->getNumBases() > 0 || cxx->isDynamicClass());
    return !has_class_parts && record.isMsStruct(record.getASTContext()) &&
           llvm::any_of(record.fields(), std::mem_fn(&clang::FieldDecl::isBitField)) &&
           llvm::none_of(record.fields(), std::mem_fn(&clang::FieldDecl::isPotentiallyOverlapping));
}

/// GCC's machine mode for a type of up to 8 bytes. The model's `machine_mode` needs a finished layout.
/// A complex float counts as a vector.
enum class Held : std::uint8_t { in_memory, as_scalar, as_vector };

Held how_held(clang::QualType type, const clang::ASTContext& context);

Held how_record_is_held(const clang::RecordDecl& record, std::uint64_t size, const clang::ASTContext& context) {
    if (record.hasFlexibleArrayMember()) return Held::in_memory;
    std::vector<clang::QualType> parts;
    if (const auto* cxx = llvm::dyn_cast<clang::CXXRecordDecl>(&record)) {
        for (const clang::CXXBaseSpecifier& base : cxx->bases()) parts.push_back(base.getType());
    }
    for (const clang::FieldDecl* field : record.fields()) {
        if (!field->isBitField() && context.getTypeSize(field->getType()) > 0) parts.push_back(field->getType());
    }
    Held held = Held::as_scalar;
    for (const clang::QualType part : parts) {
        const Held member = how_held(part, context);
        if (member == Held::in_memory) return member;
        if (!record.isUnion() && context.getTypeSize(part) == size) held = member;
    }
    return held;
}

Held how_held(clang::QualType type, const clang::ASTContext& context) {
    const std::uint64_t size = context.getTypeSize(type);
    if (!llvm::isPowerOf2_64(size)) return Held::in_memory;
    if (const auto* vector = type->getAs<clang::VectorType>()) {
        return vector->getElementType()->isFloatingType() ? Held::in_memory : Held::as_vector;
    }
    if (type->isComplexType()) return Held::as_vector;
    if (const clang::ConstantArrayType* array = context.getAsConstantArrayType(type)) {
        const Held element = how_held(array->getElementType(), context);
        return element == Held::as_vector && array->getSize() != 1 ? Held::as_scalar : element;
    }
    const clang::RecordDecl* record = type->getAsRecordDecl();
    return record != nullptr ? how_record_is_held(*record, size, context) : Held::as_scalar;
}

bool has_stated_alignment(clang::QualType type, const clang::ASTContext& context);

/// GCC forgets an attribute that asks less of a member than its type has by nature.
bool has_stated_alignment(const clang::FieldDecl& field, const clang::ASTContext& context) {
    const auto is_written = [](const auto* attribute) { return !attribute->isImplicit(); };
    const bool is_packed = llvm::any_of(field.specific_attrs<clang::PackedAttr>(), is_written) ||
                           field.getParent()->hasAttr<clang::PackedAttr>();
    const clang::QualType type = context.getBaseElementType(field.getType());
    return (llvm::any_of(field.specific_attrs<clang::AlignedAttr>(), is_written) &&
            (is_packed || field.isBitField() ||
             field.getMaxAlignment() >= context.toBits(context.getPreferredTypeAlignInChars(type)))) ||
           has_stated_alignment(type, context);
}

bool has_stated_alignment(clang::QualType type, const clang::ASTContext& context) {
    if (context.getTypeInfo(type).isAlignRequired()) return true;
    const clang::RecordDecl* record = type->getAsRecordDecl();
    if (record == nullptr) return false;
    const auto* cxx = llvm::dyn_cast<clang::CXXRecordDecl>(record);
    const auto is_stated_on_base = [&](const auto& base) { return has_stated_alignment(base.getType(), context); };
    return (cxx != nullptr && llvm::any_of(cxx->bases(), is_stated_on_base)) ||
           llvm::any_of(record->fields(), [&](const auto* field) { return has_stated_alignment(*field, context); });
}

/// On 32-bit x86 Linux GCC aligns a member that it holds as a scalar to 4 bytes, as it does a `long long`,
/// even if a vector inside asks for 8. This marks the member so, and leaves the layout to Clang.
void lower_scalar_alignments(const clang::RecordDecl& record) {
    clang::ASTContext& context = record.getASTContext();
    for (clang::FieldDecl* field : record.fields()) {
        const clang::QualType type = context.getBaseElementType(field->getType());
        if (!type->isRecordType() || is_packed_member(*field)) continue;
        const clang::TypeInfo info = context.getTypeInfo(type);
        if (info.Width != 64 || info.Align != 64 || how_held(type, context) != Held::as_scalar ||
            has_stated_alignment(*field, context))
            continue;
        field->addAttr(clang::PackedAttr::CreateImplicit(context));
        add_alignment(*field, 4);
    }
}

class GccLayouts : public clang::ExternalASTSource {
    using BaseOffsets = llvm::DenseMap<const clang::CXXRecordDecl*, clang::CharUnits>;

    bool layoutRecordType(const clang::RecordDecl* record, std::uint64_t& size, std::uint64_t& align,
                          llvm::DenseMap<const clang::FieldDecl*, std::uint64_t>& offsets, BaseOffsets& /*bases*/,
                          BaseOffsets& /*virtual_bases*/) override {
        const llvm::Triple& triple = record->getASTContext().getTargetInfo().getTriple();
        keep_arrays_aligned(*record);
        if (!triple.isOSWindows() && triple.getArch() == llvm::Triple::x86) lower_scalar_alignments(*record);
        if (!triple.isOSWindows() || !has_microsoft_style_bits(*record)) return false;
        MicrosoftStyleLayout layout(*record);
        for (const clang::FieldDecl* field : record->fields()) offsets[field] = layout.place(*field);
        size = layout.size();
        align = layout.align();
        return true;
    }
};

bool has_overlapping_member(const Type& type) {
    if (type.kind == Kind::array) return has_overlapping_member(*type.element);
    return std::ranges::any_of(
        type.fields, [](const Field& field) { return field.no_unique_address || has_overlapping_member(*field.type); });
}

/// Where G++ lets the next member start after this one, in bytes from the start of their class.
std::uint32_t data_end(const Field& field) {
    if (field.is_bit_field) return static_cast<std::uint32_t>((field.bit_offset + field.bit_width + 7) / 8);
    if (!field.is_base && !field.no_unique_address) return field.offset() + field.type->size;
    if (field.type->is_record() && field.type->fields.empty()) return 0;
    if (!has_overlapping_member(*field.type)) return field.offset() + field.type->size;
    std::uint32_t end = 0;
    for (const Field& part : field.type->fields) end = std::max(end, data_end(part));
    return end == 0 ? 0 : field.offset() + end;
}

}  // namespace

bool is_packed_member(const clang::FieldDecl& field) {
    return field.hasAttr<clang::PackedAttr>() || field.getParent()->hasAttr<clang::PackedAttr>();
}

unsigned pack_limit(const clang::RecordDecl& record) {
    const auto* pragma = record.getAttr<clang::MaxFieldAlignmentAttr>();
    const unsigned bits =
        pragma != nullptr ? pragma->getAlignment() : record.getASTContext().getLangOpts().PackStruct * 8;
    return bits != 0 ? bits : ~0U;
}

void add_alignment(clang::FieldDecl& field, std::uint64_t bytes) {
    clang::ASTContext& context = field.getASTContext();
    auto* number = clang::IntegerLiteral::Create(context, llvm::APInt(32, bytes), context.IntTy, {});
    field.addAttr(clang::AlignedAttr::CreateImplicit(context, true, number));
}

bool gcc_would_fill_padding(std::span<const Field> fields) {
    std::uint32_t end = 0;
    bool may_fill = false;
    for (const Field& field : fields) {
        if (data_end(field) == 0) continue;
        if (may_fill && (field.is_bit_field ? end : align_up(end, field.align)) < field.offset()) return true;
        end = std::max(end, data_end(field));
        may_fill = (field.is_base || field.no_unique_address) && end < field.offset() + field.type->size;
    }
    return false;
}

void follow_gcc_layout(clang::ASTContext& context, const Target& target) {
    if (target.compiler == Compiler::gcc) context.setExternalSource(llvm::makeIntrusiveRefCnt<GccLayouts>());
}

}  // namespace convoke
