// Lists of variadic arguments. Each is a real va_list, so handing one on converts nothing.

#include "runtime/variadic.hpp"

#include <algorithm>
#include <new>

#include "lower/conventions.hpp"
#include "os/memory.hpp"
#include "runtime/prepare.hpp"
#include "runtime/type.hpp"

namespace convoke {
namespace {

constexpr std::uint32_t copy_align = 16;

/// The convention of the lists that such functions take.
std::optional<Convention> list_convention(convoke_convention given) {
    if (static_cast<unsigned>(given) >= convention_names.size()) return std::nullopt;
    const auto declared = static_cast<Convention>(given);
    const bool is_known = declared == Convention::unspecified || is_custom(declared) ||
                          std::ranges::count(conventions_of(host_target.with(Compiler::clang)), declared) != 0;
    return is_known ? std::optional(va_convention_of(host_target, declared)) : std::nullopt;
}

convoke_status check_variadic(const convoke_type* given, const void* value) {
    if (given == nullptr || value == nullptr) return CONVOKE_NULL_ARGUMENT;
    const Type& type = given->type;
    if (type.kind == Kind::void_type || type.kind == Kind::array) return CONVOKE_BAD_TYPE;
    const ClassTraits traits = type.traits;
    if (traits.nontrivial_copy || traits.nontrivial_move || traits.nontrivial_destructor || traits.no_copy) {
        return CONVOKE_UNSUPPORTED_TYPE;
    }
    return is_promoted(type) ? CONVOKE_OK : CONVOKE_BAD_VARIADIC;
}

std::byte* aligned(std::byte* address, std::uint32_t align) {
    return address + (-reinterpret_cast<std::uintptr_t>(address) & (align - 1));
}

std::uint8_t used_of(const NativeList& list, const VaBank& bank) {
    if (bank.count == 0) return 0;
    // A compiler's `va_arg` may count past the end.
    const std::int32_t used = (list.get<std::int32_t>(bank.counter_at) - bank.first) / bank.stride;
    return static_cast<std::uint8_t>(std::clamp<std::int32_t>(used, 0, bank.count));
}

const std::byte* saved_register(const NativeList& list, const VaLayout& layout, Register reg) {
    const VaBank& bank = reg.bank == Bank::integer ? layout.integers : layout.vectors;
    return list.get<const std::byte*>(bank.pointer_at) + bank.first + std::ptrdiff_t{reg.number} * bank.stride;
}

convoke_status read_next(VaPosition& list, const Type& type, std::byte* value) {
    const VaLayout layout = list.layout();
    NativeList& native = list.native;
    const VaUsed used{used_of(native, layout.integers), used_of(native, layout.vectors)};
    VaStep step;
    if (!va_step({list.target, list.convention, used}, type, lower_here, step)) return CONVOKE_UNSUPPORTED_TYPE;
    std::byte* slot = aligned(native.get<std::byte*>(layout.stack_at), step.stack_align);
    if (list.end != nullptr && list.end - slot < static_cast<std::ptrdiff_t>(step.stack_size)) {
        return CONVOKE_BAD_VARIADIC;
    }

    const std::byte* address = nullptr;
    std::byte* to = step.value.is_indirect() ? reinterpret_cast<std::byte*>(&address) : value;
    for (const Piece& piece : step.value.pieces()) {
        const std::byte* from =
            piece.reg ? saved_register(native, layout, piece.reg) : slot + (piece.stack - step.value.pieces()[0].stack);
        std::memcpy(to + piece.offset, from, piece.size);
    }
    if (address != nullptr) std::memcpy(value, address, type.size);
    native.set(layout.stack_at, slot + step.stack_size);
    if (!layout.is_pointer()) native.set_used(layout, step.used);
    return CONVOKE_OK;
}

/// Fills stack slots from `next` upwards, and the copies that go by address from `copies` downwards.
struct ListWriter {
    VaStart at;
    std::byte* next;
    std::byte* copies;

    bool add(const Type& type, const void* value) {
        VaStep step;
        if (!va_step(at, type, lower_here, step)) return false;
        if (step.value.is_indirect()) {
            const std::uint32_t align = std::max(type.align, copy_align);
            copies = aligned(copies - type.size - (align - 1), align);
            std::memcpy(copies, value, type.size);
            value = static_cast<const void*>(&copies);
        }
        next = aligned(next, step.stack_align);
        for (const Piece& piece : step.value.pieces()) {
            std::memcpy(next + (piece.stack - step.value.pieces()[0].stack),
                        static_cast<const std::byte*>(value) + piece.offset, piece.size);
        }
        next += step.stack_size;
        return true;
    }
};

/// A pointer can stand for the stack part of any list, but a list with save areas for no other.
convoke_status convert(const convoke_varargs* given, convoke_convention wanted, NativeList& out, VaLayout& layout) {
    const std::optional<Convention> convention = list_convention(wanted);
    if (!convention) return CONVOKE_UNSUPPORTED_CONVENTION;
    const auto& list = *reinterpret_cast<const VaPosition*>(given);
    layout = va_layout_of(host_target, *convention);
    if (list.convention != *convention && !list.layout().is_pointer()) return CONVOKE_UNSUPPORTED_CONVENTION;
    out = list.layout().is_pointer() ? NativeList(layout, list.native.get<const std::byte*>(0)) : list.native;
    return CONVOKE_OK;
}

void adopt(Convention convention, const void* native, convoke_varargs& out) {
    VaPosition list{host_target, convention, {}};
    std::memcpy(list.native.data(), native, list.layout().size);
    store(out, list);
}

}  // namespace
}  // namespace convoke

using namespace convoke;

convoke_status convoke_varargs_next(convoke_varargs* list, const convoke_type* type, void* value) {
    if (list == nullptr) return CONVOKE_NULL_ARGUMENT;
    if (const convoke_status status = check_variadic(type, value)) return status;
    return read_next(*reinterpret_cast<VaPosition*>(list), type->type, static_cast<std::byte*>(value));
}

convoke_status convoke_varargs_new(convoke_convention convention, const convoke_type* const* types,
                                   const void* const* values, size_t count, convoke_varargs** out) {
    if (out == nullptr) return CONVOKE_NULL_ARGUMENT;
    *out = nullptr;
    if (count != 0 && (types == nullptr || values == nullptr)) return CONVOKE_NULL_ARGUMENT;
    const std::optional<Convention> own = list_convention(convention);
    if (!own) return CONVOKE_UNSUPPORTED_CONVENTION;
    // Enough for a slot and its padding, or else for an address and an aligned copy.
    std::uint64_t room = copy_align;
    for (std::size_t index = 0; index < count; ++index) {
        if (const convoke_status status = check_variadic(types[index], values[index])) return status;
        const Type& type = types[index]->type;
        room += std::uint64_t{type.size} + std::max(type.align, copy_align) + sizeof(void*);
        if (room > limits::bytes) return CONVOKE_LIMIT_EXCEEDED;
    }

    const auto size = static_cast<std::size_t>(room);
    void* memory = os::allocate(sizeof(convoke_varargs) + size);
    if (memory == nullptr) return CONVOKE_OUT_OF_MEMORY;
    auto* made = new (memory) convoke_varargs{};
    auto* slots = static_cast<std::byte*>(std::memset(made + 1, 0, size));
    const VaLayout layout = va_layout_of(host_target, *own);
    ListWriter writer{{host_target, *own, {layout.integers.count, layout.vectors.count}}, slots, slots + size};
    for (std::size_t index = 0; index < count; ++index) {
        if (writer.add(types[index]->type, values[index])) continue;
        os::release(memory);
        return CONVOKE_UNSUPPORTED_TYPE;
    }
    store(*made, {host_target, *own, NativeList(layout, slots), writer.next});
    *out = made;
    return CONVOKE_OK;
}

void convoke_varargs_free(convoke_varargs* list) { os::release(list); }

convoke_status convoke_varargs_to_c(const convoke_varargs* list, va_list* out) {
    if (list == nullptr || out == nullptr) return CONVOKE_NULL_ARGUMENT;
    NativeList native;
    VaLayout layout{};
    if (const convoke_status status = convert(list, CONVOKE_DEFAULT, native, layout)) return status;
    std::memcpy(static_cast<void*>(out), native.data(), sizeof(va_list));
    return CONVOKE_OK;
}

convoke_status convoke_varargs_from_c(va_list list, convoke_varargs* out) {
    if (out == nullptr) return CONVOKE_NULL_ARGUMENT;
    va_list copy;
    va_copy(copy, list);
    adopt(va_convention_of(host_target, Convention::unspecified), static_cast<const void*>(&copy), *out);
    va_end(copy);
    return CONVOKE_OK;
}

convoke_status convoke_varargs_to_argument(convoke_varargs* list, convoke_convention convention, void** out) {
    if (list == nullptr || out == nullptr) return CONVOKE_NULL_ARGUMENT;
    *out = nullptr;
    NativeList& lent = reinterpret_cast<VaPosition*>(list)->lent;
    VaLayout layout{};
    if (const convoke_status status = convert(list, convention, lent, layout)) return status;
    *out = layout.is_pointer() ? lent.get<void*>(0) : lent.data();
    return CONVOKE_OK;
}

convoke_status convoke_varargs_from_argument(convoke_convention convention, void* argument, convoke_varargs* out) {
    if (argument == nullptr || out == nullptr) return CONVOKE_NULL_ARGUMENT;
    const std::optional<Convention> own = list_convention(convention);
    if (!own) return CONVOKE_UNSUPPORTED_CONVENTION;
    adopt(*own, va_layout_of(host_target, *own).is_pointer() ? static_cast<const void*>(&argument) : argument, *out);
    return CONVOKE_OK;
}
