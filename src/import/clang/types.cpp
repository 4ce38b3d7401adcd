#include "import/clang/types.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <fmt/format.h>

#include "common/llvm_versions.hpp"
#include "import/clang/layout.hpp"
#include "import/pasted/rewrite.hpp"

namespace convoke {
namespace {

using clang::ASTContext;
using clang::CXXRecordDecl;
using clang::QualType;

std::uint32_t bytes(std::uint64_t bits) { return static_cast<std::uint32_t>(bits / 8); }

FloatFormat float_format(const llvm::fltSemantics& semantics) {
    switch (llvm::APFloat::SemanticsToEnum(semantics)) {
    case llvm::APFloat::S_IEEEhalf: return FloatFormat::binary16;
    case llvm::APFloat::S_BFloat: return FloatFormat::bfloat16;
    case llvm::APFloat::S_IEEEsingle: return FloatFormat::binary32;
    case llvm::APFloat::S_IEEEdouble: return FloatFormat::binary64;
    case llvm::APFloat::S_x87DoubleExtended: return FloatFormat::x87;
    default: return FloatFormat::binary128;
    }
}

/// The alignment in bits that attributes ask of a member, whatever its type would have by nature.
std::uint32_t attribute_align(const clang::FieldDecl& field, const Type& type, const ASTContext& context) {
    const clang::TypeInfo written = context.getTypeInfo(field.getType());
    const bool type_demands = written.AlignRequirement != clang::AlignRequirementKind::None;
    return std::max({field.getMaxAlignment(), type_demands ? written.Align : 0, type.required_align * 8});
}

std::uint32_t member_align(const clang::FieldDecl& field, const ASTContext& context) {
    const unsigned natural = is_packed_member(field) ? 8 : context.getTypeAlign(field.getType());
    return bytes(std::min(std::max(natural, field.getMaxAlignment()), pack_limit(*field.getParent())));
}

}  // namespace

bool is_stand_in(const clang::RecordDecl& record) {
    const auto* annotation = record.getAttr<clang::AnnotateAttr>();
    return annotation != nullptr && std::string_view(annotation->getAnnotation()) == pasted::stand_in_mark;
}

std::string spell(QualType type, const ASTContext& context, const std::string& name) {
    clang::PrintingPolicy policy = context.getPrintingPolicy();
    policy.AnonymousTagLocations = false;
    std::string text = name;
    type.getAsStringInternal(text, policy);
    // See add_keywords in toolchain.cpp.
    for (const auto& [carrier, keyword] :
         {std::pair<std::string_view, std::string_view>{"__attribute__((m68k_rtd))", "__register"},
          {"__attribute__((aarch64_sve_pcs))", "__clrcall"},
          {"__attribute__((intel_ocl_bicc))", "__clrcall"}}) {
        for (std::size_t at = 0; (at = text.find(carrier)) != text.npos;) text.replace(at, carrier.size(), keyword);
    }
    return text;
}

const Type* TypeReader::read(QualType type) {
    if (!type->isVoidType() && !type->isUndeducedType() && !unit_.complete(type)) {
        throw Unsupported(
            fmt::format("'{}' is an incomplete type, so its size is unknown. Add its definition or the "
                        "#include that has it, or pass a pointer.",
                        spell(type, context_)));
    }
    return convert(type, 0);
}

void TypeReader::read_pointees(const std::function<const Declaration*(QualType)>& read_callback) {
    while (!pending_pointers_.empty()) {
        TypeOrigin* origin = pending_pointers_.back().first;
        const QualType pointer = QualType::getFromOpaquePtr(pending_pointers_.back().second);
        const QualType pointee = pointer->getPointeeType();
        pending_pointers_.pop_back();
        if (pointee->isFunctionProtoType()) origin->callback = read_callback(pointer);
        if (!pointee->isObjectType() || pointee->isIncompleteType() || !pointee->isConstantSizeType()) continue;
        try {
            origin->pointee = convert(pointee, 0);
        } catch (const Unsupported&) {
            // The pointer travels all the same.
            origin->pointee = nullptr;
        }
    }
}

const Type* TypeReader::convert(QualType type, std::uint32_t depth) {
    const QualType canonical = context_.getCanonicalType(type).getUnqualifiedType();
    // A function pointer's sugar has its keyword and its parameters' names.
    type = canonical->isFunctionPointerType() ? type.getUnqualifiedType() : canonical;
    if (const auto found = known_.find(type.getAsOpaquePtr()); found != known_.end()) return found->second;

    const auto too_large = [&](std::uint32_t limit, std::string_view unit) {
        return Unsupported(
            fmt::format("'{}' is past the limit of {} {}. Pass a pointer to it.", spell(type, context_), limit, unit));
    };
    if (depth == 0) outermost_ = type;
    if (depth > limits::nesting) {
        // The type at this depth is not to blame.
        type = outermost_;
        throw too_large(limits::nesting, "levels of nesting");
    }

    TypeOrigin& origin = storage_.origins.emplace_back(TypeOrigin{.spelling = spell(canonical, context_)});
    Type result = shape(type, origin, depth + 1);
    if (!measure(result)) {
        throw result.nesting > limits::nesting ? too_large(limits::nesting, "levels of nesting")
                                               : too_large(limits::members, "members");
    }
    if (!type->isVoidType()) {
        const clang::TypeInfo info = context_.getTypeInfo(canonical);
        if (info.Width / 8 > limits::bytes) throw too_large(limits::bytes, "bytes");
        result.size = bytes(info.Width);
        result.align = bytes(info.Align);
        result.natural_align = bytes(context_.getTypeUnadjustedAlign(type));
    }
    result.origin = &origin;
    return known_[type.getAsOpaquePtr()] = &storage_.types.emplace_back(result);
}

/// All of a type but its size and alignment.
Type TypeReader::shape(QualType type, TypeOrigin& origin, std::uint32_t depth) {
    if (type->isVoidType()) return {};
    if (const auto* enumeration = type->getAs<clang::EnumType>()) {
        for (const clang::EnumConstantDecl* constant : enumeration->getDecl()->enumerators()) {
            origin.enumerators.push_back(
                {constant->getNameAsString(),
                 static_cast<std::int64_t>(constant->getInitVal().extOrTrunc(64).getZExtValue())});
        }
        return *convert(enumeration->getDecl()->getIntegerType(), depth);
    }
    if (type->isBooleanType()) return {.kind = Kind::boolean};
    if (type->isIntegerType() && !type->isBitIntType()) {
        return {.kind = type->isSignedIntegerType() ? Kind::signed_integer : Kind::unsigned_integer};
    }
    if (type->isRealFloatingType()) {
        return {.kind = Kind::floating, .format = float_format(context_.getFloatTypeSemantics(type))};
    }
    if (type->isNullPtrType()) return {.kind = Kind::pointer, .traits = {.null_pointer = true}};
    if (type->isPointerType() || type->isReferenceType() || type->isBlockPointerType()) {
        origin.pointee_is_const = type->getPointeeType().isConstant(context_);
        pending_pointers_.emplace_back(&origin, type.getAsOpaquePtr());
        return {.kind = Kind::pointer};
    }
    if (const auto* complex = type->getAs<clang::ComplexType>()) {
        return {.kind = Kind::complex, .count = 2, .element = convert(complex->getElementType(), depth)};
    }
    if (const auto* vector = type->getAs<clang::VectorType>(); vector != nullptr && !type->isExtVectorBoolType()) {
        return {.kind = Kind::vector,
                .count = vector->getNumElements(),
                .element = convert(vector->getElementType(), depth)};
    }
    if (type->isConstantArrayType() || type->isIncompleteArrayType()) {
        const auto* sized = context_.getAsConstantArrayType(type);
        const Type* element = convert(context_.getAsArrayType(type)->getElementType(), depth);
        return {
            .kind = Kind::array,
            .is_flexible = sized == nullptr,
            .required_align = element->required_align,
            .count = sized == nullptr ? 0 : static_cast<std::uint32_t>(sized->getSize().getLimitedValue(UINT32_MAX)),
            .element = element};
    }
    if (const auto* pointer = type->getAs<clang::MemberPointerType>()) return member_pointer(*pointer);
    if (const clang::RecordDecl* declaration = type->getAsRecordDecl();
        declaration != nullptr && !declaration->isInvalidDecl()) {
        return record(*declaration, origin, depth);
    }
    // GCC passes an atomic scalar as the plain one. Clang does so only for a whole integer or pointer argument.
    if (const auto* atomic = type->getAs<clang::AtomicType>()) {
        const QualType value = atomic->getValueType();
        const bool is_word = value->isIntegralOrEnumerationType() || value->isPointerType();
        if (target_.compiler == Compiler::gcc ? is_word || value->isRealFloatingType() : is_word) {
            return *convert(value, depth);
        }
    }
    if (type->isUndeducedType())
        throw Unsupported("the result type is deduced from a body that is not here. Write the type out.");
    throw Unsupported(
        fmt::format("Convoke has no rule for passing '{}' on {} with {}. Pass a pointer to it, or use a standard type.",
                    origin.spelling, target_.name, name_of(target_.compiler)));
}

Type TypeReader::record(const clang::RecordDecl& declaration, TypeOrigin& origin, std::uint32_t depth) {
    const auto* cxx = llvm::dyn_cast<CXXRecordDecl>(&declaration);
    if (is_stand_in(declaration)) {
        throw Unsupported(fmt::format(
            "'{}' is passed by value, and the source does not show its members. Add its definition.", origin.spelling));
    }
    // The parts come first: Clang's layout recurses with no limit of its own.
    if (cxx != nullptr) {
        for (const clang::CXXBaseSpecifier& base : cxx->bases()) convert(base.getType(), depth);
    }
    for (const clang::FieldDecl* field : declaration.fields()) {
        convert(field->getType(), depth);
        if (target_.compiler != Compiler::gcc && field->getType()->getBaseElementTypeUnsafe()->isAtomicType()) {
            throw Unsupported(fmt::format(
                "'{}' has an _Atomic member, for which only GCC's rules are modelled. Pass a pointer to it.",
                origin.spelling));
        }
    }

    const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(&declaration);
    std::vector<Field>& fields = storage_.fields.emplace_back();
    if (cxx != nullptr) add_class_parts(*cxx, fields, depth);
    std::uint32_t demanded_bits = declaration.getMaxAlignment();
    for (const Field& base : fields) {
        demanded_bits = std::max(demanded_bits, base.type->required_align * 8);
    }
    for (const clang::FieldDecl* field : declaration.fields()) {
        const Type* type = convert(field->getType(), depth);
        demanded_bits = std::max(demanded_bits, attribute_align(*field, *type, context_));
        fields.push_back(
            {.type = type,
             .bit_offset = layout.getFieldOffset(field->getFieldIndex()),
             .bit_width = static_cast<std::uint16_t>(field->isBitField() ? llvm_versions::bit_width(*field) : 0),
             .is_bit_field = field->isBitField(),
             .is_padding = field->isUnnamedBitField(),
             .no_unique_address = field->hasAttr<clang::NoUniqueAddressAttr>(),
             .own_align = static_cast<std::uint8_t>(std::clamp(bytes(field->getMaxAlignment()), 1U, 16U)),
             .align = member_align(*field, context_),
             .name = field->getName().empty() ? nullptr : storage_.names.emplace_back(field->getName()).c_str()});
    }
    std::ranges::stable_sort(fields, {}, &Field::bit_offset);

    if (target_.compiler == Compiler::gcc && gcc_would_fill_padding(fields)) {
        throw Unsupported(fmt::format(
            "G++ lays out '{}' in the padding of a base with [[no_unique_address]], which Convoke does not model. "
            "Pass a pointer to it.",
            origin.spelling));
    }
    if (target_.cxx_abi == CxxAbi::microsoft) {
        demanded_bits = static_cast<std::uint32_t>(context_.toBits(layout.getRequiredAlignment()));
    }

    Type result{.kind = declaration.isUnion() ? Kind::union_type : Kind::struct_type,
                .required_align = bytes(demanded_bits),
                .fields = fields};
    if (cxx != nullptr) {
        unit_.declare_implicit_members(*cxx);
        result.traits = class_traits(*cxx, fields, target_);
        origin.nontrivial_member = nontrivial_member(*cxx, result);
        origin.special_members = special_members_of(*cxx);
    }
    return result;
}

void TypeReader::add_class_parts(const CXXRecordDecl& declaration, std::vector<Field>& fields, std::uint32_t depth) {
    const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(&declaration);
    const auto add = [&](const Type* type, clang::CharUnits offset, const char* name, bool is_base) {
        fields.push_back(
            {.type = type,
             .bit_offset = static_cast<std::uint64_t>(context_.toBits(offset)),
             .is_base = is_base,
             .align = std::min(type->align, static_cast<std::uint32_t>(layout.getAlignment().getQuantity())),
             .name = name});
    };
    const Type* pointer = convert(context_.VoidPtrTy, depth);
    if (layout.hasOwnVFPtr()) add(pointer, {}, "vptr", false);
    if (layout.hasOwnVBPtr()) add(pointer, layout.getVBPtrOffset(), "vbptr", false);
    for (const clang::CXXBaseSpecifier& specifier : declaration.bases()) {
        if (specifier.isVirtual()) continue;
        const CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl();
        const Type* type = base_part(*base, depth);
        add(type, layout.getBaseClassOffset(base), type->origin->spelling.c_str(), true);
    }
    for (const clang::CXXBaseSpecifier& specifier : declaration.vbases()) {
        const CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl();
        const Type* type = base_part(*base, depth);
        add(type, layout.getVBaseClassOffset(base), type->origin->spelling.c_str(), true);
    }
}

/// A class as a base: its own virtual bases lie elsewhere, in the most derived class.
const Type* TypeReader::base_part(const CXXRecordDecl& base, std::uint32_t depth) {
    const Type* whole = convert(llvm_versions::tag_type(base), depth);
    if (base.getNumVBases() == 0) return whole;
    Type& part = storage_.types.emplace_back(*whole);
    part.size = static_cast<std::uint32_t>(context_.getASTRecordLayout(&base).getNonVirtualSize().getQuantity());
    std::vector<Field>& fields = storage_.fields.emplace_back(whole->fields.begin(), whole->fields.end());
    std::erase_if(fields, [&](const Field& field) { return field.is_base && field.offset() >= part.size; });
    part.fields = fields;
    return &part;
}

Type TypeReader::member_pointer(const clang::MemberPointerType& pointer) {
    // In Microsoft's ABI this settles the class's inheritance model, and so the size.
    unit_.complete(QualType(&pointer, 0));
    const bool is_microsoft = target_.cxx_abi == CxxAbi::microsoft;
    const Type* offset = convert(is_microsoft ? QualType(context_.IntTy) : context_.getPointerDiffType(), 1);
    const Type* first = pointer.isMemberFunctionPointer() ? convert(context_.VoidPtrTy, 1) : offset;

    std::vector<const char*> adjustments;
    if (is_microsoft) {
        using enum clang::MSInheritanceModel;
        const clang::MSInheritanceModel model = pointer.getMostRecentCXXRecordDecl()->getMSInheritanceModel();
        if (pointer.isMemberFunctionPointer() && model >= Multiple) adjustments.push_back("adjustment");
        if (model == Unspecified) adjustments.push_back("vbptr_offset");
        if (model >= Virtual) adjustments.push_back("vbtable_offset");
    } else if (pointer.isMemberFunctionPointer()) {
        adjustments.push_back("adjustment");
    }
    if (adjustments.empty()) return {.kind = first->kind, .traits = {.member_pointer = true}};

    std::vector<Field>& fields = storage_.fields.emplace_back();
    fields.push_back({.type = first, .align = first->align, .name = first == offset ? "offset" : "function"});
    for (const char* name : adjustments) {
        const std::uint64_t next = fields.back().bit_offset + fields.back().type->size * 8;
        fields.push_back({.type = offset, .bit_offset = next, .align = offset->align, .name = name});
    }
    return {.kind = Kind::struct_type, .traits = {.member_pointer = true}, .fields = fields};
}

}  // namespace convoke
