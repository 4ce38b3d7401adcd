#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "model/limits.hpp"

namespace convoke {

/// Enums are their underlying integers, and references are pointers. A pointer to member is an
/// integer, a pointer or a struct, as its C++ ABI stores it.
enum class Kind : std::uint8_t {
    void_type,
    boolean,
    signed_integer,
    unsigned_integer,
    pointer,
    floating,
    complex,
    vector,
    array,
    struct_type,
    union_type,
};

enum class FloatFormat : std::uint8_t { none, binary16, bfloat16, binary32, binary64, x87, binary128 };

/// Facts about a C++ class. What they mean for a call is up to each ABI, in src/lower.
struct ClassTraits {
    /// Declared in C++, where an empty class has a size.
    bool is_cxx : 1 = false;
    bool nontrivial_copy : 1 = false;
    bool nontrivial_move : 1 = false;
    bool nontrivial_destructor : 1 = false;
    /// Every copy constructor is deleted.
    bool no_copy : 1 = false;
    /// Every move constructor is deleted, or there is none.
    bool no_move : 1 = false;
    /// A trivial copy constructor exists and is not deleted, perhaps beside a non-trivial one.
    bool has_trivial_copy : 1 = false;
    /// Clang treats it as trivial for calls through [[clang::trivial_abi]]. GCC ignores that.
    bool trivial_abi : 1 = false;
    /// A constructor that the user wrote, not one defaulted or deleted where it is declared.
    bool user_constructor : 1 = false;
    bool nontrivial_default_constructor : 1 = false;
    /// Copy assignment is non-trivial or deleted.
    bool nontrivial_assignment : 1 = false;
    /// The user wrote a copy assignment, and neither defaulted nor deleted it where it is declared.
    bool user_assignment : 1 = false;
    bool non_public_fields : 1 = false;
    bool has_bases : 1 = false;
    bool has_virtual_bases : 1 = false;
    bool polymorphic : 1 = false;
    /// An alignment attribute stands on the class itself, and not only on a member.
    bool declares_align : 1 = false;
    /// The struct, integer or pointer stands for a pointer to member.
    bool member_pointer : 1 = false;
    /// The pointer is a `nullptr_t`, which Clang overlooks on x86.
    bool null_pointer : 1 = false;
};

struct Type;

/// A member or a base class. A vtable pointer is a member too.
struct Field {
    const Type* type = nullptr;
    std::uint64_t bit_offset = 0;
    /// Of a bit-field, where it may be 0. `type` is then the declared type.
    std::uint16_t bit_width = 0;
    bool is_bit_field : 1 = false;
    /// An unnamed bit-field.
    bool is_padding : 1 = false;
    bool is_base : 1 = false;
    bool no_unique_address : 1 = false;
    /// The part of `align` that an attribute on the member itself asks for, up to 16.
    std::uint8_t own_align = 1;
    /// What the member asks of its struct, after `packed` and `alignas`.
    std::uint32_t align = 1;
    /// For people; may be null.
    const char* name = nullptr;

    [[nodiscard]] constexpr std::uint32_t offset() const { return static_cast<std::uint32_t>(bit_offset / 8); }
};

/// How the source wrote a type. The importers define it, and the library never reads it.
struct TypeOrigin;

/// A type as it lies in one target's memory. It owns nothing that it points to.
struct Type {
    Kind kind = Kind::void_type;
    FloatFormat format = FloatFormat::none;
    /// An array declared with `[]`. Its count is 0.
    bool is_flexible = false;
    ClassTraits traits{};
    std::uint32_t size = 0;
    /// As a member of a struct, so 4 for `double` on 32-bit x86 Linux.
    std::uint32_t align = 1;
    /// The alignment without an `alignas` on the type itself: the Arm ABIs' natural alignment.
    std::uint32_t natural_align = 1;
    /// The most that `alignas` or attributes demand, on the type or inside it; 0 for none.
    std::uint32_t required_align = 0;
    /// Elements of an array or a vector; 2 for a complex number.
    std::uint32_t count = 0;
    const Type* element = nullptr;
    std::span<const Field> fields{};
    /// What a walk over the type costs; see `measure`.
    std::uint32_t nesting = 0;
    std::uint32_t members = 0;
    const TypeOrigin* origin = nullptr;

    [[nodiscard]] constexpr bool is_integer() const {
        return kind == Kind::boolean || kind == Kind::signed_integer || kind == Kind::unsigned_integer;
    }
    [[nodiscard]] constexpr bool is_record() const { return kind == Kind::struct_type || kind == Kind::union_type; }
};

constexpr const Type& without_arrays(const Type& type) {
    return type.kind == Kind::array ? without_arrays(*type.element) : type;
}

constexpr Type scalar_type(Kind kind, std::uint32_t size, std::uint32_t align, FloatFormat format = FloatFormat::none) {
    return {.kind = kind, .format = format, .size = size, .align = align, .natural_align = align};
}

/// Sets `nesting` and `members` from the type's parts, and says whether they are within the limits.
/// Whoever builds a type calls this, so that all other code may recurse over types freely.
[[nodiscard]] constexpr bool measure(Type& type) {
    std::uint64_t members = 0;
    type.nesting = 0;
    const auto add = [&](const Type& part) {
        members += part.members + 1;
        type.nesting = std::max(type.nesting, part.nesting + 1);
    };
    if (type.element != nullptr) add(*type.element);
    for (const Field& field : type.fields) add(*field.type);
    type.members = static_cast<std::uint32_t>(std::min<std::uint64_t>(members, limits::members + 1));
    return type.nesting <= limits::nesting && type.members <= limits::members;
}

constexpr std::uint32_t align_up(std::uint32_t value, std::uint32_t align) {
    return (value + align - 1) & ~(align - 1);
}

}  // namespace convoke
