// C++'s conversions between scalars whose kinds are known only at run time.

#include <convoke/convoke.h>

#include <cfloat>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace convoke {
namespace {

#ifdef __SIZEOF_INT128__
using WidestSigned = __int128_t;
using WidestUnsigned = __uint128_t;
#else
using WidestSigned = std::int64_t;
using WidestUnsigned = std::uint64_t;
#endif

/// Returns `use(T())` for the type of that kind, or false where this compiler has none.
bool with_number_type(convoke_kind kind, auto use) {
    // NOLINTBEGIN(bugprone-branch-clone): the types differ.
    switch (kind) {
    case CONVOKE_BOOL: return use(bool());
    case CONVOKE_I8: return use(std::int8_t());
    case CONVOKE_U8: return use(std::uint8_t());
    case CONVOKE_I16: return use(std::int16_t());
    case CONVOKE_U16: return use(std::uint16_t());
    case CONVOKE_I32: return use(std::int32_t());
    case CONVOKE_U32: return use(std::uint32_t());
    case CONVOKE_I64: return use(std::int64_t());
    case CONVOKE_U64: return use(std::uint64_t());
    case CONVOKE_F32: return use(float());
    case CONVOKE_F64: return use(double());
    case CONVOKE_LONG_DOUBLE: return use(0.0L);
#ifdef __SIZEOF_INT128__
    case CONVOKE_I128: return use(WidestSigned());
    case CONVOKE_U128: return use(WidestUnsigned());
#endif
#if LDBL_MANT_DIG == 113
    case CONVOKE_F128: return use(static_cast<long double>(0));
#elif defined(__SIZEOF_FLOAT128__)
    case CONVOKE_F128: return use(__float128());
#endif
// Clang's conversions need helpers that an older libgcc lacks.
#if defined(__FLT16_MAX__) && !defined(__clang__) && (__GNUC__ > 12 || defined(__SSE2__))
    case CONVOKE_F16: return use(_Float16());
#endif
    default: return false;
    }
    // NOLINTEND(bugprone-branch-clone)
}

template <typename T>
constexpr bool is_whole = static_cast<T>(0.5F) == 0 || std::is_same_v<T, bool>;

/// Whether a float's whole part is a value of the integer type. C++ defines no other such conversion.
template <typename To, typename From>
bool has_room_for(From value) {
    constexpr bool is_signed = static_cast<To>(-1) < 1;
    constexpr auto half = static_cast<From>(WidestUnsigned{1} << (sizeof(To) * 8 - 1));
    if constexpr (is_signed) return value < half && value + half > -1;
    return value > -1 && value / 2 < half;
}

template <typename From>
[[gnu::noinline]] bool store_number(From value, convoke_kind kind, void* place) {
    return with_number_type(kind, [&]<typename To>(To) {
        if constexpr (!is_whole<From> && is_whole<To> && !std::is_same_v<To, bool>) {
            if (!has_room_for<To>(value)) return false;
        }
        const auto converted = static_cast<To>(value);
        std::memcpy(place, &converted, sizeof converted);
        return true;
    });
}

/// A few types hold the values of all others, which keeps the code small.
template <typename T>
auto widened(T value) {
    if constexpr (!is_whole<T> && sizeof(T) < sizeof(double)) {
        return static_cast<double>(value);
    } else if constexpr (is_whole<T> && sizeof(T) < sizeof(std::int64_t)) {
        return static_cast<std::int64_t>(value);
    } else {
        return value;
    }
}

}  // namespace
}  // namespace convoke

convoke_status convoke_convert(convoke_kind from, const void* value, convoke_kind to, void* place) {
    using namespace convoke;
    if (value == nullptr || place == nullptr) return CONVOKE_NULL_ARGUMENT;
    const auto convert = [&](auto number) {
        std::memcpy(&number, value, sizeof number);
        return store_number(widened(number), to, place);
    };
    const bool is_test = from == CONVOKE_POINTER && to == CONVOKE_BOOL;
    return (is_test ? convert(std::uintptr_t()) : with_number_type(from, convert)) ? CONVOKE_OK : CONVOKE_WRONG_VALUE;
}
