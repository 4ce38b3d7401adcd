// The C API's type builders.

#include "runtime/type.hpp"

#include <bit>
#include <cfloat>
#include <new>
#include <utility>

#include "os/memory.hpp"

namespace convoke {
namespace {

template <typename T>
constexpr convoke_type scalar(Kind kind, FloatFormat format = FloatFormat::none) {
    return {scalar_type(kind, sizeof(T), alignof(T), format), 0};
}

constexpr FloatFormat long_double_format = LDBL_MANT_DIG == 53   ? FloatFormat::binary64
                                           : LDBL_MANT_DIG == 64 ? FloatFormat::x87
                                                                 : FloatFormat::binary128;

/// A host without the type has `void` in its place.
constexpr convoke_type scalar_of_16(bool exists, Kind kind, FloatFormat format = FloatFormat::none) {
    return {exists ? scalar_type(kind, 16, 16, format) : Type{}, 0};
}

/// In the order of convoke_kind.
constinit const convoke_type scalars[] = {
    {Type{}, 0},
    scalar<bool>(Kind::boolean),
    scalar<std::int8_t>(Kind::signed_integer),
    scalar<std::uint8_t>(Kind::unsigned_integer),
    scalar<std::int16_t>(Kind::signed_integer),
    scalar<std::uint16_t>(Kind::unsigned_integer),
    scalar<std::int32_t>(Kind::signed_integer),
    scalar<std::uint32_t>(Kind::unsigned_integer),
    scalar<std::int64_t>(Kind::signed_integer),
    scalar<std::uint64_t>(Kind::unsigned_integer),
    scalar_of_16(sizeof(void*) == 8, Kind::signed_integer),
    scalar_of_16(sizeof(void*) == 8, Kind::unsigned_integer),
    scalar<std::uint16_t>(Kind::floating, FloatFormat::binary16),
    scalar<float>(Kind::floating, FloatFormat::binary32),
    scalar<double>(Kind::floating, FloatFormat::binary64),
    scalar_of_16(long_double_format != FloatFormat::binary64, Kind::floating, FloatFormat::binary128),
    scalar<long double>(Kind::floating, long_double_format),
    scalar<void*>(Kind::pointer),
};
static_assert(std::size(scalars) == CONVOKE_POINTER + 1);

const convoke_type* owner_of(const Type* type) { return reinterpret_cast<const convoke_type*>(type); }

const Type* share(const convoke_type* part) {
    if (part->owners.load(std::memory_order_relaxed) != 0) part->owners.fetch_add(1, std::memory_order_relaxed);
    return &part->type;
}

void release(const Type* part) { convoke_type_free(const_cast<convoke_type*>(owner_of(part))); }

convoke_status check_part(const convoke_type* part) {
    if (part == nullptr) return CONVOKE_NULL_ARGUMENT;
    return part->type.kind == Kind::void_type ? CONVOKE_BAD_TYPE : CONVOKE_OK;
}

/// A type under construction, which is freed unless `finish` hands it over.
class Draft {
public:
    Draft(Kind kind, std::size_t field_count, convoke_type** out) : out_(out) {
        if (out == nullptr) return;
        *out = nullptr;
        status_ = field_count > limits::members ? CONVOKE_LIMIT_EXCEEDED : CONVOKE_OUT_OF_MEMORY;
        if (field_count > limits::members) return;
        if (void* memory = os::allocate(sizeof(convoke_type) + field_count * sizeof(Field))) {
            made_ = new (memory) convoke_type{{.kind = kind}, 1};
            status_ = CONVOKE_OK;
        }
    }
    ~Draft() { convoke_type_free(made_); }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    [[nodiscard]] convoke_status status() const { return status_; }
    [[nodiscard]] Type& type() const { return made_->type; }

    Field& add_field(const convoke_type* part, std::uint64_t bit_offset, std::uint32_t align) const {
        auto* fields = reinterpret_cast<Field*>(made_ + 1);
        const std::size_t index = type().fields.size();
        type().fields = {fields, index + 1};
        type().natural_align = std::max(type().natural_align, align);
        inherit(part->type);
        return *new (fields + index) Field{.type = share(part), .bit_offset = bit_offset, .align = align};
    }

    /// What holds an aligned type is aligned too. What holds a C++ class is one too, and as hard to copy.
    void inherit(const Type& part) const {
        type().required_align = std::max(type().required_align, part.required_align);
        if (!part.traits.is_cxx) return;
        ClassTraits& traits = type().traits;
        traits.has_trivial_copy = (!traits.is_cxx || traits.has_trivial_copy) && part.traits.has_trivial_copy;
        traits.is_cxx = true;
        traits.nontrivial_copy |= part.traits.nontrivial_copy;
        traits.nontrivial_move |= part.traits.nontrivial_move;
        traits.nontrivial_destructor |= part.traits.nontrivial_destructor;
        traits.nontrivial_assignment |= part.traits.nontrivial_assignment;
        traits.no_copy |= part.traits.no_copy;
        traits.no_move |= part.traits.no_copy && part.traits.no_move;
    }

    void set_lifetime(const convoke_lifetime& lifetime) const { made_->lifetime = lifetime; }

    convoke_status finish(std::uint64_t size, std::size_t align) {
        if (size > limits::bytes || align > limits::bytes || !measure(type())) return CONVOKE_LIMIT_EXCEEDED;
        type().size = static_cast<std::uint32_t>(size);
        type().align = static_cast<std::uint32_t>(align);
        *out_ = std::exchange(made_, nullptr);
        return CONVOKE_OK;
    }

private:
    convoke_type** out_;
    convoke_type* made_ = nullptr;
    convoke_status status_ = CONVOKE_NULL_ARGUMENT;
};

#if defined(__arm__) || defined(__aarch64__)
constexpr std::uint64_t widest_vector_align = 2 * sizeof(void*);
#else
constexpr std::uint64_t widest_vector_align = limits::bytes;
#endif

enum class Packing : bool { natural, packed };

convoke_status new_record(Kind kind, Packing packing, const convoke_type* const* fields, std::size_t count,
                          convoke_type** out) {
    Draft draft(kind, count, out);
    if (draft.status() != CONVOKE_OK) return draft.status();
    if (fields == nullptr && count != 0) return CONVOKE_NULL_ARGUMENT;
    std::uint32_t size = 0;
    for (const convoke_type* field : std::span(fields, count)) {
        if (const convoke_status status = check_part(field)) return status;
        const std::uint32_t align = packing == Packing::packed ? 1 : field->type.align;
        const std::uint32_t offset = kind == Kind::union_type ? 0 : align_up(size, align);
        draft.add_field(field, std::uint64_t{offset} * 8, align);
        size = std::max(size, offset + field->type.size);
        if (size > limits::bytes) return CONVOKE_LIMIT_EXCEEDED;
    }
    const std::uint32_t align = draft.type().natural_align;
    return draft.finish(align_up(size, align), align);
}

convoke_status new_sequence(Kind kind, const convoke_type* element, std::size_t count, convoke_type** out) {
    Draft draft(kind, 0, out);
    if (draft.status() != CONVOKE_OK) return draft.status();
    if (const convoke_status status = check_part(element)) return status;
    if (count > limits::bytes) return CONVOKE_LIMIT_EXCEEDED;
    const Type& part = element->type;
    const bool is_number = part.kind == Kind::floating || (part.is_integer() && part.kind != Kind::boolean);
    if (kind != Kind::array && (!is_number || !std::has_single_bit(count))) return CONVOKE_BAD_TYPE;
    const std::uint64_t size = std::uint64_t{part.size} * count;
    const auto align =
        static_cast<std::size_t>(kind == Kind::vector ? std::min(size, widest_vector_align) : part.align);
    draft.inherit(part);
    draft.type().element = share(element);
    draft.type().count = static_cast<std::uint32_t>(count);
    draft.type().natural_align = static_cast<std::uint32_t>(align);
    return draft.finish(size, align);
}

bool is_alignment(std::size_t bytes) { return std::has_single_bit(bytes) && bytes <= limits::bytes; }

convoke_status add_explicit(const Draft& draft, const convoke_field& given, const convoke_layout& layout,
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
using convoke::Packing;

const convoke_type* convoke_scalar(convoke_kind kind) {
    if (static_cast<std::size_t>(kind) >= std::size(convoke::scalars)) return nullptr;
    return kind == CONVOKE_VOID || convoke::scalars[kind].type.size != 0 ? &convoke::scalars[kind] : nullptr;
}

convoke_status convoke_struct_new(const convoke_type* const* fields, size_t count, convoke_type** out) {
    return convoke::new_record(Kind::struct_type, Packing::natural, fields, count, out);
}

convoke_status convoke_packed_struct_new(const convoke_type* const* fields, size_t count, convoke_type** out) {
    return convoke::new_record(Kind::struct_type, Packing::packed, fields, count, out);
}

convoke_status convoke_union_new(const convoke_type* const* fields, size_t count, convoke_type** out) {
    return convoke::new_record(Kind::union_type, Packing::natural, fields, count, out);
}

convoke_status convoke_array_new(const convoke_type* element, size_t count, convoke_type** out) {
    return convoke::new_sequence(Kind::array, element, count, out);
}

convoke_status convoke_vector_new(const convoke_type* element, size_t count, convoke_type** out) {
    return convoke::new_sequence(Kind::vector, element, count, out);
}

convoke_status convoke_complex_new(const convoke_type* element, convoke_type** out) {
    return convoke::new_sequence(Kind::complex, element, 2, out);
}

convoke_status convoke_layout_new(const convoke_layout* layout, convoke_type** out) {
    return convoke_layout_with(layout, nullptr, out);
}

convoke_status convoke_layout_with(const convoke_layout* layout, const convoke_alignments* alignments,
                                   convoke_type** out) {
    const bool is_given = layout != nullptr && (layout->fields != nullptr || layout->count == 0);
    convoke::Draft draft(is_given && layout->is_union != 0 ? Kind::union_type : Kind::struct_type,
                         is_given ? layout->count : 0, out);
    if (draft.status() != CONVOKE_OK) return draft.status();
    if (!is_given) return CONVOKE_NULL_ARGUMENT;
    if (!std::has_single_bit(layout->align) || layout->size % layout->align != 0) return CONVOKE_BAD_LAYOUT;
    if (layout->size > convoke::limits::bytes) return CONVOKE_LIMIT_EXCEEDED;
    const std::size_t* aligns = alignments != nullptr ? alignments->fields : nullptr;
    for (std::size_t index = 0; index < layout->count; ++index) {
        const std::size_t* align = aligns != nullptr ? aligns + index : nullptr;
        if (const convoke_status status = add_explicit(draft, layout->fields[index], *layout, align)) return status;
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
    convoke::Draft draft(members != nullptr ? members->type.kind : Kind::struct_type,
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

convoke_type* convoke_type_share(const convoke_type* type) {
    if (type != nullptr) convoke::share(type);
    return const_cast<convoke_type*>(type);
}

void convoke_type_free(convoke_type* type) {
    if (type == nullptr || type->owners.load(std::memory_order_relaxed) == 0) return;
    if (type->owners.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    for (const convoke::Field& field : type->type.fields) convoke::release(field.type);
    convoke::release(type->type.element);
    convoke::os::release(type);
}

size_t convoke_type_size(const convoke_type* type) { return type != nullptr ? type->type.size : 0; }

size_t convoke_type_align(const convoke_type* type) { return type != nullptr ? type->type.align : 0; }

size_t convoke_field_offset(const convoke_type* type, size_t index) {
    return type != nullptr && index < type->type.fields.size() ? type->type.fields[index].offset() : SIZE_MAX;
}
