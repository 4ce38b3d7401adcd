// The runtime among threads, forks and signals.

#include <atomic>
#include <csignal>

#include "runtime/adder.hpp"

#ifdef __linux__
#include <pthread.h>
#include <sys/time.h>

#include <mutex>
#endif

namespace convoke::testing {
namespace {

TEST(Process, MakesMoreCallbacksThanTheFixedOnesAndOneBlock) { expect_many_callbacks_to_work(10'000); }

TEST(Process, TheBytesBeforeEachFunctionCanBeRead) {
    // UBSan's function check looks there for this number.
    const auto is_checked = [](auto* function) {
        return reinterpret_cast<const volatile std::uint32_t*>(reinterpret_cast<std::uintptr_t>(function) &
                                                               ~std::uintptr_t{3})[-2] == 0xc105cafe;
    };
    const Adder adder(0);
    ASSERT_TRUE(adder.works_and_compiles());
    EXPECT_FALSE(is_checked(*reinterpret_cast<convoke_entry* const*>(adder.plan.get())));
    std::vector<Untyped> callbacks;
    for (int i = 0; i < 20'000; ++i) ASSERT_FALSE(is_checked(callbacks.emplace_back(adder.adding(i).value()).get()));
}

TEST(Process, ToldToStayInterpretedItCompilesNoMore) {
    in_child([] {
        const Adder before(31'000);
        ASSERT_TRUE(before.works_and_compiles());
        convoke_stay_interpreted();
        const Adder after(31'001);
        EXPECT_TRUE(before.works());
        EXPECT_TRUE(after.works());
        EXPECT_EQ(after.plan.compile(), CONVOKE_NO_EXECUTABLE_MEMORY);
        EXPECT_EQ(convoke_plan_is_compiled(after.plan.get()), 0);
    });
}

TEST(Process, ExceptionsPassCallbacksPastTheFixedOnes) {
    std::vector<Callback<int(int)>> callbacks;
    for (int i = 0; i < 600; ++i)
        callbacks.push_back(Callback<int(int)>::make([i](int value) -> int { throw i + value; }).value());
    for (int i = 0; i < 600; ++i) EXPECT_THROW(callbacks[static_cast<std::size_t>(i)].get()(1), int);
}

TEST(Process, ThreadsShareAPlanWhileCodeIsAddedToItsPage) {
    const Adder shared(0);
    on_threads(4, [&](int thread) {
        for (int number = 0; number < 100; ++number) {
            ASSERT_TRUE(shared.works());
            ASSERT_TRUE(Adder(1000 * thread + number).works());
        }
        expect_many_callbacks_to_work(3000);
    });
}

TEST(Process, PastTheCodeCapPlansStayInterpreted) {
    in_child([] {
        convoke_status status = CONVOKE_OK;
        for (std::size_t count = 4000; status == CONVOKE_OK && count > 0; --count) {
            status = CallPlan::make(CONVOKE_I64, std::vector<DataType>(count, CONVOKE_I64))->compile();
        }
        EXPECT_EQ(status, CONVOKE_LIMIT_EXCEEDED);
        int number = 100'000;
        while (Adder(number).plan.compile() == CONVOKE_OK) ++number;
        EXPECT_TRUE(Adder(number).works());
    });
}

#ifdef __linux__
TEST(Process, ParentAndChildCompileWithoutDisturbingEachOther) {
    const Adder before(9000);
    ASSERT_TRUE(before.works_and_compiles());
    const Untyped callback = before.adding(1).value();
    // It allocates nothing, because the sanitizers' allocators do not survive a fork.
    const std::jthread holder_of_the_lock([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) ASSERT_EQ(before.plan.compile(), CONVOKE_OK);
    });
    for (int round = 1; round <= 20; ++round) {
        const Adder parents(9000 + round);
        ASSERT_EQ(parents.plan.compile(), CONVOKE_OK);
        in_child([&] {
            EXPECT_TRUE(Adder(9500 + round).works_and_compiles());
            EXPECT_EQ(before.call(callback, 1), 2);
        });
        ASSERT_TRUE(parents.works());
        ASSERT_EQ(before.call(callback, 1), 2);
    }
}

/// Another library's handlers of `fork`, which take its lock and use the runtime.
struct Neighbour {
    static inline std::mutex mutex;
    static inline const convoke_plan* plan = nullptr;

    static void before() {
        if (plan == nullptr) return;
        mutex.lock();
        convoke_plan_compile(plan);
    }
    static void after() {
        if (plan == nullptr) return;
        convoke_plan_compile(plan);
        mutex.unlock();
    }
};

// They come before the runtime's, and so run between those.
[[gnu::constructor(101)]] void register_neighbour() {
    pthread_atfork(Neighbour::before, Neighbour::after, Neighbour::after);
}

TEST(Process, OtherHandlersOfForkMayTakeLocksAndUseTheRuntime) {
    const Adder adder(9100);
    ASSERT_TRUE(adder.works_and_compiles());
    Neighbour::plan = adder.plan.get();
    alarm(120);
    {
        const auto use_runtime = [&](const std::stop_token& stop, bool holds_neighbours_lock) {
            while (!stop.stop_requested()) {
                std::unique_lock lock(Neighbour::mutex, std::defer_lock);
                if (holds_neighbours_lock) lock.lock();
                convoke_plan_compile(adder.plan.get());
                if (holds_neighbours_lock) lock.unlock(), usleep(50);
            }
        };
        const std::jthread inside(use_runtime, true);
        const std::jthread outside(use_runtime, false);
        for (int round = 0; round < 10; ++round) in_child([&] { EXPECT_EQ(adder.plan.compile(), CONVOKE_OK); });
    }
    alarm(0);
    Neighbour::plan = nullptr;
}

TEST(Process, ASignalHandlerMayCallWhileItsThreadHoldsTheLock) {
    in_child([] {
        static const Adder adder(12'345);
        static const Untyped callback = adder.adding(1).value();
        static std::atomic<int> count = 0;
        std::signal(SIGPROF, [](int) {
            for (int i = 0; i < 20; ++i) count = adder.call(callback, count);
        });
        const Adder other(1);
        const itimerval often{{0, 500}, {0, 500}};
        setitimer(ITIMER_PROF, &often, nullptr);
        while (count < enough_to_compile) ASSERT_EQ(other.plan.compile(), CONVOKE_OK);
    });
}
#endif

}  // namespace
}  // namespace convoke::testing
