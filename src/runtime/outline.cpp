#include "runtime/outline.hpp"

#include <bit>

#include "runtime/type.hpp"

namespace convoke {
namespace {

/// False once the list cannot go on.
bool list_scalars(const Type& type, convoke_outline& outline) {
    const auto add = [&](convoke_kind kind, std::uint32_t count) {
        for (; count > 0 && outline.count < CONVOKE_OUTLINE_SCALARS; --count)
            outline.scalars[outline.count++] = static_cast<unsigned char>(kind);
        return count == 0 && kind != CONVOKE_VOID;
    };
    if (type.traits.member_pointer || type.kind == Kind::union_type) return false;
    // No compiler can list a struct's vector as this does. Programs cast freely between vectors of integers.
    if (type.kind == Kind::vector && type.size != outline.size) return false;
    if (type.kind == Kind::vector && type.element->is_integer()) return add(CONVOKE_U8, type.size);
    if (type.element != nullptr) {
        for (std::uint32_t index = 0; index < type.count; ++index) {
            const std::size_t before = outline.count;
            if (!list_scalars(*type.element, outline)) return false;
            if (outline.count == before) break;
        }
        return true;
    }
    if (type.kind != Kind::struct_type) return scalar_kind(type) != CONVOKE_VOID && add(scalar_kind(type), 1);
    return std::ranges::is_sorted(type.fields, {}, &Field::bit_offset) &&
           std::ranges::all_of(type.fields, [&](const Field& field) {
               return !field.is_bit_field && list_scalars(*field.type, outline);
           });
}

}  // namespace

convoke_kind scalar_kind(const Type& type) {
    const int width = 2 * std::countr_zero(type.size);
    switch (type.kind) {
    case Kind::boolean: return CONVOKE_BOOL;
    case Kind::signed_integer: return static_cast<convoke_kind>(CONVOKE_I8 + width);
    case Kind::unsigned_integer: return static_cast<convoke_kind>(CONVOKE_U8 + width);
    case Kind::pointer: return CONVOKE_POINTER;
    default: break;
    }
    switch (type.format) {
    case FloatFormat::binary16: return CONVOKE_F16;
    case FloatFormat::binary32: return CONVOKE_F32;
    case FloatFormat::binary64: return CONVOKE_F64;
    case FloatFormat::binary128: return CONVOKE_F128;
    case FloatFormat::x87: return CONVOKE_LONG_DOUBLE;
    default: return CONVOKE_VOID;
    }
}

convoke_outline outline_of(const Type& type) {
    const ClassTraits traits = type.traits;
    convoke_outline outline{};
    outline.kind = traits.member_pointer ? CONVOKE_VOID : scalar_kind(type);
    outline.size = type.size;
    outline.align = type.align;
    outline.is_plain = !traits.is_cxx || (traits.has_trivial_copy && !traits.nontrivial_destructor);
    outline.has_more = type.size != 0 && (outline.is_plain == 0 || !list_scalars(type, outline));
    return outline;
}

}  // namespace convoke

void convoke_type_outline(const convoke_type* type, convoke_outline* out) {
    *out = convoke::outline_of(type != nullptr ? type->type : convoke::Type{});
    if (type != nullptr) out->lifetime = type->lifetime;
}
