// Custom conventions against assembly, and against the compiler's own conventions in disguise.
#include <gtest/gtest.h>

#include <convoke/callback.hpp>
#include <string>

#ifdef __x86_64__
#define DRIVER_ABI __attribute__((sysv_abi))
#else
#define DRIVER_ABI
#endif

// custom_assembly.cpp says what these do.
void custom_subtract() asm("custom_subtract");
DRIVER_ABI int custom_drive(void (*function)()) asm("custom_drive");
#ifdef __i386__
void custom_double_ebp() asm("custom_double_ebp");
#endif

namespace convoke {
namespace {

struct Machine {
    convoke_convention convention;
    const char* argument;
    const char* result;
    /// What `custom_subtract` ruins beside its argument, and what a trampoline needs.
    std::string spoiled;
    const char* stack_pointer;
    /// Where `weigh` has its parameters.
    std::vector<const char*> weigh_places;
};

#if defined(__i386__)
const Machine machine{CONVOKE_USERPURGE, "esi", "ebx", "edi", "esp", {"eax", nullptr, "ecx:edx"}};
#define WEIGH_ABI __attribute__((regparm(3)))
#elif defined(__x86_64__)
const Machine machine{CONVOKE_USERCALL, "r12d", "ebx", "r13, r10, r11", "esp", {"edi", "xmm0", "rsi"}};
#define WEIGH_ABI __attribute__((sysv_abi))
#elif defined(__ARM_PCS_VFP) && defined(__arm__)
const Machine machine{CONVOKE_USERCALL, "r4", "r5", "r6", "sp", {"r0", "d0", "r3:r2"}};
#elif defined(__arm__)
const Machine machine{CONVOKE_USERCALL, "r4", "r5", "r6", "sp", {"r0", "r3:r2", nullptr}};
#elif defined(__aarch64__)
const Machine machine{CONVOKE_USERCALL, "w19", "w20", "x21", "sp", {"w0", "d0", "x1"}};
#else
const Machine machine{CONVOKE_USERCALL, "s1", "s2", "s3", "sp", {"a0", "fa0", "a1"}};
#endif
#ifdef _WIN64
// System V keeps less than Windows does.
const char* const weigh_spoils =
    "rax rcx rdx rsi rdi r8 r9 r10 r11 xmm6 xmm7 xmm8 xmm9 xmm10 xmm11 xmm12 xmm13 xmm14 xmm15";
#else
const char* const weigh_spoils = nullptr;
#endif
#ifndef WEIGH_ABI
#define WEIGH_ABI
#endif

Result<CallPlan> subtraction(const char* spoiled) {
    return CallPlan::of<int(int, int)>({.convention = machine.convention,
                                        .places = {machine.argument},
                                        .result_place = machine.result,
                                        .spoiled = spoiled});
}

/// Interpreted, and then compiled.
struct CustomConvention : ::testing::TestWithParam<bool> {
    static void prepare(const CallPlan& plan) { ASSERT_EQ(GetParam() ? plan.compile() : CONVOKE_OK, CONVOKE_OK); }
    static void prepare(const convoke_callback* callback) {
        ASSERT_EQ(GetParam() ? convoke_callback_compile(callback) : CONVOKE_OK, CONVOKE_OK);
    }

    std::string all_ruined = machine.spoiled + ", " + machine.argument;
    CallPlan plain = CallPlan::of<int(int, int)>().value();
    int first = 50;
    int second = 8;
    void* args[2] = {&first, &second};
    int result = 0;
    convoke_violation violation{};
};
INSTANTIATE_TEST_SUITE_P(Tiers, CustomConvention, ::testing::Bool());

TEST_P(CustomConvention, CallsAssembly) {
    const CallPlan plan = subtraction(all_ruined.c_str()).value();
    prepare(plan);
    EXPECT_EQ(plan.call<int>(custom_subtract, 50, 8), 42);
}

TEST_P(CustomConvention, AdapterMakesGoodWhatCPreserves) {
    const CallPlan plan = subtraction(all_ruined.c_str()).value();
    convoke_callback* adapter = nullptr;
    ASSERT_EQ(convoke_adapter_new(plain.get(), plan.get(), custom_subtract, nullptr, &adapter), CONVOKE_OK);
    prepare(adapter);
    EXPECT_EQ(convoke_guarded_call(plain.get(), convoke_callback_address(adapter), &result, args, &violation),
              CONVOKE_OK)
        << violation.message;
    EXPECT_EQ(result, 42);
    convoke_callback_free(adapter);
}

TEST_P(CustomConvention, CallbackKeepsWhatIsNotSpoiled) {
    const auto subtract = [](void* out, void* const* values, void* /*user*/) {
        // A detour through the C library, which has a use for every scratch register.
        const std::string text = std::to_string(*static_cast<int*>(values[0]) - *static_cast<int*>(values[1]) + 0.25);
        *static_cast<int*>(out) = std::stoi(text);
    };
    convoke_callback* callback = nullptr;
    ASSERT_EQ(convoke_callback_new(subtraction(machine.spoiled.c_str())->get(), subtract, nullptr, &callback),
              CONVOKE_OK);
    prepare(callback);
    EXPECT_EQ(custom_drive(convoke_callback_address(callback)), 1000 + 50 + 42);
    convoke_callback_free(callback);
}

WEIGH_ABI double weigh(short a, double b, long long c) { return a * 100 + b * 10 + static_cast<double>(c >> 32); }

TEST_P(CustomConvention, ImitatesTheCompilerWithItsParametersReversed) {
    const std::vector<const char*> places(machine.weigh_places.rbegin(), machine.weigh_places.rend());
    const CallPlan plan = CallPlan::of<double(long long, double, short)>(
                              {.convention = CONVOKE_USERCALL, .places = places, .spoiled = weigh_spoils})
                              .value();
    prepare(plan);
    EXPECT_EQ(plan.call<double>(weigh, 3LL << 32, 2.5, short{-1}), -72);
}

TEST_P(CustomConvention, GuardHoldsTheCalleeToItsList) {
    const auto guarded = [&](const std::string& spoiled) {
        const CallPlan plan = subtraction(spoiled.c_str()).value();
        prepare(plan);
        return convoke_guarded_call(plan.get(), custom_subtract, &result, args, &violation);
    };
    EXPECT_EQ(guarded(all_ruined), CONVOKE_OK) << violation.message;
    EXPECT_EQ(guarded(machine.spoiled), CONVOKE_VIOLATION);
    EXPECT_EQ(std::popcount(violation.integer_registers), 1) << violation.message;
    EXPECT_EQ(result, 42);
}

#ifdef __i386__
TEST_P(CustomConvention, PassesAnArgumentInEbp) {
    const CallPlan plan = CallPlan::of<int(int)>({.convention = CONVOKE_USERCALL, .places = {"ebp"}}).value();
    prepare(plan);
    EXPECT_EQ(plan.call<int>(custom_double_ebp, 21), 42);
}
#endif

TEST(CustomPlan, RefusesPlacesThatCannotWork) {
    const auto status = [](std::vector<const char*> places, const char* spoiled = nullptr) {
        return CallPlan::of<void(int, int)>(
                   {.convention = CONVOKE_USERCALL, .places = std::move(places), .spoiled = spoiled})
            .status();
    };
    EXPECT_EQ(status({machine.argument, machine.result}), CONVOKE_OK);
    EXPECT_EQ(status({machine.argument, machine.argument}), CONVOKE_BAD_PLACE);
    EXPECT_EQ(status({machine.stack_pointer}), CONVOKE_BAD_PLACE);
    EXPECT_EQ(status({"nowhere"}), CONVOKE_BAD_PLACE);
    EXPECT_EQ(status({""}), CONVOKE_BAD_PLACE);
    EXPECT_EQ(status({}, "nowhere"), CONVOKE_BAD_PLACE);
}

}  // namespace
}  // namespace convoke
