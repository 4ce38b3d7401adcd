// The C API's scalars, and the types that are laid out by C's rules.

#include "runtime/type.hpp"

#include <bit>
#include <cfloat>

#include "runtime/type_draft.hpp"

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

void release(const Type* part) { convoke_type_free(const_cast<convoke_type*>(owner_of(part))); }

#if defined(__arm__) || defined(__aarch64__)
constexpr std::uint64_t widest_vector_align = 2 * sizeof(void*);
#else
constexpr std::uint64_t widest_vector_align = limits::bytes;
#endif

enum class Packing : bool { natural, packed };

convoke_status new_record(Kind kind, Packing packing, const convoke_type* const* fields, std::size_t count,
                          convoke_type** out) {
    TypeDraft draft(kind, count, out);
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
    TypeDraft draft(kind, 0, out);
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
