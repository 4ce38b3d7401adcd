// What the compiler can tell of any C++ type, for a typed call to hold against its plan. Unlike `type_of`, this
// compiles for every type and takes no memory, and so it may know less.
#pragma once

#include <array>
#include <cfloat>
#include <convoke/prototype.hpp>
#include <span>

#pragma GCC diagnostic push
// A probe leaves out braces and members, and GCC warns of every template that is given a `va_list`'s struct.
#pragma GCC diagnostic ignored "-Wattributes"
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace convoke::detail {

struct Form;
using Forms = std::span<const Form* const>;

struct BaseClass {
    const Form* form;
    /// Null for a base that is private or ambiguous.
    void* (*upcast)(void* object);
};

struct Form {
    convoke_outline outline{};
    /// Null for a scalar and for void.
    const Identity* identity = nullptr;
    /// What a pointer or an array leads to; null if that may be anything.
    const Form* pointee = nullptr;
    bool pointee_is_const = false;
    bool is_array = false;
    bool is_class = false;
    /// Only GCC lists a class's bases.
    std::span<const BaseClass> bases{};
    /// A function's result, and then its parameters.
    Forms signature{};
    /// What the program says in a `Describe`.
    DataType (*described)() = nullptr;
};

template <typename T>
constexpr bool is_complete() {
    if constexpr (std::is_object_v<T>) return requires { sizeof(T); };
    return false;
}

template <typename T>
concept Record = std::is_class_v<T> || std::is_union_v<T>;

template <typename T>
concept Lanes = !Record<T> && !std::is_pointer_v<T> && !std::is_array_v<T> && requires(T vector) { vector[0]; };

/// CONVOKE_VOID for what is no scalar. The standard's traits do not know the compilers' own numbers.
template <typename T>
constexpr convoke_kind kind_of() {
    if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
        return CONVOKE_POINTER;
    } else if constexpr (std::is_enum_v<T>) {
        return kind_of<std::underlying_type_t<T>>();
    } else if constexpr (std::is_same_v<T, bool>) {
        return CONVOKE_BOOL;
    } else if constexpr (Record<T> || !std::is_convertible_v<T, double>) {  // NOLINT(bugprone-branch-clone)
        return CONVOKE_VOID;
    } else if constexpr (!requires(T number) { number < number; }) {
        return CONVOKE_VOID;
    } else if constexpr (requires(T number) { number % number; }) {
        return static_cast<convoke_kind>(CONVOKE_I8 + 2 * std::countr_zero(sizeof(T)) + (static_cast<T>(-1) > 0));
    } else if constexpr (sizeof(T) == 2) {
        // A bfloat16 has no room for the last bit.
        return static_cast<float>(static_cast<T>(257.0F)) > 256 ? CONVOKE_F16 : CONVOKE_VOID;
    } else if constexpr (sizeof(T) <= 8) {
        return sizeof(T) == 4 ? CONVOKE_F32 : CONVOKE_F64;
    } else {
        return std::is_same_v<T, long double> && LDBL_MANT_DIG == 64 ? CONVOKE_LONG_DOUBLE : CONVOKE_F128;
    }
}

/// By the program, or as one of the standard library's classes whose members deduction knows.
template <typename T>
concept Described = is_described<T> || (std::is_class_v<T> && !std::is_aggregate_v<T> && !std::is_empty_v<T> &&
                                        travels_as_bytes<T> && deducible<T>);

/// An initialiser without braces goes on into the members of such a type.
template <typename T>
concept Transparent =
    std::is_array_v<T> || (std::is_class_v<T> && std::is_aggregate_v<T> && !std::is_empty_v<T> && !Described<T>);

struct Probed {
    convoke_outline outline{};
    std::size_t bytes = 0;
};

/// Initialises a struct's next scalar, and notes its kind.
struct Probe {
    Probed* seen;

    template <typename T>
        requires(!Transparent<T> && kind_of<T>() != CONVOKE_VOID)
    constexpr operator T() const {
        seen->outline.scalars[seen->outline.count++] = kind_of<T>();
        seen->bytes += sizeof(T);
        return T{};
    }
    template <typename T>
        requires(!Transparent<T> && kind_of<T>() == CONVOKE_VOID)
    operator T() const = delete;
};

/// Initialises the next member only if a Probe cannot see into it, though a constructor may take that Probe.
struct OpaqueProbe {
    template <typename T>
        requires(!Transparent<T> && kind_of<T>() == CONVOKE_VOID)
    operator T() const;
};

template <typename T, std::size_t... index>
constexpr Probed probe(std::index_sequence<index...> /*so_far*/) {
    if constexpr (
        sizeof...(index) < CONVOKE_OUTLINE_SCALARS && requires { T{(void(index), Probe{})..., Probe{}}; } &&
        !requires { T{(void(index), Probe{})..., OpaqueProbe{}}; }) {
        return probe<T>(std::make_index_sequence<sizeof...(index) + 1>{});
    } else {
        Probed seen;
        [[maybe_unused]] const T object{(void(index), Probe{&seen})...};
        seen.outline.has_more = requires { T{(void(index), Probe{})..., {}}; };
        return seen;
    }
}

template <typename T>
concept Probeable = Transparent<T> && std::is_trivially_copyable_v<T> && requires { T{}; } &&
                    requires { typename std::bool_constant<probe<T>(std::index_sequence<>{}).bytes != 0>; };

/// As convoke_type_outline, for a complete type that is no array.
template <typename T>
constexpr convoke_outline outline_of() {
    convoke_outline outline{};
    const auto list = [&](convoke_kind kind, std::size_t count) {
        while (kind != CONVOKE_VOID && outline.count < count && outline.count < CONVOKE_OUTLINE_SCALARS)
            outline.scalars[outline.count++] = static_cast<unsigned char>(kind);
        outline.has_more = outline.count < count;
    };
    if constexpr (Lanes<T>) {
        constexpr convoke_kind lane = kind_of<std::remove_cvref_t<decltype(std::declval<T&>()[0])>>();
        const bool is_integer = lane >= CONVOKE_I8 && lane <= CONVOKE_U128;
        list(is_integer ? CONVOKE_U8 : lane, sizeof(T) / (is_integer ? 1 : sizeof(std::declval<T&>()[0])));
    } else if constexpr (Probeable<T>) {
        constexpr Probed seen = probe<T>(std::index_sequence<>{});
        // Bit-fields may take less room than their types.
        seen.bytes <= sizeof(T) ? void(outline = seen.outline) : list(CONVOKE_VOID, 1);
    } else {
        list(kind_of<T>(), std::is_empty_v<T> ? 0 : 1);
    }
    outline.kind = kind_of<T>();
    outline.size = sizeof(T);
    outline.align = alignof(T);
    outline.is_plain = std::is_trivially_copy_constructible_v<T> || std::is_trivially_move_constructible_v<T>;
    return outline;
}

template <typename T, bool is_passed>
constexpr Form make_form();

/// `is_passed` is false for what is only pointed to.
template <typename T, bool is_passed = true>
inline constexpr Form form = make_form<T, is_passed>();

/// A result's, and then each argument's.
template <typename... Types>
inline constexpr const Form* forms[] = {&form<std::remove_cv_t<Types>>...};

template <typename R, typename... Params>
constexpr Forms forms_of(R (* /*function*/)(Params...)) {
    return forms<R, Params...>;
}

template <typename Class, typename Base>
constexpr BaseClass base_class() {
    if constexpr (std::is_convertible_v<Class*, Base*>) {
        return {&form<Base, false>,
                [](void* object) -> void* { return static_cast<Base*>(static_cast<Class*>(object)); }};
    } else {
        return {&form<Base, false>, nullptr};
    }
}

template <typename Class, typename... Bases>
inline constexpr std::array<BaseClass, sizeof...(Bases)> base_classes{base_class<Class, Bases>()...};

/// Without `noexcept`.
template <typename R, typename... Params>
auto plain_function(R (*)(Params...)) -> R (*)(Params...);

template <typename T>
constexpr const Form* pointee_form() {
    // `void (*)()` is to functions what `void*` is to objects.
    if constexpr (!std::is_void_v<T> && !std::is_function_v<T>) {
        return &form<std::remove_cv_t<T>, false>;
    } else if constexpr (!std::is_same_v<T, void()> && requires(T* function) { detail::plain_function(function); }) {
        return &form<std::remove_pointer_t<decltype(detail::plain_function(std::declval<T*>()))>, false>;
    } else {
        return nullptr;
    }
}

template <typename T, bool is_passed>
constexpr Form make_form() {
    Form made;
    if constexpr (std::is_reference_v<T>) {
        made = make_form<std::remove_reference_t<T>*, is_passed>();
    } else if constexpr (std::is_array_v<T> && is_passed) {
        made = make_form<std::decay_t<T>, true>();
        made.is_array = true;
    } else if constexpr (!std::is_void_v<T>) {
        if constexpr (is_complete<T>() && !std::is_array_v<T>) made.outline = outline_of<T>();
        if constexpr (std::is_pointer_v<T>) {
            made.pointee = pointee_form<std::remove_pointer_t<T>>();
            made.pointee_is_const = std::is_const_v<std::remove_pointer_t<T>>;
        } else if constexpr (kind_of<T>() == CONVOKE_VOID) {
            made.identity = &identity<T>;
        }
        made.is_class = Record<T>;
        if constexpr (std::is_function_v<T>) made.signature = detail::forms_of(static_cast<T*>(nullptr));
#ifndef __clang__
        if constexpr (std::is_class_v<T> && !is_passed && is_complete<T>()) made.bases = base_classes<T, __bases(T)...>;
#endif
        if constexpr (Record<T> && is_passed && is_complete<T>()) {
            if constexpr (outline_of<T>().is_plain != 0 && Described<T>) made.described = &type_of<T>;
        }
    }
    return made;
}

}  // namespace convoke::detail

#pragma GCC diagnostic pop
