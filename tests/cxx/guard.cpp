// The guard, against the functions in foreign/liars.S.

#include <atomic>

#include "support/isolation.hpp"
#include "tracked.hpp"

extern "C" int pops_too_much(), spoils_an_integer(), spoils_the_frame_pointer(), spoils_a_vector(),
    sets_the_direction_flag(), leaves_a_float(), read_flags();

namespace convoke::testing {
namespace {

/// What liars.S changes, by name.
#if defined(__x86_64__)
constexpr const char *integer = "rbx", *frame_pointer = "rbp";
#elif defined(__i386__)
constexpr const char *integer = "ebx", *frame_pointer = "ebp";
#elif defined(__aarch64__)
constexpr const char *integer = "x20", *frame_pointer = "x29";
#elif defined(__arm__)
constexpr const char *integer = "r5", *frame_pointer = "r11";
#else
constexpr const char *integer = "s2", *frame_pointer = "s0";
#endif

/// Lies until the call is compiled, as what is not made good would add up.
Violation violation_of(int (*liar)(), const CallOptions& options = {}) {
    const CallPlan plan = CallPlan::of<int()>(options).value();
    const Violation first = guarded_call<int>(plan, liar).violation.value();
    for (int turn = 0; turn < enough_to_compile; ++turn) {
        const Guarded<int> outcome = guarded_call<int>(plan, liar);
        EXPECT_EQ(outcome.value, 7);
        EXPECT_STREQ(outcome.violation.value().message, first.message);
    }
    return first;
}

/// The fields that are set, one letter each.
std::string faults_in(const Violation& violation) {
    return std::string(violation.stack_drift != 0 ? "s" : "") + (violation.integer_registers != 0 ? "i" : "") +
           (violation.vector_registers != 0 ? "v" : "") + (violation.direction_flag != 0 ? "d" : "") +
           (violation.x87_drift != 0 ? "x" : "");
}

TEST(Guard, SeesTheStackPointer) {
    const Violation violation = violation_of(pops_too_much);
    EXPECT_EQ(faults_in(violation), "s");
    EXPECT_EQ(violation.stack_drift, 16);
}

TEST(Guard, InvokesWithPointers) {
    const CallPlan plan = CallPlan::of<int()>().value();
    int result = 0;
    EXPECT_FALSE(guarded_invoke(plan, +[] { return 5; }, &result, nullptr));
    EXPECT_EQ(result, 5);
    EXPECT_EQ(guarded_invoke(plan, pops_too_much, &result, nullptr).value().stack_drift, 16);
    EXPECT_EQ(result, 7);
}

TEST(Guard, NamesAPreservedRegister) {
    for (const auto& [liar, name] :
         {std::pair(&spoils_an_integer, integer), {spoils_the_frame_pointer, frame_pointer}}) {
        const Violation violation = violation_of(liar);
        EXPECT_EQ(faults_in(violation), "i");
        EXPECT_NE(std::string_view(violation.message).find(name), std::string_view::npos) << violation.message;
    }
}

#if defined(__x86_64__)
TEST(Guard, SeesAVectorRegisterWhereItIsPreserved) {
    EXPECT_EQ(violation_of(spoils_a_vector, {.convention = CONVOKE_WIN64}).vector_registers, 1U << 6);
    EXPECT_FALSE(guarded_call<int>(*CallPlan::of<int()>({.convention = CONVOKE_SYSV64}), spoils_a_vector).violation);
}
#elif defined(__aarch64__) || defined(__ARM_FP) || defined(__riscv)
TEST(Guard, SeesAFloatRegister) { EXPECT_EQ(faults_in(violation_of(spoils_a_vector)), "v"); }
#endif

#if defined(__i386__) || defined(__x86_64__)
TEST(Guard, SeesAndMendsTheDirectionFlagAndTheFloatStack) {
    EXPECT_EQ(faults_in(violation_of(sets_the_direction_flag)), "d");
    EXPECT_EQ(read_flags() & 0x400, 0);
    EXPECT_EQ(violation_of(leaves_a_float).x87_drift, 1);
    // With a full stack this would be a NaN.
    const volatile long double half = 0.5L;
    EXPECT_EQ(half + half, 1);
}
#endif

int (*guarded_liar)();
int (*guarded_self)(int);

int descend(int depth) { return depth == 0 ? 0 : guarded_liar() + guarded_self(depth - 1) + guarded_liar(); }

TEST(Guard, IsReentrantOnEachThread) {
    std::atomic<int> lies = 0;
    std::atomic<int> false_alarms = 0;
    const auto liar = guard(pops_too_much, [&](const Violation& violation) {
                          ++(violation.stack_drift == 16 ? lies : false_alarms);
                      }).value();
    const auto self = guard(descend, [&](const Violation& /*violation*/) { ++false_alarms; }).value();
    guarded_liar = liar;
    guarded_self = self;
    on_threads(4, [](int /*index*/) {
        for (int turn = 0; turn < 50; ++turn) EXPECT_EQ(guarded_self(10), 140);
    });
    EXPECT_EQ(lies, 4 * 50 * 20);
    EXPECT_EQ(false_alarms, 0);
}

}  // namespace
}  // namespace convoke::testing
