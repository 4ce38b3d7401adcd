#pragma once

#include <convoke/convoke.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <utility>

namespace convoke::bench {

struct Ints {
    int a, b;
};
struct Bytes {
    std::uint8_t r, g, b;
};
struct Longs {
    long a, b;
};
struct Floats {
    float x, y, z;
};
struct Doubles {
    double x, y;
};
struct Mixed {
    double x;
    int n;
};
struct Large {
    long a[8];
};

using P = void*;

/// From 1 to 14 arguments: scalars, stack spills, small, float and 64-byte structs, struct results.
using Shapes =
    std::tuple<int (*)(int), void (*)(P), double (*)(double, double), P (*)(P, P, long),
               int (*)(std::int8_t, short, int, long), float (*)(float, int, double, P),
               long (*)(long, long, long, long, long, long), long (*)(int, int, int, int, int, int, int, int),
               double (*)(double, double, double, double, double, double, double, double, double, double),
               double (*)(int, double, P, float, long, double, int, P, short, double, long, int, float, P),
               int (*)(Ints), int (*)(Bytes, int), long (*)(Longs, Longs), float (*)(Floats, float),
               Doubles (*)(Doubles, Doubles), Mixed (*)(Mixed, float), long (*)(Large, int), Large (*)(P, int)>;

inline constexpr const char* shape_names[] = {"int(int)",
                                              "void(ptr)",
                                              "double(2 doubles)",
                                              "ptr(ptr, ptr, long)",
                                              "int(4 integer sizes)",
                                              "float(4 mixed)",
                                              "long(6 longs)",
                                              "long(8 ints)",
                                              "double(10 doubles)",
                                              "double(14 mixed)",
                                              "int({2 ints})",
                                              "int({3 bytes}, int)",
                                              "long(2 {2 longs})",
                                              "float({3 floats}, float)",
                                              "{2 doubles}(2 of them)",
                                              "{double, int}(same, float)",
                                              "long({64 bytes}, int)",
                                              "{64 bytes}(ptr, int)"};
inline constexpr std::size_t shape_count = std::tuple_size_v<Shapes>;
static_assert(std::size(shape_names) == shape_count);

/// The host's other convention, for adapters.
#if defined(__i386__)
#define BENCH_FOREIGN __attribute__((stdcall))
inline constexpr convoke_convention foreign = CONVOKE_STDCALL;
#elif defined(_WIN64)
// MinGW's GCC 12 crashes on some files that define System V functions.
#define BENCH_FOREIGN
inline constexpr convoke_convention foreign = CONVOKE_WIN64;
#else
#define BENCH_FOREIGN __attribute__((ms_abi))
inline constexpr convoke_convention foreign = CONVOKE_WIN64;
#endif

template <typename R, typename... Args>
struct Interface {
    virtual R method(Args... values) = 0;

protected:
    ~Interface() = default;
};

using Batch = void(void (*function)(), std::size_t rows, const convoke_column* results, const convoke_column* args);
using Stub = void(void (*function)(), void* result, void* const* args);

/// What a compiler makes of one shape: the limit for any engine.
struct Compiled {
    Stub* stub;
    /// Has the shape's own type. It packs its arguments, and calls `handler` with `user`.
    void (*callback)();
    convoke_handler** handler;
    /// A stub for an Interface's method. The first argument is the object.
    Stub* method_stub;
    /// A loop over strided rows, as an array library has.
    Batch* loop;
    /// These have the shape's own type, and pass the call on: to `foreign_function`, and to `object`'s method.
    void (*adapter)();
    void (**foreign_function)();
    void (*forwarder)();
    void** object;
};

/// It is in a shared library, as the engines are, because the distance of a jump shows at this scale.
const Compiled& compiled(std::size_t shape);

}  // namespace convoke::bench
