#include "lower/records.hpp"

#include <algorithm>
#include <bit>

namespace convoke {
namespace {

/// Itanium's "POD for the purpose of layout", as G++ reads it: as a base, it keeps its tail padding.
bool is_plain_data(const Type& type) {
    if (type.kind == Kind::array) return is_plain_data(*type.element);
    const ClassTraits& traits = type.traits;
    return !traits.user_constructor && !traits.nontrivial_default_constructor && !traits.user_assignment &&
           !traits.non_public_fields && !traits.has_bases && std::ranges::all_of(type.fields, [](const Field& field) {
               return !field.no_unique_address && is_plain_data(*field.type);
           });
}

/// The bytes that a part keeps to itself. Any other base ends with its last member, or on MinGW, where
/// alone this shows, with the whole unit of a last bit-field.
std::uint32_t occupied_bytes(const Field& field) {
    const Type& type = *field.type;
    if ((!field.is_base && !field.no_unique_address) || type.fields.empty() || is_plain_data(type)) return type.size;
    std::uint32_t end = 0;
    for (const Field& part : type.fields) {
        const auto bits_end = static_cast<std::uint32_t>((part.bit_offset + part.bit_width + 7) / 8);
        end = std::max(end, part.is_bit_field ? align_up(bits_end, part.align) : part.offset() + occupied_bytes(part));
    }
    return end;
}

}  // namespace

bool is_empty_for_clang(const Field& field) {
    if (field.is_padding) return true;
    const Type* type = field.type;
    for (; type->kind == Kind::array; type = type->element) {
        if (type->count == 0) return !type->is_flexible;
    }
    const bool may_overlap = field.is_base || (field.no_unique_address && type == field.type);
    return (!type->traits.is_cxx || may_overlap) && is_empty_for_clang(*type);
}

bool is_empty_for_clang(const Type& type) {
    return type.is_record() &&
           std::ranges::all_of(type.fields, [](const Field& field) { return is_empty_for_clang(field); });
}

const Type* single_element_for_clang(const Type& type) {
    const Type* found = nullptr;
    for (const Field& field : type.fields) {
        if (is_empty_for_clang(field)) continue;
        if (found != nullptr) return nullptr;
        found = field.type;
        while (found->kind == Kind::array && found->count == 1) found = found->element;
        if (found->is_record()) found = single_element_for_clang(*found);
        if (found == nullptr || found->kind == Kind::array || found->kind == Kind::complex) return nullptr;
    }
    return found != nullptr && found->size == type.size ? found : nullptr;
}

MachineMode machine_mode(const Type& type, Architecture architecture) {
    const MachineMode by_size{type.size <= 8 && std::has_single_bit(type.size) ? MachineMode::integer
                                                                               : MachineMode::block};
    switch (type.kind) {
    case Kind::floating: return {MachineMode::floating, &type};
    case Kind::complex: return {MachineMode::complex, &type};
    case Kind::vector:
        if (type.size > 64) return {};
        if (type.count == 1) {
            // Arm 64 has a vector mode for one double and none for one integer. Elsewhere it is the other way round.
            const bool is_float = type.element->kind == Kind::floating;
            if (architecture == Architecture::arm64 && !is_float) return by_size;
            if (is_float && (architecture != Architecture::arm64 || type.size != 8)) return {};
        }
        return {MachineMode::vector, &type};
    case Kind::array: {
        const MachineMode element = machine_mode(*type.element, architecture);
        return type.count == 1 || element.kind == MachineMode::block ? element : by_size;
    }
    default: break;
    }
    MachineMode mode = by_size;
    for (const Field& field : type.fields) {
        if (field.type->is_flexible) return {};
        if (field.is_bit_field || field.type->size == 0) continue;
        const MachineMode member = machine_mode(*field.type, architecture);
        if ((field.is_base || field.no_unique_address) && is_empty_for_clang(field)) {
            // The member takes no room, but its type may be too large for a mode.
            if (!field.is_base && member.kind == MachineMode::block && architecture == Architecture::x86_32) return {};
            continue;
        }
        if (member.kind == MachineMode::block) return {};
        // No mode has 3, 5, 6 or 7 bytes.
        if (field.is_base && member.kind == MachineMode::integer && !std::has_single_bit(occupied_bytes(field)))
            return {};
        if (type.kind == Kind::struct_type && field.type->size == type.size) mode = member;
    }
    return mode;
}

std::uint32_t natural_alignment(const Type& type, const Target& target) {
    if (!type.is_record() || target.compiler != Compiler::gcc) return type.natural_align;
    // GCC counts the declared type of a bit-field, even in a packed struct, and not that of an empty member that
    // overlaps.
    std::uint32_t align = 1;
    for (const Field& field : type.fields) {
        const bool overlaps = field.no_unique_address && is_empty_for_clang(field);
        align = std::max({align, overlaps ? field.own_align : field.align, field.is_bit_field ? field.type->align : 1});
    }
    return align;
}

}  // namespace convoke
