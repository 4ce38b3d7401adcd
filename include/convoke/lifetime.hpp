// What the type traits tell about how a class is copied, moved and destroyed.
#pragma once

#include <convoke/convoke.h>

#include <new>
#include <type_traits>
#include <utility>

namespace convoke {

/// Whether an argument of this class is moved into a call, and not copied. Specialise it for one that only seems
/// copyable, such as a vector of unique pointers.
template <typename T>
inline constexpr bool passes_by_moving = !std::is_copy_constructible_v<T>;

namespace detail {

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wdeprecated-builtins"
#endif

template <typename T>
constexpr unsigned traits_of() {
    unsigned traits = 0;
    const auto add = [&](convoke_trait trait, bool holds) { traits |= holds ? static_cast<unsigned>(trait) : 0; };
    // The standard trait also asks about the destructor, which Microsoft's ABI weighs by itself.
    add(CONVOKE_COPY_CONSTRUCTOR, std::is_copy_constructible_v<T> && !__has_trivial_copy(T));
    add(CONVOKE_MOVE_CONSTRUCTOR, std::is_move_constructible_v<T> && !std::is_trivially_move_constructible_v<T>);
    add(CONVOKE_DESTRUCTOR, !std::is_trivially_destructible_v<T>);
    add(CONVOKE_NO_COPY, !std::is_copy_constructible_v<T>);
    add(CONVOKE_NO_MOVE, !std::is_move_constructible_v<T>);
    add(CONVOKE_CONSTRUCTOR, !std::is_aggregate_v<T>);
    add(CONVOKE_DEFAULT_CONSTRUCTOR, std::is_default_constructible_v<T> && !__has_trivial_constructor(T));
    add(CONVOKE_ASSIGNMENT, !std::is_trivially_copy_assignable_v<T>);
    add(CONVOKE_VIRTUAL_METHODS, std::is_polymorphic_v<T>);
#if defined(__clang__) && !defined(_MSC_VER)
    add(CONVOKE_TRIVIAL_ABI, __is_trivially_relocatable(T) &&
                                 (traits & (CONVOKE_COPY_CONSTRUCTOR | CONVOKE_MOVE_CONSTRUCTOR | CONVOKE_DESTRUCTOR)));
#endif
    return traits;
}

#ifdef __clang__
#pragma clang diagnostic pop
#endif

constexpr bool is_trivial_for_calls(unsigned traits) {
    if ((traits & CONVOKE_NO_COPY) != 0 && (traits & CONVOKE_NO_MOVE) != 0) return false;
    return (traits & CONVOKE_TRIVIAL_ABI) != 0 ||
           (traits & (CONVOKE_COPY_CONSTRUCTOR | CONVOKE_MOVE_CONSTRUCTOR | CONVOKE_DESTRUCTOR)) == 0;
}

/// Whether the members decide where a value goes.
template <typename T>
inline constexpr bool travels_as_bytes = true;
template <typename T>
    requires std::is_class_v<T> || std::is_union_v<T>
inline constexpr bool travels_as_bytes<T> = is_trivial_for_calls(traits_of<T>());

}  // namespace detail

/// Runs T's own copy or move constructor, and its destructor.
template <typename T>
convoke_lifetime lifetime_of() {
    convoke_lifetime lifetime{};
    if constexpr (std::is_move_constructible_v<T> || std::is_copy_constructible_v<T>) {
        using Source = std::conditional_t<passes_by_moving<T>, T&&, const T&>;
        if constexpr (!std::is_trivially_constructible_v<T, Source>) {
            lifetime.copy = [](void* to, void* from, void* /*user*/) {
                ::new (to) T(static_cast<Source>(*static_cast<T*>(from)));
            };
        }
    }
    if constexpr (!std::is_trivially_destructible_v<T>) {
        lifetime.destroy = [](void* object, void* /*user*/) { static_cast<T*>(object)->~T(); };
    }
    return lifetime;
}

}  // namespace convoke
