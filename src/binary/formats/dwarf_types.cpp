#include "binary/formats/dwarf_types.hpp"

#include <llvm/DebugInfo/DWARF/DWARFFormValue.h>
#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

#include <bit>

namespace convoke::binary {
namespace {

using namespace llvm::dwarf;
using llvm::DWARFDie;

constexpr Type void_type{};

std::uint64_t number(const DWARFDie& die, Attribute attribute, std::uint64_t otherwise = 0) {
    return toUnsigned(die.find(attribute), otherwise);
}

/// The type behind typedefs and qualifiers.
DWARFDie without_aliases(DWARFDie die, bool* is_const = nullptr) {
    for (std::uint32_t depth = 0;
         die && llvm::is_contained({DW_TAG_typedef, DW_TAG_const_type, DW_TAG_volatile_type, DW_TAG_restrict_type},
                                   die.getTag());
         ++depth) {
        if (depth > limits::nesting) throw Unusable{};
        if (is_const != nullptr && die.getTag() == DW_TAG_const_type) *is_const = true;
        die = type_of(die);
    }
    return die;
}

Type sequence(Kind kind, const Type& element, std::uint64_t count) {
    if (element.kind == Kind::void_type || count > limits::bytes || count * element.size > limits::bytes)
        throw Unusable{};
    const auto size = static_cast<std::uint32_t>(count * element.size);
    if (kind == Kind::vector && !std::has_single_bit(size)) throw Unusable{};
    const std::uint32_t align = kind == Kind::vector ? size : element.align;
    return {.kind = kind,
            .is_flexible = count == 0,
            .size = size,
            .align = align,
            .natural_align = align,
            .count = static_cast<std::uint32_t>(count),
            .element = &element};
}

}  // namespace

DWARFDie type_of(const DWARFDie& die) {
    const std::optional<llvm::DWARFFormValue> type = die.findRecursively(DW_AT_type);
    if (!type) return {};
    const DWARFDie found = die.getAttributeValueAsReferencedDie(*type);
    // It may lie in a file that several programs share.
    if (!found) throw Unusable{};
    return found.resolveTypeUnitReference();
}

SourceLanguage language_of(const DWARFDie& die) {
    return static_cast<SourceLanguage>(
        static_cast<std::uint16_t>(number(die.getDwarfUnit()->getUnitDIE(), DW_AT_language)));
}

std::string name_of(const DWARFDie& die) { return die.getShortName() != nullptr ? die.getShortName() : ""; }

// LLVM's own printer follows a cycle in corrupt data without end.
std::string spelling_of(const DWARFDie& type, std::uint32_t depth) {
    if (depth > limits::nesting) throw Unusable{};
    if (!type) return "void";
    const auto inner = [&] { return spelling_of(type_of(type), depth + 1); };
    const auto with = [&](std::string text, const char* mark) {
        return text.append(text.ends_with('*') ? "" : " ").append(mark);
    };
    const auto tagged = [&](const std::string& keyword) {
        return name_of(type).empty()            ? keyword + " {...}"
               : isCPlusPlus(language_of(type)) ? name_of(type)
                                                : keyword + " " + name_of(type);
    };
    switch (type.getTag()) {
    case DW_TAG_pointer_type: return with(inner(), "*");
    case DW_TAG_reference_type: return with(inner(), "&");
    case DW_TAG_rvalue_reference_type: return with(inner(), "&&");
    case DW_TAG_const_type: {
        const std::string text = inner();
        return text.ends_with('*') ? text + "const" : "const " + text;
    }
    case DW_TAG_array_type: return inner() + "[]";
    case DW_TAG_subroutine_type: return inner() + " (...)";
    case DW_TAG_structure_type:
    case DW_TAG_class_type: return tagged("struct");
    case DW_TAG_union_type: return tagged("union");
    case DW_TAG_enumeration_type: return tagged("enum");
    default: return name_of(type).empty() ? inner() : name_of(type);
    }
}

const Type* DwarfTypes::type_for(const DWARFDie& die) {
    const Type* type = of(die, 0);
    while (!pointers_.empty()) {
        const auto [origin, pointer] = pointers_.back();
        pointers_.pop_back();
        try {
            const Type* pointee = of(without_aliases(type_of(pointer), &origin->pointee_is_const), 0);
            if (pointee != &void_type && is_exact(pointee)) origin->pointee = pointee;
        } catch (const Unusable&) {
            origin->pointee = nullptr;
        }
    }
    return type;
}

const Type* DwarfTypes::of(const DWARFDie& written, std::uint32_t depth) {
    const DWARFDie die = without_aliases(written);
    if (!die) return &void_type;
    const auto [known, is_new] = known_.try_emplace(die.getDebugInfoEntry());
    if (known->second != nullptr) return known->second;
    if (!is_new || depth > limits::nesting) throw Unusable{};

    bool is_exact = true;
    Type type = make(die, depth + 1, is_exact);
    if (!measure(type) || type.size > limits::bytes) throw Unusable{};
    TypeOrigin& origin = storage_.origins.emplace_back(TypeOrigin{.spelling = spelling_of(die)});
    type.origin = &origin;
    if (type.kind == Kind::pointer) pointers_.emplace_back(&origin, die);
    for (const DWARFDie& child : die.children()) {
        if (child.getTag() == DW_TAG_enumerator) {
            const std::optional<llvm::DWARFFormValue> value = child.find(DW_AT_const_value);
            const bool is_signed =
                value && (value->getForm() == DW_FORM_sdata || value->getForm() == DW_FORM_implicit_const);
            origin.enumerators.push_back(
                {name_of(child), is_signed ? toSigned(value, 0) : static_cast<std::int64_t>(toUnsigned(value, 0))});
        }
    }
    known->second = &storage_.types.emplace_back(type);
    if (!is_exact || inexact_.contains(type.element)) inexact_.insert(known->second);
    return known->second;
}

Type DwarfTypes::make(const DWARFDie& die, std::uint32_t depth, bool& is_exact) {
    const auto size =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(number(die, DW_AT_byte_size), limits::bytes + 1));
    switch (die.getTag()) {
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
    case DW_TAG_unspecified_type: return scalar(Kind::pointer, target_.pointer_size());
    case DW_TAG_base_type: return base(die, size);
    case DW_TAG_enumeration_type: return type_of(die) ? *of(type_of(die), depth) : scalar(Kind::unsigned_integer, size);
    case DW_TAG_array_type: return array(die, depth);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: return record(die, size, depth, is_exact);
    default: throw Unusable{};
    }
}

/// DWARF leaves out natural alignments.
Type DwarfTypes::scalar(Kind kind, std::uint32_t size, FloatFormat format) const {
    if (size == 0 || size > 16 || (!std::has_single_bit(size) && size != 12)) throw Unusable{};
    const bool is_packed =
        target_.architecture == Architecture::x86_32 && target_.system != System::windows && size < 16;
    return scalar_type(kind, size, is_packed || size == 12 ? std::min(size, 4U) : size, format);
}

Type DwarfTypes::floating(const DWARFDie& die, std::uint32_t size) const {
    using enum FloatFormat;
    const std::string name = name_of(die);
    if (size < 2) throw Unusable{};
    if (size == 2) return scalar(Kind::floating, size, name.find("bf16") == name.npos ? binary16 : bfloat16);
    if (size <= 8) return scalar(Kind::floating, size, size == 4 ? binary32 : binary64);
    return scalar(Kind::floating, size,
                  is_x86(target_.architecture) && name.find("128") == name.npos ? x87 : binary128);
}

Type DwarfTypes::base(const DWARFDie& die, std::uint32_t size) {
    switch (number(die, DW_AT_encoding)) {
    case DW_ATE_boolean: return scalar(Kind::boolean, size);
    case DW_ATE_signed:
    case DW_ATE_signed_char: return scalar(Kind::signed_integer, size);
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF: return scalar(Kind::unsigned_integer, size);
    case DW_ATE_float: return floating(die, size);
    case DW_ATE_complex_float: return sequence(Kind::complex, storage_.types.emplace_back(floating(die, size / 2)), 2);
    default: throw Unusable{};
    }
}

Type DwarfTypes::array(const DWARFDie& die, std::uint32_t depth) {
    std::uint64_t count = 1;
    for (const DWARFDie& range : die.children()) {
        const std::uint64_t length =
            number(range, DW_AT_count, number(range, DW_AT_upper_bound, ~std::uint64_t{0}) + 1);
        count = llvm::SaturatingMultiply(count, length);
    }
    return sequence(die.find(DW_AT_GNU_vector) ? Kind::vector : Kind::array, *of(type_of(die), depth), count);
}

Field DwarfTypes::field(const DWARFDie& member, std::uint32_t depth) {
    const Type* type = of(type_of(member), depth);
    // DWARF 2 and virtual bases compute the offset.
    const std::optional<llvm::DWARFFormValue> offset = member.find(DW_AT_data_member_location);
    if (type->kind == Kind::void_type || (offset && !toUnsigned(offset))) throw Unusable{};
    Field field{.type = type,
                .bit_offset = 8 * toUnsigned(offset, 0) + number(member, DW_AT_data_bit_offset),
                .bit_width = static_cast<std::uint16_t>(number(member, DW_AT_bit_size))};
    field.is_bit_field = field.bit_width != 0;
    field.is_base = member.getTag() == DW_TAG_inheritance;
    // Before DWARF 4 a bit-field counted from the high end of its unit.
    if (member.find(DW_AT_bit_offset))
        field.bit_offset += 8 * type->size - field.bit_width - number(member, DW_AT_bit_offset);
    field.align = field.is_bit_field || field.offset() % type->align == 0 ? type->align : 1;
    field.name = storage_.names.emplace_back(name_of(member)).c_str();
    return field;
}

Type DwarfTypes::record(const DWARFDie& die, std::uint32_t size, std::uint32_t depth, bool& is_exact) {
    if (die.find(DW_AT_declaration)) throw Unusable{};
    Type type{.kind = die.getTag() == DW_TAG_union_type ? Kind::union_type : Kind::struct_type, .size = size};
    type.traits.is_cxx = isCPlusPlus(language_of(die));
    type.traits.polymorphic = die.find(DW_AT_containing_type).has_value();
    std::vector<Field>& fields = storage_.fields.emplace_back();
    for (const DWARFDie& child : die.children()) {
        const Tag tag = child.getTag();
        // Constructors, destructors and access all bear on how a class travels, and are not all recorded.
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inheritance || child.find(DW_AT_accessibility)) is_exact = false;
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || child.find(DW_AT_declaration)) continue;
        const Field& added = fields.emplace_back(field(child, depth));
        const std::uint64_t bits = added.is_bit_field ? added.bit_width : std::uint64_t{8} * added.type->size;
        if (added.bit_offset > 8ULL * size || added.bit_offset + bits > 8ULL * size) throw Unusable{};
        type.traits.has_bases |= added.is_base;
        type.align = std::max(type.align, added.align);
        // Packing and unnamed bit-fields leave no trace but in the offsets.
        is_exact &= added.align == added.type->align && !added.is_bit_field && !child.find(DW_AT_alignment) &&
                    !inexact_.contains(added.type);
    }
    is_exact &= size % type.align == 0 && !die.find(DW_AT_alignment) && die.getTag() != DW_TAG_class_type &&
                !type.traits.polymorphic && number(die, DW_AT_calling_convention) != DW_CC_pass_by_reference;
    type.natural_align = type.align;
    type.fields = fields;
    return type;
}

}  // namespace convoke::binary
