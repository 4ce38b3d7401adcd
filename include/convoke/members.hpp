// The data members of a class, as far as C++ shows them.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

namespace convoke::detail {

/// The members' types, and where each lies in one object.
template <typename... Types>
struct Members {
    std::array<const volatile void*, sizeof...(Types)> addresses;
};

struct HiddenMembers {};

template <typename T>
struct AnyBaseOf {
    template <typename Base>
        requires std::is_base_of_v<Base, T> && (!std::is_same_v<Base, T>)
    operator Base() const;
};

/// An aggregate's first element is its first base. A member that takes anything takes the second expression too.
template <typename T>
concept has_bases = std::is_aggregate_v<T> && requires { T{AnyBaseOf<T>{}}; } && !requires { T{HiddenMembers{}}; };

/// Whether a structured binding names its members, and they can be counted.
template <typename T>
concept is_plain_struct = std::is_class_v<T> && std::is_aggregate_v<T> && !has_bases<T> &&
                          !requires { std::tuple_size<T>::value; } && requires { T{{}}; };

#define CONVOKE_1(f) f(m1)
#define CONVOKE_2(f) CONVOKE_1(f), f(m2)
#define CONVOKE_3(f) CONVOKE_2(f), f(m3)
#define CONVOKE_4(f) CONVOKE_3(f), f(m4)
#define CONVOKE_5(f) CONVOKE_4(f), f(m5)
#define CONVOKE_6(f) CONVOKE_5(f), f(m6)
#define CONVOKE_7(f) CONVOKE_6(f), f(m7)
#define CONVOKE_8(f) CONVOKE_7(f), f(m8)
#define CONVOKE_9(f) CONVOKE_8(f), f(m9)
#define CONVOKE_10(f) CONVOKE_9(f), f(m10)
#define CONVOKE_11(f) CONVOKE_10(f), f(m11)
#define CONVOKE_12(f) CONVOKE_11(f), f(m12)
#define CONVOKE_13(f) CONVOKE_12(f), f(m13)
#define CONVOKE_14(f) CONVOKE_13(f), f(m14)
#define CONVOKE_15(f) CONVOKE_14(f), f(m15)
#define CONVOKE_16(f) CONVOKE_15(f), f(m16)
#define CONVOKE_NAME(member) member
// clang-format off
#define CONVOKE_BRACES(member) {}
// clang-format on
#define CONVOKE_TYPE(member) decltype(member)
#define CONVOKE_ADDRESS(member) static_cast<const volatile void*>(__builtin_addressof(member))
// An aggregate has as many members as the most `{}` that it takes. A bit-field has no address.
#define CONVOKE_BIND(each)                                                                  \
    if constexpr (!requires { T{each(CONVOKE_BRACES), {}}; }) {                             \
        [[maybe_unused]] auto& [each(CONVOKE_NAME)] = object;                               \
        if constexpr (requires { Members<each(CONVOKE_TYPE)>{{each(CONVOKE_ADDRESS)}}; }) { \
            return Members<each(CONVOKE_TYPE)>{{each(CONVOKE_ADDRESS)}};                    \
        } else {                                                                            \
            return HiddenMembers{};                                                         \
        }                                                                                   \
    } else

/// It reads nothing, so `object` may be bare storage.
template <typename T>
auto members_of([[maybe_unused]] T& object) {
    // clang-format off
    if constexpr (std::is_empty_v<T>) {
        return Members<>{};
    } else if constexpr (!is_plain_struct<T>) {  // NOLINT(bugprone-branch-clone)
        return HiddenMembers{};
    } else
    CONVOKE_BIND(CONVOKE_1) CONVOKE_BIND(CONVOKE_2) CONVOKE_BIND(CONVOKE_3) CONVOKE_BIND(CONVOKE_4)
    CONVOKE_BIND(CONVOKE_5) CONVOKE_BIND(CONVOKE_6) CONVOKE_BIND(CONVOKE_7) CONVOKE_BIND(CONVOKE_8)
    CONVOKE_BIND(CONVOKE_9) CONVOKE_BIND(CONVOKE_10) CONVOKE_BIND(CONVOKE_11) CONVOKE_BIND(CONVOKE_12)
    CONVOKE_BIND(CONVOKE_13) CONVOKE_BIND(CONVOKE_14) CONVOKE_BIND(CONVOKE_15) CONVOKE_BIND(CONVOKE_16)
    {
        return HiddenMembers{};
    }
    // clang-format on
}

#undef CONVOKE_1
#undef CONVOKE_2
#undef CONVOKE_3
#undef CONVOKE_4
#undef CONVOKE_5
#undef CONVOKE_6
#undef CONVOKE_7
#undef CONVOKE_8
#undef CONVOKE_9
#undef CONVOKE_10
#undef CONVOKE_11
#undef CONVOKE_12
#undef CONVOKE_13
#undef CONVOKE_14
#undef CONVOKE_15
#undef CONVOKE_16
#undef CONVOKE_NAME
#undef CONVOKE_BRACES
#undef CONVOKE_TYPE
#undef CONVOKE_ADDRESS
#undef CONVOKE_BIND

template <typename T, std::size_t count>
    requires(count > 0)
Members<T[count]> members_of(std::array<T, count>& array) {
    return {{&array}};
}

template <typename First, typename Second>
Members<First, Second> members_of(std::pair<First, Second>& pair) {
    return {{__builtin_addressof(pair.first), __builtin_addressof(pair.second)}};
}

/// libstdc++ wraps a `_Complex`, which on x86-32 does not travel as two floats do.
template <typename T>
auto members_of(std::complex<T>& number) {
    if constexpr (std::is_floating_point_v<T> && requires { number.__rep(); }) {
        return Members<std::remove_cvref_t<decltype(number.__rep())>>{{&number}};
    } else {
        return Members<T[2]>{{&number}};
    }
}

/// A pointer and a length travel alike in either order.
template <typename Char, typename Traits>
Members<const Char* [2]> members_of(std::basic_string_view<Char, Traits>& view) {
    return {{&view}};
}

}  // namespace convoke::detail
