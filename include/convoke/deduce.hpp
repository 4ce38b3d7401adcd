// Run-time descriptions of C++ types.
#pragma once

#include <bit>
#include <convoke/lifetime.hpp>
#include <convoke/members.hpp>
#include <convoke/trial.hpp>
#include <convoke/type.hpp>
#include <cstdint>
#include <type_traits>

namespace convoke {

/// Specialise it, with `static DataType type()`, for the members of what travels as bytes and cannot be deduced:
/// unions, bit-fields, and classes with bases, constructors, references, private members or more than 16 members.
/// `static constexpr unsigned traits` may add convoke_trait bits that C++ cannot see.
template <typename T>
struct Describe;

namespace detail {

template <typename T>
concept is_described = requires { Describe<T>::type(); };
template <typename T>
concept states_traits = requires { Describe<T>::traits; };

/// What the functions below return in place of a DataType when the compiler can already tell that there is none.
struct Undeducible {};

/// The second guess is tried when the compiler does not pass the first as planned. On Arm it is that an `alignas`
/// stands on a member and not on the struct; for Clang on x86-32, that the struct has methods.
enum class Guess : bool { first, second };

template <typename T>
auto describe(Guess guess = Guess::first);

template <typename T>
concept is_deducible = !std::is_same_v<decltype(describe<std::remove_cv_t<T>>()), Undeducible>;
template <typename T>
concept is_deducible_array = std::is_bounded_array_v<T> && is_deducible<std::remove_extent_t<T>>;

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

/// An option such as -mlong-double-64 makes it another type than the library's.
constexpr convoke_kind long_double_kind() {
#if defined(__i386__) || defined(__x86_64__)
    if (__LDBL_MANT_DIG__ != 64) return __LDBL_MANT_DIG__ == 53 ? CONVOKE_F64 : CONVOKE_F128;
#endif
    return CONVOKE_LONG_DOUBLE;
}

/// The kind of each half of a `_Complex`.
template <typename T>
inline constexpr convoke_kind complex_kind = CONVOKE_VOID;
__extension__ template <>
inline constexpr convoke_kind complex_kind<__complex__ float> = CONVOKE_F32;
__extension__ template <>
inline constexpr convoke_kind complex_kind<__complex__ double> = CONVOKE_F64;
__extension__ template <>
inline constexpr convoke_kind complex_kind<__complex__ long double> = long_double_kind();

/// An array of no elements is no array to the traits.
template <typename T>
concept is_vector = !std::is_class_v<T> && !std::is_union_v<T> && !std::is_array_v<T> && !std::is_pointer_v<T> &&
                    sizeof(T) != 0 && requires(T vector) { vector[0]; };  // NOLINT(bugprone-sizeof-expression)

/// Whether it shares its bytes with another member, which only [[no_unique_address]] allows.
inline bool overlaps(const DataType::Member& member, bool is_empty, const std::vector<DataType::Member>& all) {
    for (const DataType::Member& other : all) {
        const bool holds_other = other.offset > member.offset && other.offset < member.offset + member.type.size();
        const bool is_held = other.offset <= member.offset && member.offset < other.offset + other.type.size();
        if (&other != &member && (is_empty ? is_held : holds_other)) return true;
    }
    return false;
}

template <typename T, typename... Types>
    requires((!std::is_reference_v<Types> && is_deducible<Types>) && ...)
DataType lay_out(T& object, const Members<Types...>& members, Guess guess) {
    std::vector<DataType::Member> found{{describe<std::remove_cv_t<Types>>()}...};
    for (std::size_t index = 0; index < found.size(); ++index) {
        found[index].offset =
            reinterpret_cast<Word>(members.addresses[index]) - reinterpret_cast<Word>(__builtin_addressof(object));
    }
    constexpr bool is_empty[] = {std::is_empty_v<Types>..., false};
    for (std::size_t index = 0; index < found.size(); ++index) {
        if (overlaps(found[index], is_empty[index], found)) found[index].kind = CONVOKE_FIELD_NO_UNIQUE_ADDRESS;
    }
    if (is_arm && guess == Guess::second && !found.empty()) found[0].align = alignof(T);
    return DataType::laid_out(found, sizeof(T), alignof(T));
}

template <typename T, typename Others>
Undeducible lay_out(T& object, const Others& members, Guess guess);

template <typename T>
auto describe_members([[maybe_unused]] Guess guess) {
    if constexpr (is_described<T>) {
        return DataType(Describe<T>::type());
    } else if constexpr (std::is_same_v<decltype(detail::lay_out(std::declval<T&>(),
                                                                 detail::members_of(std::declval<T&>()), guess)),
                                        Undeducible>) {
        return Undeducible{};
    } else {
        alignas(T) static unsigned char storage[sizeof(T) + 1];
        T& object = *reinterpret_cast<T*>(reinterpret_cast<Word>(storage));
        return detail::lay_out(object, detail::members_of(object), guess);
    }
}

/// No ABI looks at the members of a class that goes by address.
template <typename T>
DataType describe_opaque() {
    constexpr bool has_words = alignof(T) >= alignof(void*);
    const DataType filling =
        DataType::array_of(has_words ? integer_kind<Word>() : CONVOKE_U8, sizeof(T) / (has_words ? sizeof(Word) : 1));
    unsigned traits = traits_of<T>() & ~unsigned{CONVOKE_TRIVIAL_ABI};
    // Then the reason is a constructor that the traits do not show.
    if (is_trivial_for_calls(traits)) traits = (traits & ~unsigned{CONVOKE_NO_MOVE}) | CONVOKE_MOVE_CONSTRUCTOR;
    return DataType::class_of(DataType::laid_out({{filling}}, sizeof(T), alignof(T)), traits, lifetime_of<T>());
}

template <typename T>
DataType with_traits(const DataType& members, unsigned traits) {
    // Describe may say that a class travels as a scalar.
    if (!std::is_empty_v<T> && members.offset_of(0) == SIZE_MAX) return members;
    return DataType::class_of(members, traits | (has_bases<T> ? unsigned{CONVOKE_BASES} : 0), lifetime_of<T>());
}

/// Where a large struct goes by the address of a copy anyway, there is nothing to find out.
template <typename T>
inline constexpr bool may_go_by_address =
#if defined(__aarch64__) || defined(__riscv)
    sizeof(T) <= 2 * sizeof(Word) &&
#endif
    !surely_travels_as_bytes<T>;

/// The traits suggest that it goes by address, but a constructor template or a private constructor can mislead them.
template <typename T>
DataType describe_doubtful() {
    const Finding::Answer by_address = is_passed_by_address<T>();
    if (by_address == Finding::yes) return describe_opaque<T>();
    if constexpr (is_described<T>) {
        constexpr unsigned misleading = CONVOKE_COPY_CONSTRUCTOR | CONVOKE_MOVE_CONSTRUCTOR | CONVOKE_NO_COPY;
        if (by_address == Finding::no) return with_traits<T>(Describe<T>::type(), traits_of<T>() & ~misleading);
    }
    return DataType(by_address == Finding::no ? CONVOKE_BAD_LAYOUT : CONVOKE_OUT_OF_MEMORY);
}

template <typename T>
auto describe_class([[maybe_unused]] Guess guess) {
    if constexpr (surely_goes_by_address<T> && !states_traits<T>) {
        return describe_opaque<T>();
    } else if constexpr (!travels_as_bytes<T> && !states_traits<T>) {
        return describe_doubtful<T>();
    } else if constexpr ((!std::is_trivially_destructible_v<T> && !is_described<T> && !states_traits<T>) ||
                         std::is_same_v<decltype(describe_members<T>(guess)), Undeducible>) {
        // The first is a [[clang::trivial_abi]] class, of which a trial would destroy an object that was never made.
        return Undeducible{};
    } else {
        unsigned traits = traits_of<T>();
        if constexpr (states_traits<T>) {
            traits |= Describe<T>::traits;
        } else if constexpr (may_go_by_address<T> && std::is_trivially_destructible_v<T>) {
            const Finding::Answer by_address = is_passed_by_address<T>();
            if (by_address == Finding::unknown) return DataType(CONVOKE_OUT_OF_MEMORY);
            if (by_address == Finding::yes) return describe_opaque<T>();
        }
        // To Clang that is as good as a method, and unlike private fields it means nothing to Microsoft's ABI.
        if (is_clang_on_x86_32 && guess == Guess::second) traits |= CONVOKE_DEFAULT_CONSTRUCTOR;
        return with_traits<T>(describe_members<T>(guess), traits);
    }
}

template <typename T>
constexpr convoke_kind scalar_kind() {
    if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
        return CONVOKE_POINTER;
    } else if constexpr (std::is_same_v<T, bool>) {
        return CONVOKE_BOOL;
    } else if constexpr (std::is_enum_v<T>) {
        return scalar_kind<std::underlying_type_t<T>>();
    } else if constexpr (std::is_integral_v<T> && extended_kind<T> == CONVOKE_VOID) {
        return integer_kind<T>();
    } else if constexpr (std::is_same_v<T, float>) {
        return CONVOKE_F32;
    } else if constexpr (std::is_same_v<T, double>) {
        return CONVOKE_F64;
    } else if constexpr (std::is_same_v<T, long double>) {
        return long_double_kind();
    } else {
        return extended_kind<T>;
    }
}

/// `T` is the type of an object, without `const`. Nothing here is held against the compiler yet.
template <typename T>
auto describe([[maybe_unused]] Guess guess) {
    constexpr convoke_kind offset = integer_kind<std::ptrdiff_t>();
    if constexpr (std::is_class_v<T> || std::is_union_v<T>) {
        return describe_class<T>(guess);
    } else if constexpr (is_described<T>) {
        return DataType(Describe<T>::type());
    } else if constexpr (scalar_kind<T>() != CONVOKE_VOID) {
        return DataType(scalar_kind<T>());
    } else if constexpr (complex_kind<T> != CONVOKE_VOID) {
        return DataType::complex_of(complex_kind<T>);
    } else if constexpr (std::is_member_object_pointer_v<T> && sizeof(T) == sizeof(Word)) {
        return DataType::class_of(offset, CONVOKE_MEMBER_POINTER);
    } else if constexpr (std::is_member_function_pointer_v<T> && sizeof(T) == 2 * sizeof(Word)) {
        return DataType::class_of(DataType::struct_of({CONVOKE_POINTER, offset}), CONVOKE_MEMBER_POINTER);
    } else if constexpr (is_vector<T>) {
        using Lane = std::remove_cvref_t<decltype(std::declval<T&>()[0])>;
        return DataType::vector_of(scalar_kind<Lane>(), sizeof(T) / sizeof(Lane));
    } else if constexpr (is_deducible_array<T>) {
        return DataType::array_of(describe<std::remove_cv_t<std::remove_extent_t<T>>>(), std::extent_v<T>);
    } else {
        return Undeducible{};
    }
}

/// Whether a trial could show something that `describe` has missed: an unnamed bit-field, the place of an `alignas`,
/// or a vector for which this file's options give no register.
template <typename T>
constexpr bool needs_trial() {
    if constexpr (is_described<T> || states_traits<T> || this_compiler == CONVOKE_MSVC) {
        return false;
    } else if constexpr (std::is_class_v<T>) {
        // Only Arm 32 has registers for the start of a larger one.
        return travels_as_bytes<T> && (sizeof(T) <= 64 || (is_arm && sizeof(Word) == 4 && alignof(T) > 4));
    } else {
        return is_vector<T>;
    }
}

/// The first guess that the compiler bears out.
template <typename T>
DataType describe_by_trial() {
    static constinit Finding takes_second;
    if (takes_second.get() != Finding::unknown) return describe<T>(Guess{takes_second.get() == Finding::yes});
    convoke_status status = CONVOKE_BAD_LAYOUT;
    for (int guess = 0; guess < (is_arm || is_clang_on_x86_32 ? 2 : 1) && status == CONVOKE_BAD_LAYOUT; ++guess) {
        DataType type = describe<T>(Guess{guess == 1});
        status = run_trials<T>(type);
        if (status != CONVOKE_OK) continue;
        takes_second.set(guess == 1);
        return type;
    }
    return DataType(status);
}

}  // namespace detail

/// Whether `type_of<T>` compiles. What it returns may still be an error.
template <typename T>
concept deducible = std::is_void_v<T> || std::is_reference_v<T> || detail::is_deducible<T>;

/// Scalars, enums, pointers, references, vectors, plain structs of them, and every class that has its own copying,
/// moving or destructor. CONVOKE_BAD_LAYOUT if the compiler passes `T` otherwise than what C++ shows of it says.
template <typename T>
DataType type_of() {
    static_assert(deducible<T>, "this type, or a member of it, cannot be deduced: specialise convoke::Describe");
    using Bare = std::remove_cv_t<T>;
    if constexpr (std::is_void_v<T> || !deducible<T>) {
        return CONVOKE_VOID;
    } else if constexpr (std::is_reference_v<T>) {
        return CONVOKE_POINTER;
    } else if constexpr (std::is_array_v<T> && !detail::is_described<Bare>) {
        return DataType::array_of(type_of<std::remove_extent_t<T>>(), std::extent_v<T>);
    } else if constexpr (detail::needs_trial<Bare>()) {
        return detail::describe_by_trial<Bare>();
    } else {
        DataType type = detail::describe<Bare>();
        if (type.status() == CONVOKE_OK && type.size() != sizeof(T)) return DataType(CONVOKE_BAD_LAYOUT);
        return type;
    }
}

}  // namespace convoke
