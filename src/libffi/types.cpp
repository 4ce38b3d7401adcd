// libffi's predefined types, and the layout of those that programs define.

#include "libffi/types.hpp"

#include <algorithm>
#include <bit>

// Later releases than 3.4.4 export these on Arm 32 too.
#undef ffi_type_longdouble
#undef ffi_type_complex_longdouble

namespace convoke::libffi {
namespace {

template <typename T>
constexpr ffi_type predefined(unsigned short code, ffi_type** elements = nullptr) {
    return {elements == nullptr ? sizeof(T) : 2 * sizeof(T), alignof(T), code, elements};
}

ffi_type* float_part[] = {&ffi_type_float, nullptr};
ffi_type* double_part[] = {&ffi_type_double, nullptr};
ffi_type* long_double_part[] = {&ffi_type_longdouble, nullptr};

bool is_lane(const ffi_type& type) {
    return type.type == FFI_TYPE_FLOAT || type.type == FFI_TYPE_DOUBLE ||
           (type.type >= FFI_TYPE_UINT8 && type.type <= FFI_TYPE_SINT64);
}

std::size_t round_up(std::size_t value, std::size_t align) { return (value + align - 1) / align * align; }

/// Threads may prepare one type at once: each stores the same final values, the size last.
bool store_layout(ffi_type& type, std::size_t size, std::size_t align) {
    if (size == 0) return false;
    __atomic_store_n(&type.alignment, static_cast<unsigned short>(align), __ATOMIC_RELAXED);
    __atomic_store_n(&type.size, size, __ATOMIC_RELEASE);
    return true;
}

bool lay_out_vector(ffi_type& type) {
    std::size_t size = 0;
    for (ffi_type* const* lane = type.elements; *lane != nullptr; ++lane) {
        if (!is_lane(**lane) || (*lane)->type != type.elements[0]->type) return false;
        size += (*lane)->size;
    }
    return size != 0 &&
           store_layout(type, std::bit_ceil(size), std::min<std::size_t>(std::bit_ceil(size), widest_vector));
}

}  // namespace

bool lay_out(ffi_type& type, std::size_t* offsets, std::uint32_t depth) {
    if (type.elements == nullptr || depth > limits::nesting) return false;
    if (type.type == FFI_TYPE_VECTOR) return lay_out_vector(type);
    std::size_t size = 0;
    std::size_t align = 1;
    for (ffi_type* const* member = type.elements; *member != nullptr; ++member) {
        if (!has_size(**member, depth + 1)) return false;
        const std::size_t member_align = std::max<std::size_t>((*member)->alignment, 1);
        size = round_up(size, member_align);
        if (offsets != nullptr) *offsets++ = size;
        size += (*member)->size;
        align = std::max(align, member_align);
    }
    return store_layout(type, round_up(size, align), align);
}

}  // namespace convoke::libffi

using namespace convoke::libffi;

constinit ffi_type ffi_type_void = predefined<char>(FFI_TYPE_VOID);
constinit ffi_type ffi_type_pointer = predefined<void*>(FFI_TYPE_POINTER);
constinit ffi_type ffi_type_uint8 = predefined<std::uint8_t>(FFI_TYPE_UINT8);
constinit ffi_type ffi_type_sint8 = predefined<std::int8_t>(FFI_TYPE_SINT8);
constinit ffi_type ffi_type_uint16 = predefined<std::uint16_t>(FFI_TYPE_UINT16);
constinit ffi_type ffi_type_sint16 = predefined<std::int16_t>(FFI_TYPE_SINT16);
constinit ffi_type ffi_type_uint32 = predefined<std::uint32_t>(FFI_TYPE_UINT32);
constinit ffi_type ffi_type_sint32 = predefined<std::int32_t>(FFI_TYPE_SINT32);
constinit ffi_type ffi_type_uint64 = predefined<std::uint64_t>(FFI_TYPE_UINT64);
constinit ffi_type ffi_type_sint64 = predefined<std::int64_t>(FFI_TYPE_SINT64);
#ifdef FFI_TARGET_HAS_INT128
constinit ffi_type ffi_type_uint128 = predefined<__uint128_t>(FFI_TYPE_UINT128);
constinit ffi_type ffi_type_sint128 = predefined<__int128_t>(FFI_TYPE_SINT128);
#endif
constinit ffi_type ffi_type_float = predefined<float>(FFI_TYPE_FLOAT);
constinit ffi_type ffi_type_double = predefined<double>(FFI_TYPE_DOUBLE);
constinit ffi_type ffi_type_longdouble = predefined<long double>(FFI_TYPE_LONGDOUBLE);
constinit ffi_type ffi_type_complex_float = predefined<float>(FFI_TYPE_COMPLEX, float_part);
constinit ffi_type ffi_type_complex_double = predefined<double>(FFI_TYPE_COMPLEX, double_part);
constinit ffi_type ffi_type_complex_longdouble = predefined<long double>(FFI_TYPE_COMPLEX, long_double_part);

ffi_status ffi_get_struct_offsets(ffi_abi abi, ffi_type* type, size_t* offsets) {
    if (!is_in_range(abi)) return FFI_BAD_ABI;
    return type != nullptr && type->type == FFI_TYPE_STRUCT && lay_out(*type, offsets) ? FFI_OK : FFI_BAD_TYPEDEF;
}
