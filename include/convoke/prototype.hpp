// What the type of a function pointer, or of a pointer to a method, says about calling it.
#pragma once

#include <convoke/deduce.hpp>
#include <functional>

namespace convoke::detail {

/// `Thunk<...>::call` takes a callable's address beside the arguments, and runs it. That address goes where it
/// disturbs the fewest arguments, so that an adapter which binds it has only to load it and jump.
template <convoke_convention convention, unsigned regparm>
struct Thunk;

/// Under the Itanium ABI, a class that does not travel as bytes is passed as if by reference, and its caller destroys
/// it. So whatever only hands it on need not copy it.
template <typename T>
using Relayed =
    std::conditional_t<surely_goes_by_address<T> && this_compiler != CONVOKE_MSVC, std::add_rvalue_reference_t<T>, T>;

template <convoke_convention native, unsigned registers, convoke_role part, bool never_throws, typename R,
          typename... Params>
struct Prototype {
    static constexpr convoke_convention convention = native;
    static constexpr unsigned regparm = registers;
    static constexpr convoke_role role = part;
    static constexpr bool is_noexcept = never_throws;
    static constexpr std::size_t count = sizeof...(Params);

    /// The same function in the default convention.
    using Plain = R(Params...);
    using Relay = Prototype<native, registers, part, never_throws, R, Relayed<Params>...>;
    template <std::size_t index>
    using Param = std::tuple_element_t<index, std::tuple<Params...>>;

    template <typename Callable>
    static constexpr bool fits = std::is_invocable_r_v<R, Callable&, Params...>;
    template <typename Callable>
    static constexpr auto thunk() {
        return &Thunk<native, registers>::template call<Callable, never_throws, R, Params...>;
    }

    static DataType result() { return type_of<R>(); }
    static std::vector<DataType> params() {
        // Clang gives a nullptr_t no register there, which no DataType can say.
        constexpr bool is_fast = native == CONVOKE_FASTCALL || native == CONVOKE_VECTORCALL;
        if (is_clang_on_x86_32 && is_fast && (std::is_null_pointer_v<Params> || ...))
            return {DataType(CONVOKE_UNSUPPORTED_TYPE)};
        return {type_of<Params>()...};
    }
};

/// For a variadic function, and for whatever is no function.
void prototype_of(...);

/// MinGW lets the pattern of a cdecl method match an ordinary one too, which is thiscall. So that pattern ranks last.
template <convoke_convention convention>
using Rank = std::conditional_t<convention == CONVOKE_CDECL, long, int>;

#ifdef __i386__
// A register that the convention leaves free, which only a first parameter can have.
inline constexpr bool state_comes_first = true;
#define CONVOKE_THUNK_PARAMS void *state, Params... args
#else
inline constexpr bool state_comes_first = false;
#define CONVOKE_THUNK_PARAMS Params... args, void* state
#endif

#define CONVOKE_FUNCTIONS(convention, regparm, attributes, thunk_attributes)                        \
    template <typename R, typename... Params, bool is_noexcept>                                     \
    Prototype<convention, regparm, CONVOKE_FUNCTION, is_noexcept, R, Params...> prototype_of(       \
        R(__attribute__(attributes)*)(Params...) noexcept(is_noexcept), int);                       \
    template <>                                                                                     \
    struct Thunk<convention, regparm> {                                                             \
        template <typename Callable, bool is_noexcept, typename R, typename... Params>              \
        __attribute__(thunk_attributes) static R call(CONVOKE_THUNK_PARAMS) noexcept(is_noexcept) { \
            if constexpr (std::is_void_v<R>) {                                                      \
                std::invoke(*static_cast<Callable*>(state), std::forward<Params>(args)...);         \
            } else {                                                                                \
                return std::invoke(*static_cast<Callable*>(state), std::forward<Params>(args)...);  \
            }                                                                                       \
        }                                                                                           \
    };

#define CONVOKE_QUALIFIED_METHODS(convention, attributes, constness, reference)                         \
    template <typename R, typename Class, typename... Params, bool is_noexcept>                         \
    Prototype<convention, 0, CONVOKE_METHOD, is_noexcept, R, constness Class*, Params...> prototype_of( \
        R (__attribute__(attributes) Class::*)(Params...) constness reference noexcept(is_noexcept),    \
        Rank<convention>);

#define CONVOKE_METHODS(convention, attributes)                \
    CONVOKE_QUALIFIED_METHODS(convention, attributes, , )      \
    CONVOKE_QUALIFIED_METHODS(convention, attributes, const, ) \
    CONVOKE_QUALIFIED_METHODS(convention, attributes, , &)     \
    CONVOKE_QUALIFIED_METHODS(convention, attributes, const, &)

#pragma GCC diagnostic push
// GCC is pedantic about thiscall on a function that is no method.
#pragma GCC diagnostic ignored "-Wattributes"

#ifdef __i386__
CONVOKE_FUNCTIONS(CONVOKE_CDECL, 0, (), (regparm(1)))
CONVOKE_FUNCTIONS(CONVOKE_REGPARM1, 0, (regparm(1)), (regparm(2)))
CONVOKE_FUNCTIONS(CONVOKE_REGPARM2, 0, (regparm(2)), (regparm(3)))
CONVOKE_FUNCTIONS(CONVOKE_REGPARM3, 0, (regparm(3)), (regparm(3)))
CONVOKE_FUNCTIONS(CONVOKE_STDCALL, 0, (stdcall), (stdcall, regparm(1)))
CONVOKE_FUNCTIONS(CONVOKE_STDCALL, 1, (stdcall, regparm(1)), (stdcall, regparm(2)))
CONVOKE_FUNCTIONS(CONVOKE_STDCALL, 2, (stdcall, regparm(2)), (stdcall, regparm(3)))
CONVOKE_FUNCTIONS(CONVOKE_STDCALL, 3, (stdcall, regparm(3)), (stdcall, regparm(3)))
CONVOKE_FUNCTIONS(CONVOKE_THISCALL, 0, (thiscall), (stdcall, regparm(2)))
CONVOKE_FUNCTIONS(CONVOKE_FASTCALL, 0, (fastcall), (stdcall, regparm(3)))
CONVOKE_METHODS(CONVOKE_STDCALL, (stdcall))
CONVOKE_METHODS(CONVOKE_FASTCALL, (fastcall))
CONVOKE_METHODS(CONVOKE_THISCALL, (thiscall))
CONVOKE_METHODS(CONVOKE_CDECL, (__cdecl__))
#else
CONVOKE_FUNCTIONS(CONVOKE_DEFAULT, 0, (), ())
CONVOKE_METHODS(CONVOKE_DEFAULT, ())
#endif

#if defined(__x86_64__) && defined(_WIN32)
// MinGW cannot build a sysv_abi function that has cleanups, so this thunk is an ordinary one.
CONVOKE_FUNCTIONS(CONVOKE_SYSV64, 0, (sysv_abi), ())
CONVOKE_METHODS(CONVOKE_SYSV64, (sysv_abi))
#elif defined(__x86_64__)
CONVOKE_FUNCTIONS(CONVOKE_WIN64, 0, (ms_abi), (ms_abi))
CONVOKE_METHODS(CONVOKE_WIN64, (ms_abi))
#endif

#if defined(__clang__) && (defined(__i386__) || (defined(__x86_64__) && defined(_WIN32)))
CONVOKE_FUNCTIONS(CONVOKE_VECTORCALL, 0, (vectorcall), (vectorcall))
#endif

// GCC does not count `pcs` as part of a type.
#if defined(__clang__) && defined(__arm__)
CONVOKE_FUNCTIONS(CONVOKE_AAPCS, 0, (pcs("aapcs")), (pcs("aapcs")))
CONVOKE_FUNCTIONS(CONVOKE_AAPCS_VFP, 0, (pcs("aapcs-vfp")), (pcs("aapcs-vfp")))
#endif

#pragma GCC diagnostic pop
#undef CONVOKE_THUNK_PARAMS
#undef CONVOKE_FUNCTIONS
#undef CONVOKE_QUALIFIED_METHODS
#undef CONVOKE_METHODS

/// `F` is a function type, or a pointer to a function or to a method. Clang leaves some conventions out of a symbol's
/// name, so a template that depends on one takes this as a parameter too.
template <typename F>
using PrototypeOf =
    decltype(prototype_of(std::declval<std::conditional_t<std::is_class_v<F>, void*, std::decay_t<F>>>(), 0));

/// The function type of a callable that has only one.
template <typename F>
F* signature_of(const std::function<F>&);

}  // namespace convoke::detail
