// Windows' own exceptions, stack walks and errors, through the DLL.

#include <x86gprintrin.h>

#include "runtime/trip.hpp"
#include "support/isolation.hpp"
#include "windows/subject.hpp"

namespace convoke::testing {
namespace {

INSTANTIATE_TEST_SUITE_P(, EachWay, ::testing::ValuesIn(every_way()), ::testing::PrintToStringParamName());

constexpr DWORD raised = 0x1234;

/// A way to leave a handler, and what stops it and returns `raised`.
struct Escape {
    const char* name;
    void (*start)();
    DWORD (*stop)(const std::function<void()>& body);
};

const Escape escapes[] = {
    {"SEH", [] { RaiseException(raised, 0, 0, nullptr); },
     [](const std::function<void()>& body) { return caught_by("except", body); }},
    {"Microsoft's throw", [] { from_subject<void(int)>("throw_int")(raised); },
     [](const std::function<void()>& body) { return caught_by("catch_int", body); }},
    {"GCC's throw", [] { throw DWORD{raised}; },
     [](const std::function<void()>& body) -> DWORD {
         try {
             body();
         } catch (const DWORD code) {
             return code;
         }
         return 0;
     }},
};

TEST_P(EachWay, EachKindOfExceptionPassesThroughAndRegistersSurvive) {
    for (const std::vector<DataType>& params : frames()) {
        for (const Escape& escape : escapes) {
            const Trip trip = trip_to(CONVOKE_I32, params, [&](void*, void* const*) { escape.start(); });
            const auto stop = [&] {
                if (escape.stop([&] { go(trip); }) == raised) throw 0L;
            };
            EXPECT_EQ(registers_lost_in_catching(stop), 0) << escape.name << ", " << params.size() << " parameters";
        }
    }
}

TEST(Unwinding, DestroysEachCopyOnce) {
    static int alive = 0;
    const convoke_lifetime counted{[](void*, void*, void*) { ++alive; }, [](void*, void*) { --alive; }, nullptr};
    const DataType type =
        DataType::class_of(DataType::struct_of({CONVOKE_I32}), CONVOKE_COPY_CONSTRUCTOR | CONVOKE_DESTRUCTOR, counted);
    // GCC's caller destroys an argument, and Microsoft's callee.
    for (const convoke_compiler compiler : {CONVOKE_GCC, CONVOKE_MSVC}) {
        const CallPlan plan = CallPlan::make(CONVOKE_VOID, {type, type}, {.compiler = compiler}).value();
        for (const Escape& escape : escapes) {
            const Untyped callback = Untyped::make(plan, [&](void*, void* const*) {
                                         EXPECT_EQ(alive, 2);
                                         escape.start();
                                     }).value();
            int value = 1;
            void* const args[] = {&value, &value};
            for (int use = 0; use < 300; ++use) {
                ASSERT_EQ(escape.stop([&] { plan.invoke(callback.get(), nullptr, args); }), raised) << escape.name;
                ASSERT_EQ(alive, 0) << escape.name;
            }
        }
    }
}

[[gnu::noinline]] bool is_captured(const std::function<void(Handler)>& trip) {
    std::array<void*, 60> callers{};
    trip([&](void*, void* const*) { RtlCaptureStackBackTrace(0, callers.size(), callers.data(), nullptr); });
    return std::ranges::count(callers, __builtin_return_address(0)) == 1;
}

TEST_P(EachWay, RtlCaptureStackBackTraceReachesTheCaller) {
    for (const std::vector<DataType>& params : frames()) {
        EXPECT_TRUE(is_captured([&](Handler walk) { go(trip_to(CONVOKE_I32, params, std::move(walk))); }))
            << params.size() << " parameters";
    }
}

TEST_P(EachWay, KeepsTheLastErrorAlsoWhileCompilingItself) {
    const Trip swap = trip_to(CONVOKE_U32, {CONVOKE_U32, CONVOKE_I8}, [](void* result, void* const* args) {
        *static_cast<DWORD*>(result) = GetLastError();
        SetLastError(*static_cast<DWORD*>(args[0]));
    });
    for (DWORD i = 1; i < enough_to_compile; ++i) {
        DWORD given = ~i;
        DWORD seen = 0;
        void* args[] = {&given, &given};
        SetLastError(i);
        swap(&seen, args);
        ASSERT_EQ(GetLastError(), ~i);
        ASSERT_EQ(seen, i);
    }
}

/// A frame that jumped the guard page would end in an access violation, or in other memory.
TEST_P(EachWay, AFrameLargerThanTheStackIsAStackOverflow) {
    static std::vector<char> value(4 << 20);
    const Trip trip(GetParam(), CONVOKE_VOID, {DataType::laid_out({{CONVOKE_I64}}, value.size(), 8)},
                    [](void*, void* const*) {});
    // Each thread's guard page serves once.
    on_threads(1, [&](int) {
        EXPECT_EQ(caught_by("except", [&] { trip(nullptr, std::array<void*, 1>{value.data()}.data()); }),
                  EXCEPTION_STACK_OVERFLOW);
    });
}

#ifdef _WIN64
/// What a profiler does to a suspended thread, here after every instruction.
struct Sampler {
    static inline bool is_stepping = false;
    static inline int samples = 0;
    static inline int lost = 0;
    static inline DWORD64 landmark = 0;

    static bool reaches_landmark(CONTEXT context) {
        for (int depth = 0; depth < 40 && context.Rip != landmark && context.Rip != 0; ++depth) {
            DWORD64 base = 0;
            DWORD64 frame = 0;
            void* data = nullptr;
            if (RUNTIME_FUNCTION* function = RtlLookupFunctionEntry(context.Rip, &base, nullptr)) {
                RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context.Rip, function, &context, &data, &frame, nullptr);
            } else {
                context.Rip = *reinterpret_cast<DWORD64*>(context.Rsp);
                context.Rsp += 8;
            }
        }
        return context.Rip == landmark;
    }

    static LONG sample(EXCEPTION_POINTERS* exception) {
        if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP) return EXCEPTION_CONTINUE_SEARCH;
        CONTEXT& context = *exception->ContextRecord;
        if (!is_stepping) return EXCEPTION_CONTINUE_EXECUTION;
        context.EFlags |= trap_flag;
        MEMORY_BASIC_INFORMATION region{};
        VirtualQuery(reinterpret_cast<void*>(context.Rip), &region, sizeof region);
        if (region.Type != MEM_IMAGE || region.AllocationBase == GetModuleHandleA("convoke.dll")) {
            ++samples;
            lost += reaches_landmark(context) ? 0 : 1;
        }
        return EXCEPTION_CONTINUE_EXECUTION;
    }

    [[gnu::noinline]] static void step_through(const Trip& trip, void* const* args) {
        landmark = reinterpret_cast<DWORD64>(__builtin_return_address(0));
        void* handler = AddVectoredExceptionHandler(1, sample);
        int result = 0;
        is_stepping = true;
        __writeeflags(__readeflags() | trap_flag);
        trip(&result, args);
        is_stepping = false;
        RemoveVectoredExceptionHandler(handler);
    }

    static constexpr DWORD trap_flag = 0x100;
};

TEST_P(EachWay, AWalkWorksAtEveryInstruction) {
    void* value = nullptr;
    const Trip trip = trip_to(CONVOKE_I32, {CONVOKE_POINTER}, [](void*, void* const*) {});
    // A batch compiles its loop on first use, which would take long to step through.
    go(trip);
    Sampler::samples = Sampler::lost = 0;
    Sampler::step_through(trip, std::array<void*, 1>{&value}.data());
    EXPECT_GT(Sampler::samples, 20);
    EXPECT_EQ(Sampler::lost, 0);
}
#endif

}  // namespace
}  // namespace convoke::testing
