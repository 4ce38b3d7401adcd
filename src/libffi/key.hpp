#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "libffi/types.hpp"

namespace convoke::libffi {

/// All that `translate` reads of a cif, as a string of bits. Programs free and reuse their types,
/// so only content can identify a signature. About eleven scalars fit in `last` alone.
struct Key {
    std::span<const std::uint64_t> earlier;
    /// 0 when the cif has no key: it is bad, or enormous.
    std::uint64_t last;

    [[nodiscard]] std::uint64_t hash() const {
        std::uint64_t mixed = last;
        for (const std::uint64_t word : earlier) mixed = std::rotl(mixed, 23) + word;
        return mixed * 0x9e3779b97f4a7c15;
    }

    friend bool operator==(const Key& left, const Key& right) {
        if (left.last != right.last || left.earlier.size() != right.earlier.size()) return false;
        // A call to memcmp would cost more than these few words.
        std::uint64_t difference = 0;
        for (std::size_t i = 0; i < left.earlier.size(); ++i) difference |= left.earlier[i] ^ right.earlier[i];
        return difference == 0;
    }
};

/// ctypes and Wayland prepare a cif for every call, so this is a hot path. The word being filled is
/// passed by value to keep it in a register. Each word starts with a 1 bit.
class KeyWriter {
public:
    [[gnu::always_inline]] Key write(const ffi_cif& cif) {
        const std::span params(cif.arg_types, cif.nargs);
        std::uint64_t word = std::bit_ceil<unsigned>(FFI_LAST_ABI) | cif.abi;
        if (const auto count = named_count_of(cif)) word = add(word, std::uint64_t{named_count} << 32 | *count, 37);
        word = add_type(word, cif.rtype, 0);
        for (ffi_type* param : params) word = add_type(word, param, 0);
        return {{earlier_, count_}, failed_ ? 0 : word};
    }

    /// Of one type that has parts.
    [[gnu::always_inline]] Key write(ffi_type& type) {
        const std::uint64_t word = add_compound(1, type, 0);
        return {{earlier_, count_}, failed_ ? 0 : word};
    }

private:
    static constexpr unsigned code_bits = 5;
    static constexpr unsigned size_bits = std::bit_width(largest_transparent_struct);
    static constexpr unsigned no_members = 29;
    static constexpr unsigned named_count = 30;
    static constexpr unsigned end_of_members = 31;
    static constexpr std::uint32_t scalar_codes =
        ((1U << FFI_TYPE_STRUCT) - 1) | 1U << FFI_TYPE_POINTER | 3U << FFI_TYPE_UINT128;

    std::uint64_t fail() {
        failed_ = true;
        return 1;
    }

    [[gnu::always_inline]] std::uint64_t add(std::uint64_t word, std::uint64_t bits, unsigned width) {
        if (word >= std::uint64_t{1} << (64 - width)) [[unlikely]] {
            if (count_ == std::size(earlier_)) return fail();
            earlier_[count_++] = word;
            word = 1;
        }
        return word << width | bits;
    }

    [[gnu::always_inline]] std::uint64_t add_type(std::uint64_t word, ffi_type* type, std::uint32_t depth) {
        if (type == nullptr) [[unlikely]]
            return fail();
        const unsigned code = type->type;
        const bool is_scalar = code <= FFI_TYPE_LAST && (scalar_codes >> code & 1) != 0;
        if (is_scalar && type->size != 0) [[likely]]
            return add(word, code, code_bits);
        return add_compound(word, *type, depth);
    }

    static unsigned log_align(const ffi_type& type) {
        return static_cast<unsigned>(std::countr_zero(type.alignment | 0x8000U));
    }

    [[gnu::noinline]] std::uint64_t add_compound(std::uint64_t word, ffi_type& type, std::uint32_t depth) {
        // A member without a size counts for nothing, like a void one.
        if (!has_size(type)) [[unlikely]]
            return depth == 0 ? fail() : add(word, FFI_TYPE_VOID, code_bits);
        if (!has_parts(type.type) || type.size > limits::bytes || depth > limits::nesting || failed_) [[unlikely]]
            return fail();
        const std::uint64_t head = unsigned{type.type} << 4 | log_align(type);
        const bool is_large = type.size > largest_transparent_struct;
        // A large size starts with as many zeros as a small one has bits.
        word = is_large ? add(word, head << (size_bits + 29) | type.size, 9 + size_bits + 29)
                        : add(word, head << size_bits | type.size, 9 + size_bits);
        if (is_large && type.type == FFI_TYPE_STRUCT) return word;
        if (type.elements == nullptr) [[unlikely]]
            return add(word, no_members, code_bits);
        if (type.type != FFI_TYPE_STRUCT) return add_type(word, type.elements[0], depth + 1);

        for (ffi_type* const* member = type.elements; *member != nullptr; ++member) {
            word = add_type(word, *member, depth + 1);
            word = add(word, log_align(**member), 4);
        }
        return add(word, end_of_members, code_bits);
    }

    std::size_t count_ = 0;
    bool failed_ = false;
    std::uint64_t earlier_[128];
};

}  // namespace convoke::libffi
