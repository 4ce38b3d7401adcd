// What must hold of every call and callback.

#include <unwind.h>

#include <cerrno>
#include <cstring>
#include <numeric>

#include "runtime/trip.hpp"
#include "support/isolation.hpp"

#ifdef __linux__
#include <pthread.h>
#include <sys/resource.h>
#endif

namespace convoke::testing {
namespace {

INSTANTIATE_TEST_SUITE_P(, EachWay, ::testing::ValuesIn(every_way()), ::testing::PrintToStringParamName());

DataType filled_with(convoke_kind kind, std::size_t count) {
    return DataType::struct_of({DataType::array_of(kind, count)});
}

std::vector<DataType> types_of_every_size() {
    std::vector<DataType> types{CONVOKE_I8, CONVOKE_U16, CONVOKE_I32, CONVOKE_I64, filled_with(CONVOKE_U8, 1001)};
    std::vector elements{CONVOKE_U8, CONVOKE_F32};
#ifdef __SIZEOF_INT128__
    types.emplace_back(CONVOKE_I128);
#endif
#if defined(__x86_64__) || defined(__aarch64__)
    elements.push_back(CONVOKE_F16);
#endif
    for (const convoke_kind kind : elements) {
        types.emplace_back(kind);
        for (std::size_t count = 1; count <= (kind == CONVOKE_U8 ? 40 : 9); ++count)
            types.push_back(filled_with(kind, count));
    }
    return types;
}

TEST_P(EachWay, TouchesNoBytePastAValue) {
    const FencedPage source;
    const FencedPage destination;
    for (const DataType& type : types_of_every_size()) {
        // The last of nine is on the stack.
        int chosen = 0;
        const Trip pick = trip_to(type, std::vector(9, type), [&](void* result, void* const* args) {
            std::memcpy(result, args[chosen], type.size());
        });
        for (; chosen < 9; chosen += 8) {
            for (const bool at_end : {false, true}) {
                char* value = source.room(type.size(), at_end);
                char* result = destination.room(type.size(), at_end);
                std::iota(value, value + type.size(), static_cast<char>(chosen + 1));
                pick(result, std::vector<void*>(9, value).data());
                ASSERT_EQ(std::memcmp(result, value, type.size()), 0) << type.size() << " bytes";
            }
        }
    }
}

TEST_P(EachWay, TheCalleeGetsItsOwnCopy) {
    using Triple = std::array<std::int64_t, 3>;
    const Trip wipe = trip_to(CONVOKE_VOID, {type_of<Triple>()},
                              [](void*, void* const* args) { std::memset(args[0], 0, sizeof(Triple)); });
    Triple value{1, 2, 3};
    void* args[] = {&value};
    wipe(nullptr, args);
    EXPECT_EQ(value, (Triple{1, 2, 3}));
    EXPECT_EQ(args[0], &value);
}

TEST_P(EachWay, ExceptionsPassThroughAndRegistersSurvive) {
    for (const std::vector<DataType>& params : frames()) {
        for (const convoke_kind result : {CONVOKE_VOID, CONVOKE_I32}) {
            const Trip thrower = trip_to(result, params, [](void*, void* const*) { throw 7L; });
            EXPECT_EQ(registers_lost_in_catching([&] { go(thrower); }), 0) << params.size() << " parameters";
        }
    }
}

/// Whether a walk up the stack from inside `trip` gets past this function.
[[gnu::noinline]] bool is_walked_through(const std::function<void(Handler)>& trip) {
    struct Search {
        void* landmark;
        bool is_found;
    } search{__builtin_return_address(0), false};
    const auto visit = [](_Unwind_Context* context, void* held) {
        auto& [landmark, is_found] = *static_cast<Search*>(held);
        // A Thumb address has its low bit set.
        is_found = (_Unwind_GetIP(context) | 1) == (reinterpret_cast<std::uintptr_t>(landmark) | 1);
        return is_found ? _URC_END_OF_STACK : _URC_NO_REASON;
    };
    trip([&](void*, void* const*) { _Unwind_Backtrace(visit, &search); });
    return search.is_found;
}

TEST_P(EachWay, ABacktraceReachesTheCaller) {
    for (const std::vector<DataType>& params : frames()) {
        EXPECT_TRUE(is_walked_through([&](Handler walk) { go(trip_to(CONVOKE_I32, params, std::move(walk))); }))
            << params.size() << " parameters";
    }
}

TEST_P(EachWay, KeepsErrnoAlsoWhileCompilingItself) {
    const Trip swap =
        trip_to(CONVOKE_I32, {CONVOKE_I32, CONVOKE_U16, CONVOKE_F32}, [](void* result, void* const* args) {
            *static_cast<int*>(result) = std::exchange(errno, *static_cast<int*>(args[0]));
        });
    for (int i = 1; i < enough_to_compile; ++i) {
        int given = -i;
        int seen = 0;
        void* args[] = {&given, &given, &given};
        errno = i;
        swap(&seen, args);
        ASSERT_EQ(errno, -i);
        ASSERT_EQ(seen, i);
    }
    // A hot batch or guard compiles code of its own, and so leaves its plan's single calls cold.
    EXPECT_TRUE(swap.is_compiled() || GetParam().route == Route::batch || GetParam().route == Route::guard);
}

TEST_P(EachWay, ThreadsShareOneWhileItCompilesItself) {
    const Trip add = trip_to(CONVOKE_I32, {CONVOKE_I32, CONVOKE_I32}, [](void* result, void* const* args) {
        *static_cast<int*>(result) = *static_cast<int*>(args[0]) + *static_cast<int*>(args[1]);
    });
    on_threads(3, [&](int thread) {
        for (int i = 0; i < enough_to_compile; ++i) {
            int sum = 0;
            add(&sum, std::array<void*, 2>{&thread, &i}.data());
            ASSERT_EQ(sum, thread + i);
        }
    });
}

TEST_P(EachWay, AHandlerMayFreeItsCallbackAndPlan) {
    // The handler itself is freed too, so it captures nothing.
    static std::optional<Trip> once;
    once = trip_to(CONVOKE_I32, {CONVOKE_I32}, [](void* result, void* const* args) {
        once.reset();
        *static_cast<int*>(result) = *static_cast<int*>(args[0]) + 1;
    });
    EXPECT_EQ(once->plan().call<int>(once->address(), 41), 42);
    EXPECT_FALSE(once);
}

TEST_P(EachWay, CarriesTheMostParametersAndAMegabyte) {
    std::vector<int> values(4096);
    std::iota(values.begin(), values.end(), 1);
    std::vector<void*> args;
    for (int& value : values) args.push_back(&value);
    std::vector<DataType> params(values.size(), CONVOKE_I32);
    std::vector<int> large(1 << 18, 5);
    large.back() = 9;
    params.back() = filled_with(CONVOKE_I32, large.size());
    args.back() = large.data();

    // Some of these stubs are past a limit, and stay interpreted.
    const Trip weigh(GetParam(), CONVOKE_I32, params, [&](void* result, void* const* received) {
        int sum = static_cast<int*>(received[4095])[large.size() - 1];
        for (int i = 0; i < 4095; ++i) sum += *static_cast<int*>(received[i]) == i + 1 ? 1 : 0;
        *static_cast<int*>(result) = sum;
    });
    EXPECT_EQ(convoke_plan_is_compiled(weigh.plan().get()) != 0, GetParam().is_compiled);
    int sum = 0;
    weigh(&sum, args.data());
    EXPECT_EQ(sum, 9 + 4095);
}

#ifdef __linux__
/// A frame that jumped the guard page would land in the writable memory below it. tests/windows has its own.
TEST_P(EachWay, ALargeFrameFaultsOnTheGuardPage) {
    static constexpr std::size_t megabyte = 1 << 20;
    static constexpr std::size_t guard_size = 4096;
    const DataType large = DataType::laid_out({{CONVOKE_I64}}, 2 * megabyte, 2 * megabyte);
    Trip trip(GetParam(), CONVOKE_VOID, {large}, [](void*, void* const*) {});
    auto* memory =
        static_cast<char*>(mmap(nullptr, 8 * megabyte, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    char* guard = memory + 7 * megabyte - guard_size;
    mprotect(guard, guard_size, PROT_NONE);
    const auto overflow = [&] {
        const rlimit no_core{};
        setrlimit(RLIMIT_CORE, &no_core);
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstack(&attributes, guard + guard_size, megabyte);
        pthread_t thread{};
        const auto run = [](void* held) -> void* {
            const std::string value(2 * megabyte, 1);
            (*static_cast<Trip*>(held))(nullptr, std::array<void*, 1>{const_cast<char*>(value.data())}.data());
            return nullptr;
        };
        if (pthread_create(&thread, &attributes, run, &trip) == 0) pthread_join(thread, nullptr);
    };
    EXPECT_DEATH(overflow(), "");
    EXPECT_EQ(std::memchr(memory, 1, static_cast<std::size_t>(guard - memory)), nullptr) << "it was written there";
    munmap(memory, 8 * megabyte);
}
#endif

}  // namespace
}  // namespace convoke::testing
