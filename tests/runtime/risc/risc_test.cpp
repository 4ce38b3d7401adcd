// What only the Arm and RISC-V ports must see to, through the shared library.

#include <link.h>
#include <sys/auxv.h>
#include <unwind.h>

#include <csignal>

#include "isa/gates.hpp"
#include "runtime/adder.hpp"
#include "runtime/trip.hpp"

namespace convoke::testing {
namespace {

TEST(SharedLibrary, DestroysAnArgumentWhenAnExceptionPasses) {
    int destroyed = 0;
    const convoke_lifetime lifetime{nullptr, [](void*, void* count) { ++*static_cast<int*>(count); }, &destroyed};
    convoke_type* type = nullptr;
    ASSERT_EQ(convoke_class_new(DataType::struct_of({CONVOKE_I32}).get(), CONVOKE_DESTRUCTOR, &lifetime, &type),
              CONVOKE_OK);
    convoke_plan* plan = nullptr;
    ASSERT_EQ(convoke_plan_new(CONVOKE_DEFAULT, convoke_scalar(CONVOKE_I32), &type, 1, &plan), CONVOKE_OK);
    void* args[] = {&destroyed};
    for (const int expected : {1, 2}) {
        int result = 0;
        EXPECT_EQ(registers_lost_in_catching([&] { convoke_call(plan, [] { throw 7L; }, &result, args); }), 0);
        EXPECT_EQ(destroyed, expected);
        EXPECT_EQ(convoke_plan_compile(plan), CONVOKE_OK);
    }
    convoke_plan_free(plan);
    convoke_type_free(type);
}

TEST(Adapter, ReadsAnArgumentThatCameInTheFramePointer) {
    constexpr const char* frame_pointer = CONVOKE_FRAME_POINTER == 29   ? "x29"
                                          : CONVOKE_FRAME_POINTER == 11 ? "r11"
                                                                        : "s0";
    const CallOptions options{.convention = CONVOKE_USERCALL, .places = {frame_pointer}};
    const CallPlan from = CallPlan::make(CONVOKE_I32, {CONVOKE_I32}, options).value();
    const Adder adder(0);
    const Untyped callback = adder.adding(1).value();
    const Untyped adapter = adapt(from, adder.plan, callback.get()).value();
    for (int i = 0; i < enough_to_compile; ++i) ASSERT_EQ(from.call<int>(adapter.get(), i), i + 1);
    EXPECT_NE(convoke_callback_is_compiled(adapter.handle()), 0);
}

// Each adds its argument to the stack pointer, and returns it. The first also spoils the frame pointer.
extern "C" [[gnu::visibility("hidden")]] void spoil_and_pop();
extern "C" [[gnu::visibility("hidden")]] void pop();
asm(".pushsection .text\n.balign 4\n"
#if defined(__aarch64__)
    "spoil_and_pop: mov x29, x0\n pop: add sp, sp, x0\n ret\n"
#elif defined(__arm__)
    ".type spoil_and_pop, %function\n.type pop, %function\n spoil_and_pop: mov r11, r0\n pop: add sp, sp, r0\n bx lr\n"
#else
    "spoil_and_pop: mv s0, a0\n pop: add sp, sp, a0\n ret\n"
#endif
    ".popsection");

TEST(Guard, FindsItsFrameWhereverTheStackPointerIs) {
    const CallPlan plan = CallPlan::make(type_of<long>(), {type_of<long>()}).value();
    for (long drift : {-20'000, -3, 1, 8, 256, 2000}) {
        for (const bool spoils : {false, true}) {
            if (spoils && drift > 256) continue;
            long result = 0;
            void* args[] = {&drift};
            convoke_violation violation{};
            ASSERT_EQ(convoke_guarded_call(plan.get(), spoils ? spoil_and_pop : pop, &result, args, &violation),
                      CONVOKE_VIOLATION);
            EXPECT_EQ(result, drift);
            EXPECT_EQ(violation.stack_drift, drift);
            EXPECT_EQ(violation.integer_registers, spoils ? 1UL << CONVOKE_FRAME_POINTER : 0);
        }
    }
}

#ifdef __arm__

TEST(Vfp, OnlyRegistersThatTheProcessorHasAreAccepted) {
    const unsigned long features = getauxval(AT_HWCAP);
    auto plan = CallPlan::make(CONVOKE_F64, {CONVOKE_F64}, {.convention = CONVOKE_AAPCS_VFP});
    if ((features & HWCAP_ARM_VFP) == 0) {
        EXPECT_EQ(plan.status(), CONVOKE_UNSUPPORTED_CONVENTION);
        return;
    }
    const auto twice = [](void* result, void* const* args) {
        *static_cast<double*>(result) = 2 * *static_cast<double*>(args[0]);
    };
    const auto works = [&](const CallPlan& made) {
        const Untyped callback = Untyped::make(made, twice).value();
        for (int i = 0; i < enough_to_compile; ++i) ASSERT_EQ(made.call<double>(callback.get(), i + 0.5), 2 * i + 1);
        EXPECT_NE(convoke_callback_is_compiled(callback.handle()), 0);
    };
    works(*plan);
#ifdef __ARM_PCS_VFP
    // Its callback saves every other double.
    works(CallPlan::make(CONVOKE_F64, {CONVOKE_F64}, {.convention = CONVOKE_USERCALL, .spoiled = "r0"}).value());
    auto upper = CallPlan::make(CONVOKE_F64, {CONVOKE_F64}, {.convention = CONVOKE_USERCALL, .places = {"d17"}});
    ASSERT_EQ(upper.status(), (features & HWCAP_ARM_VFPD32) != 0 ? CONVOKE_OK : CONVOKE_BAD_PLACE);
    if (upper) works(*upper);
#endif
}

#else

using Instruction = std::uint32_t;
#ifdef __aarch64__
constexpr Instruction returns = 0xd65f03c0;
#else
constexpr Instruction returns = 0x00008067;
#endif

// A plan starts with the address of its calls' code, and then with its Port.
Instruction* call_stub(const CallPlan& plan) { return reinterpret_cast<Instruction* const*>(plan.get())[0]; }
Instruction* callback_stub(const CallPlan& plan) { return reinterpret_cast<Instruction* const*>(plan.get())[1]; }

void protect(std::uintptr_t start, std::size_t size, int protection) {
    const std::size_t in_page = start % getauxval(AT_PAGESZ);
    ASSERT_EQ(mprotect(reinterpret_cast<void*>(start - in_page), in_page + size, protection), 0);
}

void patch(Instruction* place, Instruction instruction) {
    protect(reinterpret_cast<std::uintptr_t>(place), sizeof *place, PROT_READ | PROT_WRITE | PROT_EXEC);
    *place = instruction;
    __builtin___clear_cache(reinterpret_cast<char*>(place), reinterpret_cast<char*>(place + 1));
}

/// What a profiler's signal handler does. These processors cannot step, so each instruction in turn is made illegal.
struct Sampler {
    static inline Instruction* place;
    static inline Instruction original;
    static inline std::vector<std::uintptr_t> frames;

    static void sample(int /*signal*/) {
        const auto visit = [](_Unwind_Context* context, void*) {
            frames.push_back(_Unwind_GetIP(context));
            return frames.size() < 100 ? _URC_NO_REASON : _URC_END_OF_STACK;
        };
        _Unwind_Backtrace(visit, nullptr);
        patch(place, original);
    }

    /// The callers of the stub, as a signal at `instruction` sees them.
    static std::vector<std::uintptr_t> callers_at(Instruction* instruction, const std::function<void()>& run) {
        place = instruction;
        original = *place;
        frames.clear();
        patch(place, 0);
        run();
        const auto stub = std::ranges::find(frames, reinterpret_cast<std::uintptr_t>(place));
        return {stub == frames.end() ? stub : stub + 1, frames.end()};
    }

    static void expect_one_backtrace_throughout(Instruction* start, const std::function<void()>& run) {
        std::vector<std::uintptr_t> first;
        for (Instruction* next = start; next == start || next[-1] != returns; ++next) {
            const std::vector<std::uintptr_t> callers = callers_at(next, run);
            if (next == start) first = callers;
            EXPECT_GT(callers.size(), 10U);
            EXPECT_EQ(callers, first) << "at instruction " << next - start;
        }
    }
};

TEST(Unwinding, ABacktraceWorksAtEveryInstructionOfAStub) {
    in_child([] {
        std::signal(SIGILL, Sampler::sample);
        alignas(64) static char zeros[10'000];
        void* args[] = {zeros, zeros};
        for (const DataType& type :
             {DataType(CONVOKE_I32), DataType::laid_out({{CONVOKE_I64}}, sizeof zeros - 16, 64)}) {
            for (const convoke_convention convention : {CONVOKE_DEFAULT, CONVOKE_USERCALL}) {
                const CallPlan plan = plan_in(convention, CONVOKE_I32, {type, CONVOKE_I32});
                ASSERT_EQ(plan.compile(), CONVOKE_OK);
                int result = 0;
                Sampler::expect_one_backtrace_throughout(call_stub(plan), [&] { plan.invoke(+[] {}, &result, args); });
            }
        }
        const Adder adder(0);
        const Untyped callback = adder.adding(1).value();
        ASSERT_EQ(callback.compile(), CONVOKE_OK);
        Sampler::expect_one_backtrace_throughout(
            callback_stub(adder.plan), [&] { EXPECT_EQ(reinterpret_cast<int (*)(int)>(callback.get())(1), 2); });
    });
}

#endif

#ifdef __aarch64__

bool has_bti() { return (getauxval(AT_HWCAP2) & HWCAP2_BTI) != 0; }

TEST(Hardening, AnIndirectBranchIntoAStubFaults) {
    ASSERT_TRUE(has_bti()) << "this processor has no BTI";
    const CallPlan plan = CallPlan::make(CONVOKE_VOID, {}).value();
    ASSERT_EQ(plan.compile(), CONVOKE_OK);
    auto* past_the_pad = reinterpret_cast<convoke_entry*>(call_stub(plan) + 1);
    EXPECT_EXIT(past_the_pad(plan.get(), [] {}, nullptr, nullptr), ::testing::KilledBySignal(SIGILL), "");
}

/// Debian's start files lack landing pads, so the loader guards none of the library's text.
TEST(Hardening, AllWorksWithTheLibrarysOwnTextGuarded) {
    ASSERT_TRUE(has_bti()) << "this processor has no BTI";
    in_child([] {
        const auto guard = [](dl_phdr_info* module, std::size_t, void*) {
            if (!std::string_view(module->dlpi_name).ends_with("libconvoke.so.0")) return 0;
            for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
                if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
                    protect(module->dlpi_addr + segment.p_vaddr, segment.p_memsz, PROT_READ | PROT_EXEC | PROT_BTI);
            }
            return 1;
        };
        ASSERT_EQ(dl_iterate_phdr(guard, nullptr), 1);
        expect_many_callbacks_to_work(600);
        for (const Way& way : every_way()) {
            int calls = 0;
            Trip(way, CONVOKE_VOID, {}, [&](void*, void* const*) { ++calls; })(nullptr, nullptr);
            EXPECT_EQ(calls, 1);
        }
    });
}

/// Puts the bare address in place of the signed one in its caller's frame record.
[[gnu::noinline]] void strip_callers_return_address() {
    auto* record = *static_cast<std::uint64_t**>(__builtin_frame_address(0));
    record[1] &= (std::uint64_t{1} << 48) - 1;
    asm volatile("" : : : "x30", "memory");
}

TEST(Hardening, AChangedReturnAddressFaults) {
    ASSERT_NE(getauxval(AT_HWCAP) & HWCAP_PACA, 0U) << "this processor has no pointer authentication";
    const CallPlan plan = CallPlan::make(CONVOKE_I32, {}).value();
    // One signature in 128 is 0, and each stack pointer gives another.
    const auto call_at_several_depths = [&] {
        for (int depth = 0; depth < 8; ++depth) {
            asm volatile("" : : "r"(__builtin_alloca(16)));
            plan.call<int>(strip_callers_return_address);
        }
    };
    for (int tier = 0; tier < 2; ++tier) {
        const auto faults = [](int status) { return WIFSIGNALED(status); };
        EXPECT_EXIT(call_at_several_depths(), faults, "");
        ASSERT_EQ(plan.compile(), CONVOKE_OK);
    }
}

#endif

}  // namespace
}  // namespace convoke::testing
