// The runtime among threads, forks, signals, debuggers and hardened processes.

#include "support/process.hpp"

#include <execinfo.h>
#include <gmock/gmock.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include <atomic>
#include <convoke/convoke.hpp>
#include <csignal>

#include "runtime/plan.hpp"
#include "support/isolation.hpp"

namespace convoke {
namespace {

using ::testing::ContainsRegex;
using Untyped = Callback<void()>;

/// Each `number` has a signature, and so machine code, of its own.
struct Adder {
    explicit Adder(int number) : plan(CallPlan::make(CONVOKE_I64, params_for(number)).value()) {}

    static std::vector<DataType> params_for(int number) {
        std::vector<DataType> params{CONVOKE_I64};
        for (; number != 0; number /= 4)
            params.emplace_back(std::array{CONVOKE_I8, CONVOKE_U16, CONVOKE_I32, CONVOKE_F64}[number & 3]);
        return params;
    }

    [[nodiscard]] Result<Untyped> adding(long amount) const {
        return Untyped::make(plan, [amount](void* result, void* const* args) {
            *static_cast<long*>(result) = *static_cast<long*>(args[0]) + amount;
        });
    }

    [[nodiscard]] long call(const Untyped& callback, long value) const {
        std::array<void*, 20> args{};
        args.fill(&value);
        long result = 0;
        plan.invoke(callback.get(), &result, args.data());
        return result;
    }

    /// Goes from interpreted to whatever the process allows.
    [[nodiscard]] bool works() const {
        const Untyped callback = adding(5).value();
        for (long i = 0; i < testing::enough_to_compile; ++i) {
            if (call(callback, i) != i + 5) return false;
        }
        return true;
    }

    [[nodiscard]] bool works_and_compiles() const { return works() && convoke_plan_is_compiled(plan.get()) != 0; }

    CallPlan plan;
};

void expect_many_callbacks_to_work(long count) {
    const Adder adder(0);
    std::vector<Untyped> callbacks;
    for (long i = 0; i < count; ++i) callbacks.push_back(adder.adding(i).value());
    for (long i = 0; i < count; ++i) ASSERT_EQ(adder.call(callbacks[static_cast<std::size_t>(i)], 1), i + 1);
}

/// Makes mmap and mprotect fail whenever they are asked for all of `protection`.
void refuse(unsigned protection, unsigned verdict) {
    sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, protection),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, protection, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, verdict),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const sock_fprog program{std::size(filter), filter};
    ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
}

void deny_write_execute() {
    constexpr int set_mdwe = 65;
    constexpr int refuse_exec_gain = 1;
    ASSERT_EQ(prctl(set_mdwe, refuse_exec_gain, 0, 0, 0), 0) << "this test needs Linux 6.3";
}

// GoogleTest runs suites named *DeathTest first, so these children have not used the runtime yet.
TEST(HardenedDeathTest, CompilesUnderMdweSetBeforeOrAfterFirstUse) {
    for (const bool is_used_first : {false, true}) {
        testing::in_child([&] {
            if (is_used_first) {
                EXPECT_TRUE(Adder(1).works_and_compiles());
            }
            deny_write_execute();
            for (int number = 1; number < 100; ++number) ASSERT_TRUE(Adder(number).works_and_compiles());
            expect_many_callbacks_to_work(20'000);
        });
    }
}

TEST(HardenedDeathTest, WorksWithNoNewExecutableMemoryAtAll) {
    testing::in_child([] {
        refuse(PROT_EXEC, SECCOMP_RET_ERRNO | EPERM);
        const Adder adder(7777);
        errno = 0;
        EXPECT_TRUE(adder.works());
        EXPECT_EQ(errno, 0);
        EXPECT_EQ(adder.plan.compile(), CONVOKE_NO_EXECUTABLE_MEMORY);
        std::vector<Untyped> callbacks;
        for (long i = 0; i < 512; ++i) callbacks.push_back(adder.adding(i).value());
        EXPECT_EQ(adder.adding(0).status(), CONVOKE_NO_EXECUTABLE_MEMORY);
        EXPECT_EQ(adder.call(callbacks.back(), 1), 512);
        callbacks.pop_back();
        EXPECT_TRUE(adder.works());
    });
}

TEST(HardenedDeathTest, NeverAsksForAWritableAndExecutablePage) {
    testing::in_child([] {
        refuse(PROT_WRITE | PROT_EXEC, SECCOMP_RET_KILL_PROCESS);
        EXPECT_TRUE(Adder(8888).works_and_compiles());
        expect_many_callbacks_to_work(20'000);
        EXPECT_THAT(testing::read_file("/proc/self/maps"), ::testing::Not(ContainsRegex(" (rwx.|r-xs) ")));
    });
}

TEST(Process, ThreadsShareAPlanWhileItsPageIsReplaced) {
    const Adder shared(0);
    testing::on_threads(4, [&](int thread) {
        for (int number = 0; number < 100; ++number) {
            ASSERT_TRUE(shared.works());
            ASSERT_TRUE(Adder(1000 * thread + number).works());
        }
        expect_many_callbacks_to_work(3000);
    });
}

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
        testing::in_child([&] {
            EXPECT_TRUE(Adder(9500 + round).works_and_compiles());
            EXPECT_EQ(before.call(callback, 1), 2);
        });
        ASSERT_TRUE(parents.works());
        ASSERT_EQ(before.call(callback, 1), 2);
    }
}

TEST(Process, ASignalHandlerMayCallWhileItsThreadHoldsTheLock) {
    testing::in_child([] {
        static const Adder adder(12'345);
        static const Untyped callback = adder.adding(1).value();
        static std::atomic<long> count = 0;
        std::signal(SIGPROF, [](int) {
            for (int i = 0; i < 20; ++i) count = adder.call(callback, count);
        });
        const Adder other(1);
        const itimerval often{{0, 500}, {0, 500}};
        setitimer(ITIMER_PROF, &often, nullptr);
        while (count < testing::enough_to_compile) ASSERT_EQ(other.plan.compile(), CONVOKE_OK);
    });
}

TEST(Process, PastTheCodeCapPlansStayInterpreted) {
    testing::in_child([] {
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

/// What a profiler's signal handler does, here after every instruction.
struct Sampler {
    static inline int in_generated_code = 0;
    static inline int lost = 0;
    static inline void* landmark = nullptr;

    static void sample(int /*signal*/, siginfo_t* /*info*/, void* context) {
        const auto* place = reinterpret_cast<std::byte*>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
        for (const auto arena : std::initializer_list<std::span<std::byte>>{
                 isa::convoke_generated_leaf_code, isa::convoke_generated_code, isa::convoke_generated_saving_code}) {
            if (place < arena.data() || place > &arena.back()) continue;
            ++in_generated_code;
            std::array<void*, 32> frames{};
            backtrace(frames.data(), frames.size());
            if (std::ranges::count(frames, landmark) == 0) ++lost;
        }
    }

    [[gnu::noinline, gnu::no_sanitize("address", "thread")]] static void step_through(convoke_entry* entry,
                                                                                      void (*function)(), void* result,
                                                                                      void* const* args) {
        landmark = __builtin_return_address(0);
        constexpr unsigned long trap_flag = 0x100;
        __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | trap_flag);
        entry(nullptr, function, result, args);
        __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~trap_flag);
    }

    [[gnu::no_sanitize("address", "thread")]] static void ignore(void* /*result*/, void* const* /*args*/,
                                                                 void* /*user*/) {}
};

TEST(Process, ABacktraceWorksAtEveryInstruction) {
    testing::in_child([] {
        struct sigaction action{};
        action.sa_sigaction = Sampler::sample;
        action.sa_flags = SA_SIGINFO;
        sigaction(SIGTRAP, &action, nullptr);
        // The first backtrace loads the unwinder, which a handler must not do.
        std::array<void*, 1> frame{};
        backtrace(frame.data(), 1);
        for (const convoke_kind result : {CONVOKE_VOID, CONVOKE_F32}) {
            const CallPlan plan = CallPlan::make(result, {CONVOKE_F32}).value();
            ASSERT_EQ(plan.compile(), CONVOKE_OK);
            convoke_callback* callback = nullptr;
            ASSERT_EQ(convoke_callback_new(plan.get(), Sampler::ignore, nullptr, &callback), CONVOKE_OK);
            float value = 0;
            Sampler::step_through(plan.get()->entry, convoke_callback_address(callback), &value,
                                  std::array<void*, 1>{&value}.data());
        }
        EXPECT_GT(Sampler::in_generated_code, 30);
        EXPECT_EQ(Sampler::lost, 0);
    });
}

TEST(Process, GdbWalksThroughCallsAndCallbacks) {
    const testing::Outcome gdb =
        testing::run({"gdb", "-nx", "-batch", "-ex", "break innermost", "-ex", "run", "-ex", "backtrace", "-ex",
                      "continue", "-ex", "backtrace", testing::build_folder() / "tests/runtime/backtrace_subject"});
    const std::string line = "[^\n]*\n#[^\n]*";
    EXPECT_THAT(gdb.out, ContainsRegex("convoke_callback_gate" + line + "convoke_call_gate(" + line + ")*outermost" +
                                       line + "main"))
        << gdb.err;
    EXPECT_THAT(gdb.out, ContainsRegex("convoke_generated_code" + line + "convoke_generated_code(" + line +
                                       ")*outermost" + line + "main"));
}

}  // namespace
}  // namespace convoke
