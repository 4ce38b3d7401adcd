// What the type traits tell about how a class is copied, moved and destroyed.
#pragma once

#include <convoke/convoke.h>

#include <new>
#include <string_view>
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
    // A constructor template may be what moves it, and that is no move constructor.
    add(CONVOKE_MOVE_CONSTRUCTOR, std::is_move_constructible_v<T> && !std::is_trivially_move_constructible_v<T> &&
                                      !std::is_trivially_copyable_v<T>);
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

/// Whether the members decide where a value goes, as far as the traits can tell.
template <typename T>
inline constexpr bool travels_as_bytes = true;
template <typename T>
    requires std::is_class_v<T> || std::is_union_v<T>
inline constexpr bool travels_as_bytes<T> = is_trivial_for_calls(traits_of<T>());

/// The traits see the constructor that an expression picks, where the ABI asks about all that copy or move. For a
/// class of which neither of these two holds, only a trial tells.
template <typename T>
concept surely_travels_as_bytes = std::is_trivially_copyable_v<T> && (std::is_trivially_copy_constructible_v<T> ||
                                                                      std::is_trivially_move_constructible_v<T>);
template <typename T>
concept surely_goes_by_address =
    !travels_as_bytes<T> && !std::is_trivially_copyable_v<T> &&
    (std::is_polymorphic_v<T> || (traits_of<T>() & (CONVOKE_DESTRUCTOR | CONVOKE_COPY_CONSTRUCTOR)) != 0 ||
     (std::is_move_constructible_v<T> && !std::is_constructible_v<T, T&>));

/// Stands for a type. `typeid` would not link for a class whose library is only loaded later.
struct Identity {
    const char* signature;

    [[nodiscard]] std::string_view name() const {
        std::string_view text = signature;
        text.remove_prefix(text.find('=') + 2);
        text.remove_suffix(1);
        return text;
    }
};

template <typename T>
constexpr const char* spelt() {
    return __PRETTY_FUNCTION__;
}

template <typename T>
inline constexpr Identity identity{spelt<T>()};

/// Each shared library may have its own Identity for a type.
inline bool is_same_type(const Identity* left, const Identity* right) {
    return left != nullptr && right != nullptr && (left == right || left->name() == right->name());
}

/// The `user` of a lifetime that `lifetime_of` has made. All such lifetimes have these two functions, by which a plan
/// knows their classes.
struct KnownClass {
    const Identity* identity;
    void (*copy)(void* to, void* from);
    void (*destroy)(void* object);

    static void run_copy(void* to, void* from, void* user) { static_cast<const KnownClass*>(user)->copy(to, from); }
    static void run_destroy(void* object, void* user) { static_cast<const KnownClass*>(user)->destroy(object); }
};

template <typename T>
constexpr KnownClass know_class() {
    KnownClass known{&identity<T>, nullptr, nullptr};
    if constexpr (std::is_move_constructible_v<T> || std::is_copy_constructible_v<T>) {
        using Source = std::conditional_t<passes_by_moving<T>, T&&, const T&>;
        if constexpr (!std::is_trivially_constructible_v<T, Source>)
            known.copy = [](void* to, void* from) { ::new (to) T(static_cast<Source>(*static_cast<T*>(from))); };
    }
    if constexpr (!std::is_trivially_destructible_v<T>)
        known.destroy = [](void* object) { static_cast<T*>(object)->~T(); };
    return known;
}

template <typename T>
inline constexpr KnownClass known_class = know_class<T>();

/// Null for a lifetime that the program wrote itself.
inline const Identity* identity_in(const convoke_lifetime& lifetime) {
    const bool is_known = lifetime.copy == &KnownClass::run_copy || lifetime.destroy == &KnownClass::run_destroy;
    return is_known ? static_cast<const KnownClass*>(lifetime.user)->identity : nullptr;
}

}  // namespace detail

/// Runs T's own copy or move constructor, and its destructor.
template <typename T>
convoke_lifetime lifetime_of() {
    using detail::KnownClass;
    const KnownClass& known = detail::known_class<T>;
    return {known.copy != nullptr ? &KnownClass::run_copy : nullptr,
            known.destroy != nullptr ? &KnownClass::run_destroy : nullptr, const_cast<KnownClass*>(&known)};
}

}  // namespace convoke
