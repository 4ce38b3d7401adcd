// The fixed part of a program that tries deduced plans. It writes one mark for each case: `.` if every value arrives,
// `x` if not, `c` for a refusal at compile time, and `v` for one as an error value.
#pragma once

#include <convoke/prototype.hpp>
#include <cstring>

using std::memcpy;

struct Value {
    unsigned size;
    const char* bytes;
    /// The bits that are not padding.
    const char* mask;
};

/// The current case's arguments, and then its result.
static const Value* expected;
alignas(64) static char bytes[24][8192];
static bool is_wrong;

static void destroyed() {}

static void receive(unsigned index, const volatile void* found) {
    const Value& value = expected[index];
    for (unsigned at = 0; at < value.size; ++at) {
        is_wrong |= ((static_cast<const volatile char*>(found)[at] ^ value.bytes[at]) & value.mask[at]) != 0;
    }
}

static char call(void (*function)(), convoke_convention convention, const convoke::DataType& result,
                 const std::vector<convoke::DataType>& params, const Value* values) {
    std::vector<const convoke_type*> types;
    if (result.status() != CONVOKE_OK || convoke::DataType::collect(params, types) != CONVOKE_OK) return 'v';
    const convoke_signature signature{convention, convoke::detail::this_compiler, result.get(), types.data(),
                                      types.size()};
    convoke_plan* plan = nullptr;
    if (convoke_plan_from(&signature, &plan) != CONVOKE_OK) return 'v';
    void* args[24];
    for (unsigned index = 0; index <= params.size(); ++index) {
        if (values[index].size > sizeof bytes[0]) return 'x';
        args[index] = memcpy(bytes[index], values[index].bytes, values[index].size);
    }
    alignas(64) static char returned[sizeof bytes[0]];
    std::memset(returned, 0, sizeof returned);
    expected = values;
    is_wrong = false;
    if (convoke_guarded_call(plan, function, returned, args, nullptr) != CONVOKE_OK) is_wrong = true;
    convoke_plan_free(plan);
    receive(params.size(), returned);
    return is_wrong ? 'x' : '.';
}

template <typename F>
constexpr bool compiles = false;
template <typename R, typename... Params>
constexpr bool compiles<R(Params...)> = convoke::deducible<R> && (convoke::deducible<Params> && ...);

template <typename Prototype, typename F>
char judge(F* function, const Value* values) {
    if constexpr (compiles<typename Prototype::Plain>) {
        return call(reinterpret_cast<void (*)()>(function), Prototype::convention, Prototype::result(),
                    Prototype::params(), values);
    } else {
        return 'c';
    }
}

void run_cases();

#if defined(__linux__) || defined(_WIN32)
#include <unistd.h>

static void report(char mark) { write(1, &mark, 1); }
int main() { run_cases(); }
#else
// What cortex_m4.S has and needs.
extern "C" {
unsigned probe_write(const void* bytes, unsigned size);
char shared_[1];
void agent_run() { run_cases(); }
}

static void report(char mark) { probe_write(&mark, 1); }

// The toolchain has the C++ library's headers alone.
void* operator new(std::size_t size) { return __builtin_malloc(size); }
void operator delete(void* memory) noexcept { __builtin_free(memory); }
void operator delete(void* memory, std::size_t) noexcept { __builtin_free(memory); }
void std::__throw_bad_alloc() { __builtin_trap(); }
void std::__throw_bad_array_new_length() { __builtin_trap(); }
void std::__throw_length_error(const char*) { __builtin_trap(); }
#endif
