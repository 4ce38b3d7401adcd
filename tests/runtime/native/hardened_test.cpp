// The runtime in hardened processes and under a profiler, which an emulator cannot be.

#include <execinfo.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <x86intrin.h>

#include <csignal>
#include <fstream>

#include "runtime/adder.hpp"
#include "runtime/plan.hpp"

namespace convoke::testing {
namespace {

/// Makes mmap and mprotect fail whenever they are asked for all of `protection`.
void refuse(unsigned protection, unsigned verdict) {
#ifdef SYS_mmap2
    constexpr unsigned map_call = SYS_mmap2;
#else
    constexpr unsigned map_call = SYS_mmap;
#endif
    sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, map_call, 1, 0),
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
        in_child([&] {
            if (is_used_first) {
                EXPECT_TRUE(Adder(1).works_and_compiles());
            }
            deny_write_execute();
            for (int number = 1; number < 100; ++number) ASSERT_TRUE(Adder(number).works_and_compiles());
            expect_many_callbacks_to_work(20'000);
        });
    }
}

TEST(HardenedDeathTest, StaysInterpretedUnderMdweWhereNoFileMayBeWritten) {
    in_child([] {
        deny_write_execute();
        const rlimit none{};
        ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &none), 0);
        const Adder adder(6666);
        EXPECT_EQ(adder.plan.compile(), CONVOKE_NO_EXECUTABLE_MEMORY);
        EXPECT_TRUE(adder.works());
    });
}

TEST(HardenedDeathTest, WorksWithNoNewExecutableMemoryAtAll) {
    in_child([] {
        refuse(PROT_EXEC, SECCOMP_RET_ERRNO | EPERM);
        const Adder adder(7777);
        errno = 0;
        EXPECT_TRUE(adder.works());
        EXPECT_EQ(errno, 0);
        EXPECT_EQ(adder.plan.compile(), CONVOKE_NO_EXECUTABLE_MEMORY);
        std::vector<Untyped> callbacks;
        for (int i = 0; i < 512; ++i) callbacks.push_back(adder.adding(i).value());
        EXPECT_EQ(adder.adding(0).status(), CONVOKE_NO_EXECUTABLE_MEMORY);
        EXPECT_EQ(adder.call(callbacks.back(), 1), 512);
        callbacks.pop_back();
        EXPECT_TRUE(adder.works());
    });
}

TEST(HardenedDeathTest, NeverAsksForAWritableAndExecutablePage) {
    in_child([] {
        refuse(PROT_WRITE | PROT_EXEC, SECCOMP_RET_KILL_PROCESS);
        EXPECT_TRUE(Adder(8888).works_and_compiles());
        expect_many_callbacks_to_work(20'000);
        std::ifstream maps("/proc/self/maps");
        ASSERT_TRUE(maps);
        for (std::string line; std::getline(maps, line);) {
            for (const char* forbidden : {" rwx", " r-xs "}) EXPECT_EQ(line.find(forbidden), line.npos) << line;
        }
    });
}

/// What a profiler's signal handler does, here after every instruction.
struct Sampler {
    static inline int in_generated_code = 0;
    static inline int lost = 0;
    static inline void* landmark = nullptr;

    static void sample(int /*signal*/, siginfo_t* /*info*/, void* context) {
#ifdef __x86_64__
        constexpr int program_counter = REG_RIP;
#else
        constexpr int program_counter = REG_EIP;
#endif
        const auto* place =
            reinterpret_cast<std::byte*>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[program_counter]);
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
        __writeeflags(__readeflags() | trap_flag);
        entry(nullptr, function, result, args);
        __writeeflags(__readeflags() & ~trap_flag);
    }

    [[gnu::no_sanitize("address", "thread")]] static void ignore(void* /*result*/, void* const* /*args*/,
                                                                 void* /*user*/) {}
};

TEST(Process, ABacktraceWorksAtEveryInstruction) {
    in_child([] {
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

}  // namespace
}  // namespace convoke::testing
