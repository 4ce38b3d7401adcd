// The C API's types whose layout, or whose traits as a C++ class, the program states.

#include <bit>

#include "runtime/type_draft.hpp"

namespace convoke {
namespace {

bool is_alignment(std::size_t bytes) { return std::has_single_bit(bytes) && bytes <= limits::bytes; }

convoke_status add_explicit(const TypeDraft& draft, const convoke_field& given, const convoke_layout& layout,
                            const std::size_t* stated_align) {
    if (const convoke_status status = check_part(given.type)) return status;
    if (given.offset > layout.size || given.kind > CONVOKE_FIELD_NO_UNIQUE_ADDRESS) return CONVOKE_BAD_LAYOUT;
    if (stated_align != nullptr && !is_alignment(*stated_align)) return CONVOKE_BAD_LAYOUT;
    const Type& type = given.type->type;
    std::uint64_t start = std::uint64_t{given.offset} * 8;
    const bool is_bit_field = given.kind == CONVOKE_FIELD_BITS || given.kind == CONVOKE_FIELD_UNNAMED_BITS;
    // A packed member is only as aligned as its place is. A bit-field may start anywhere in its unit.
    const std::size_t place_align = std::size_t{1}
                                    << std::countr_zero((is_bit_field ? 0 : given.offset) | layout.align);
    const auto align = static_cast<std::uint32_t>(
        stated_align != nullptr ? *stated_align : std::min<std::size_t>(type.align, place_align));

    if (given.kind == CONVOKE_FIELD_FLEXIBLE) {
        convoke_type* array = nullptr;
        if (const convoke_status status = convoke_array_new(given.type, 0, &array)) return status;
        array->type.is_flexible = true;
        draft.add_field(array, start, align);
        convoke_type_free(array);
        return CONVOKE_OK;
    }
    if (!is_bit_field) {
        Field& field = draft.add_field(given.type, start, align);
        field.is_base = given.kind == CONVOKE_FIELD_BASE;
        field.no_unique_address = given.kind == CONVOKE_FIELD_NO_UNIQUE_ADDRESS;
        if (align > type.align) field.own_align = static_cast<std::uint8_t>(std::min(align, 16U));
        const bool suits_kind = !field.is_base || type.kind == Kind::struct_type;
        return suits_kind && type.size <= layout.size - given.offset ? CONVOKE_OK : CONVOKE_BAD_LAYOUT;
    }
    start += given.bit_offset;
    const bool is_padding = given.kind == CONVOKE_FIELD_UNNAMED_BITS;
    const bool fits = given.bit_width <= type.size * 8 && start + given.bit_width <= std::uint64_t{layout.size} * 8;
    if (!type.is_integer() || !fits || (given.bit_width == 0 && !is_padding)) return CONVOKE_BAD_LAYOUT;
    Field& field = draft.add_field(given.type, start, align);
    field.bit_width = static_cast<std::uint16_t>(given.bit_width);
    field.is_bit_field = true;
    field.is_padding = is_padding;
    return CONVOKE_OK;
}

}  // namespace
}  // namespace convoke

using convoke::Kind;

convoke_status convoke_layout_new(const convoke_layout* layout, convoke_type** out) {
    return convoke_layout_with(layout, nullptr, out);
}

convoke_status convoke_layout_with(const convoke_layout* layout, const convoke_alignments* alignments,
                                   convoke_type** out) {
    const bool is_given = layout != nullptr && (layout->fields != nullptr || layout->count == 0);
    convoke::TypeDraft draft(is_given && layout->is_union != 0 ? Kind::union_type : Kind::struct_type,
                             is_given ? layout->count : 0, out);
    if (draft.status() != CONVOKE_OK) return draft.status();
    if (!is_given) return CONVOKE_NULL_ARGUMENT;
    if (!std::has_single_bit(layout->align) || layout->size % layout->align != 0) return CONVOKE_BAD_LAYOUT;
    if (layout->size > convoke::limits::bytes) return CONVOKE_LIMIT_EXCEEDED;
    const std::size_t* aligns = alignments != nullptr ? alignments->fields : nullptr;
    for (std::size_t index = 0; index < layout->count; ++index) {
        const std::size_t* align = aligns != nullptr ? aligns + index : nullptr;
        if (const convoke_status status = convoke::add_explicit(draft, layout->fields[index], *layout, align))
            return status;
    }
    if (alignments != nullptr) {
        if (alignments->required != 0 && !convoke::is_alignment(alignments->required)) return CONVOKE_BAD_LAYOUT;
        draft.type().required_align = static_cast<std::uint32_t>(alignments->required);
    } else if (layout->align > draft.type().natural_align) {
        draft.type().required_align = static_cast<std::uint32_t>(layout->align);
    }
    // As Clang has it: bases do not count, and `packed` leaves a bit-field of no width alone.
    draft.type().natural_align = 1;
    for (const convoke::Field& field : draft.type().fields) {
        const bool has_no_width = field.is_bit_field && field.bit_width == 0;
        const auto align =
            has_no_width ? std::min(field.type->align, static_cast<std::uint32_t>(layout->align)) : field.align;
        if (!field.is_base) draft.type().natural_align = std::max(draft.type().natural_align, align);
    }
    return draft.finish(layout->size, layout->align);
}

convoke_status convoke_class_new(const convoke_type* members, unsigned traits, const convoke_lifetime* lifetime,
                                 convoke_type** out) {
    const bool is_record = members != nullptr && members->type.is_record();
    convoke::TypeDraft draft(members != nullptr ? members->type.kind : Kind::struct_type,
                             is_record ? members->type.fields.size() : 0, out);
    if (draft.status() != CONVOKE_OK) return draft.status();
    if (members == nullptr) return CONVOKE_NULL_ARGUMENT;
    const bool is_member_pointer = traits == CONVOKE_MEMBER_POINTER;
    const bool is_word = members->type.is_integer() || members->type.kind == Kind::pointer;
    if (is_member_pointer ? !is_record && !is_word : !is_record || traits >= CONVOKE_MEMBER_POINTER)
        return CONVOKE_BAD_CLASS;
    const auto has = [&](unsigned trait) { return (traits & trait) != 0; };
    const bool is_polymorphic = has(CONVOKE_VIRTUAL_METHODS);
    const bool copies_itself = (has(CONVOKE_COPY_CONSTRUCTOR) || is_polymorphic) && !has(CONVOKE_NO_COPY);
    draft.type().traits = {.is_cxx = true,
                           .nontrivial_copy = copies_itself,
                           .nontrivial_move = has(CONVOKE_MOVE_CONSTRUCTOR) && !has(CONVOKE_NO_MOVE),
                           .nontrivial_destructor = has(CONVOKE_DESTRUCTOR),
                           .no_copy = has(CONVOKE_NO_COPY),
                           .no_move = has(CONVOKE_NO_MOVE),
                           .has_trivial_copy = !copies_itself && !has(CONVOKE_NO_COPY),
                           .trivial_abi = has(CONVOKE_TRIVIAL_ABI),
                           .user_constructor = has(CONVOKE_CONSTRUCTOR),
                           .nontrivial_default_constructor = has(CONVOKE_DEFAULT_CONSTRUCTOR) || is_polymorphic,
                           .nontrivial_assignment = has(CONVOKE_ASSIGNMENT) || is_polymorphic,
                           .user_assignment = has(CONVOKE_ASSIGNMENT) && !has(CONVOKE_NO_COPY),
                           .non_public_fields = has(CONVOKE_PRIVATE_FIELDS),
                           .has_bases = has(CONVOKE_BASES),
                           .polymorphic = is_polymorphic,
                           .declares_align = has(CONVOKE_ALIGNAS)};
    // The traits are the whole truth: a class may copy itself though a member cannot.
    const convoke::ClassTraits stated = draft.type().traits;
    for (const convoke::Field& field : members->type.fields) {
        draft.add_field(convoke::owner_of(field.type), field.bit_offset, field.align) = field;
    }
    draft.type().traits = is_member_pointer ? convoke::ClassTraits{.member_pointer = true} : stated;
    draft.type().natural_align = members->type.natural_align;
    draft.type().required_align = members->type.required_align;
    if (lifetime != nullptr) draft.set_lifetime(*lifetime);
    // A class without members has a size, though one of nothing but empty arrays has none.
    const convoke::Type& type = members->type;
    return draft.finish(type.fields.empty() ? std::max(type.size, type.align) : type.size, type.align);
}
