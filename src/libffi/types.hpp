#pragma once

#include <ffi.h>

#include <cstdint>

#include "libffi/abis.hpp"
#include "model/limits.hpp"

namespace convoke::libffi {

inline constexpr std::size_t widest_vector = 16;

/// No convention here looks inside a larger struct. Neither may we: ctypes lists a pointer for each
/// array in such a struct, and only the size is true.
inline constexpr std::size_t largest_transparent_struct = runs_on(Architecture::x86_64)   ? widest_vector
                                                          : runs_on(Architecture::x86_32) ? 2 * sizeof(long double)
                                                                                          : 4 * sizeof(long double);

inline bool has_parts(unsigned code) {
    return code == FFI_TYPE_STRUCT || code == FFI_TYPE_COMPLEX || code == FFI_TYPE_VECTOR;
}

/// Computes and stores the size and alignment of a struct or a vector. False for a bad type.
bool lay_out(ffi_type& type, std::size_t* offsets = nullptr, std::uint32_t depth = 0);

/// Lays the type out unless that has been done, by us or by the program.
inline bool has_size(ffi_type& type, std::uint32_t depth = 0) {
    return __atomic_load_n(&type.size, __ATOMIC_ACQUIRE) != 0 || lay_out(type, nullptr, depth);
}

}  // namespace convoke::libffi
