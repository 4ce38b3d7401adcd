// Run-time descriptions of C++ types.
#pragma once

#include <array>
#include <bit>
#include <complex>
#include <convoke/lifetime.hpp>
#include <convoke/type.hpp>
#include <cstdarg>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace convoke {

/// Specialise it, with `static DataType type()`, for the members of what travels as bytes and cannot be deduced:
/// unions, bit-fields, and classes with bases, constructors, private members or more than 16 members.
/// `static constexpr unsigned traits` may add convoke_trait bits that C++ cannot see.
template <typename T>
struct Describe;

template <typename T>
DataType type_of();

template <typename T, std::size_t count>
struct Describe<std::array<T, count>> {
    static DataType type() { return DataType::struct_of({DataType::array_of(type_of<T>(), count)}); }
};

template <typename T>
struct Describe<std::complex<T>> {
    static DataType type() { return DataType::struct_of({type_of<T>(), type_of<T>()}); }
};

template <typename First, typename Second>
struct Describe<std::pair<First, Second>> {
    static DataType type() { return DataType::struct_of({type_of<First>(), type_of<Second>()}); }
};

/// A pointer and a length travel alike in either order.
template <typename Char, typename Traits>
struct Describe<std::basic_string_view<Char, Traits>> {
    static DataType type() { return DataType::struct_of({CONVOKE_POINTER, CONVOKE_POINTER}); }
};

namespace detail {

/// The kind of a scalar that only some compilers and targets have.
template <typename T>
inline constexpr convoke_kind extended_kind = CONVOKE_VOID;
#ifdef __SIZEOF_INT128__
template <>
inline constexpr convoke_kind extended_kind<__int128_t> = CONVOKE_I128;
template <>
inline constexpr convoke_kind extended_kind<__uint128_t> = CONVOKE_U128;
#endif
#ifdef __SIZEOF_FLOAT128__
template <>
inline constexpr convoke_kind extended_kind<__float128> = CONVOKE_F128;
#endif
// GCC 12 defines the macro on other targets too, for C alone.
#if defined(__FLT16_MAX__) && (defined(__clang__) || __GNUC__ > 12 || defined(__SSE2__))
template <>
inline constexpr convoke_kind extended_kind<_Float16> = CONVOKE_F16;
#endif

template <typename T>
constexpr convoke_kind integer_kind() {
    constexpr bool is_unsigned = static_cast<T>(-1) > 0;
    return static_cast<convoke_kind>(CONVOKE_I8 + 2 * std::countr_zero(sizeof(T)) + is_unsigned);
}

#if defined(__arm__) || defined(__aarch64__)
inline constexpr bool is_arm = true;
#else
inline constexpr bool is_arm = false;
#endif
inline constexpr std::size_t pair_size = 2 * sizeof(void*);

/// The word at `index` among the variadic arguments.
[[gnu::noinline]] inline std::uintptr_t variadic_word(std::size_t index, ...) {
    std::va_list words;
    va_start(words, index);
    for (; index > 0; --index) va_arg(words, std::uintptr_t);
    const std::uintptr_t word = va_arg(words, std::uintptr_t);
    va_end(words);
    return word;
}

/// Arm skips a register for an `alignas` on a member, but not for one on the struct. No trait tells the two apart, so
/// see what the compiler does.
template <typename T>
bool starts_at_even_register(const T& object) {
    // Arm 64 passes a larger one by address.
    if (sizeof(void*) == 8 && sizeof(T) > pair_size) return false;
    constexpr std::uintptr_t next = 1;
    constexpr std::uintptr_t later = 2;
    return variadic_word(1 + sizeof(T) / sizeof(void*), object, next, later, later, later) == next;
}

/// Taking the members' addresses through references would quietly copy a bit-field or a packed
/// member. As non-const references they do not compile instead.
template <typename T, typename... Members>
DataType describe_members(T& object, Members&... members) {
    const auto offset = [&](const void* member) {
        return static_cast<std::size_t>(static_cast<const char*>(member) - reinterpret_cast<const char*>(&object));
    };
    std::vector<DataType::Member> found{{type_of<Members>(), offset(&members)}...};
    // In a small struct, an unnamed bit-field in a gap would change the registers that it takes.
    std::size_t end = 0;
    for (const DataType::Member& member : found) {
        if (sizeof(T) <= 16 && member.type.status() == CONVOKE_OK && member.offset >= end + member.type.align())
            return DataType(CONVOKE_BAD_LAYOUT);
        end = member.offset + member.type.size();
    }
    if constexpr (is_arm && alignof(T) >= pair_size && ((alignof(Members) < pair_size) && ...)) {
        if (starts_at_even_register(object)) found[0].align = alignof(T);
    }
    return DataType::laid_out(found, sizeof(T), alignof(T));
}

/// An aggregate has as many members as the most `{}` that it takes.
template <typename T>
DataType describe_aggregate() {
    static T object{};
#define CONVOKE_BIND(more, ...)                       \
    if constexpr (!requires { T{more}; }) {           \
        auto& [__VA_ARGS__] = object;                 \
        return describe_members(object, __VA_ARGS__); \
    } else
#define CONVOKE_2 \
    {}, {}
#define CONVOKE_4 CONVOKE_2, CONVOKE_2
#define CONVOKE_8 CONVOKE_4, CONVOKE_4
#define CONVOKE_LIST(...) __VA_ARGS__
    // clang-format off
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_2), a)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_2, {}), a, b)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_4), a, b, c)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_4, {}), a, b, c, d)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_4, CONVOKE_2), a, b, c, d, e)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_4, CONVOKE_2, {}), a, b, c, d, e, f)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_8), a, b, c, d, e, f, g)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_8, {}), a, b, c, d, e, f, g, h)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_8, CONVOKE_2), a, b, c, d, e, f, g, h, i)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_8, CONVOKE_2, {}), a, b, c, d, e, f, g, h, i, j)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_8, CONVOKE_4), a, b, c, d, e, f, g, h, i, j, k)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_8, CONVOKE_4, {}), a, b, c, d, e, f, g, h, i, j, k, l)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_8, CONVOKE_4, CONVOKE_2), a, b, c, d, e, f, g, h, i, j, k, l, m)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_8, CONVOKE_4, CONVOKE_2, {}), a, b, c, d, e, f, g, h, i, j, k, l, m, n)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_8, CONVOKE_8), a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)
    CONVOKE_BIND(CONVOKE_LIST(CONVOKE_8, CONVOKE_8, {}), a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)
    {
        static_assert(sizeof(T) == 0, "more than 16 members: specialise convoke::Describe");
    }
    // clang-format on
#undef CONVOKE_BIND
#undef CONVOKE_2
#undef CONVOKE_4
#undef CONVOKE_8
#undef CONVOKE_LIST
}

template <typename T>
DataType deduce() {
    if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
        return CONVOKE_POINTER;
    } else if constexpr (std::is_member_object_pointer_v<T> && sizeof(T) == sizeof(std::ptrdiff_t)) {
        return DataType::class_of(type_of<std::ptrdiff_t>(), CONVOKE_MEMBER_POINTER);
    } else if constexpr (std::is_member_function_pointer_v<T> && sizeof(T) == 2 * sizeof(std::ptrdiff_t)) {
        return DataType::class_of(DataType::struct_of({CONVOKE_POINTER, type_of<std::ptrdiff_t>()}),
                                  CONVOKE_MEMBER_POINTER);
    } else if constexpr (std::is_same_v<T, bool>) {
        return CONVOKE_BOOL;
    } else if constexpr (std::is_enum_v<T>) {
        return type_of<std::underlying_type_t<T>>();
    } else if constexpr (extended_kind<T> != CONVOKE_VOID) {
        return extended_kind<T>;
    } else if constexpr (std::is_integral_v<T>) {
        return integer_kind<T>();
    } else if constexpr (std::is_same_v<T, float>) {
        return CONVOKE_F32;
    } else if constexpr (std::is_same_v<T, double>) {
        return CONVOKE_F64;
    } else if constexpr (std::is_same_v<T, long double>) {
        return CONVOKE_LONG_DOUBLE;
    } else if constexpr (std::is_array_v<T>) {
        return DataType::array_of(type_of<std::remove_extent_t<T>>(), std::extent_v<T>);
    } else if constexpr (!std::is_class_v<T> && requires(T vector) { vector[0]; }) {
        using Lane = std::remove_cvref_t<decltype(std::declval<T&>()[0])>;
        return DataType::vector_of(type_of<Lane>(), sizeof(T) / sizeof(Lane));
    } else if constexpr (std::is_empty_v<T>) {
        return DataType::laid_out({}, sizeof(T), alignof(T));
    } else {
        static_assert(std::is_class_v<T> && std::is_aggregate_v<T>,
                      "this type cannot be deduced: specialise convoke::Describe");
        return describe_aggregate<T>();
    }
}

template <typename T>
DataType layout_of() {
    if constexpr (!travels_as_bytes<T> && !requires { Describe<T>::traits; }) {
        // No ABI looks at the members of such a class.
        using Word = std::conditional_t<alignof(T) >= alignof(void*), std::uintptr_t, std::uint8_t>;
        return DataType::laid_out({{DataType::array_of(type_of<Word>(), sizeof(T) / sizeof(Word))}}, sizeof(T),
                                  alignof(T));
    } else if constexpr (requires { Describe<T>::type(); }) {
        return Describe<T>::type();
    } else {
        return deduce<T>();
    }
}

template <typename T>
DataType describe_class() {
    DataType layout = layout_of<T>();
    // Describe may say that a class travels as a scalar.
    if (!std::is_empty_v<T> && layout.offset_of(0) == SIZE_MAX) return layout;
    unsigned traits = traits_of<T>();
    if constexpr (requires { Describe<T>::traits; }) traits |= Describe<T>::traits;
    return DataType::class_of(layout, traits, lifetime_of<T>());
}

}  // namespace detail

/// Scalars, enums, pointers, references, vectors, plain structs of them, and every class that has its own copying,
/// moving or destructor.
template <typename T>
DataType type_of() {
    if constexpr (std::is_void_v<T>) {
        return CONVOKE_VOID;
    } else if constexpr (std::is_reference_v<T>) {
        return CONVOKE_POINTER;
    } else if constexpr (std::is_class_v<T> || std::is_union_v<T>) {
        return detail::describe_class<std::remove_cv_t<T>>();
    } else {
        return detail::layout_of<std::remove_cv_t<T>>();
    }
}

}  // namespace convoke
