// Expected places come from the ABI documents, or from the compilers' assembly.
#include <gtest/gtest.h>

#include "lower/placement.hpp"

namespace convoke::testing {
namespace {

constexpr Target cortex_soft = *find_target("thumbv7em-none-eabi");
constexpr Target cortex_hard = *find_target("thumbv7em-none-eabihf");
constexpr Target arm_soft = *find_target("arm-linux-gnueabi");
constexpr Target arm_hard = *find_target("arm-linux-gnueabihf");
constexpr Target aarch64 = *find_target("aarch64-linux-gnu");
constexpr Target apple = *find_target("arm64-apple-macos");
constexpr Target windows = *find_target("aarch64-windows-msvc");
constexpr Target riscv = *find_target("riscv64-linux-gnu");

void expect_of_both_compilers(const Target& target, std::initializer_list<Placement> table) {
    expect_placements(target, table);
    expect_placements(target.with(Compiler::clang), table);
}

TEST(Arm32, PlacesIntegersAndStructs) {
    for (const Target& target : {cortex_soft, cortex_hard, arm_soft, arm_hard}) {
        expect_of_both_compilers(target,
                                 {
                                     {"int f(int, int, int, int, int, int, int)", "(r0, r1, r2, r3, +0, +4, +8) -> r0"},
                                     {"long long seek(int, long long, int)", "(r0, r2 r3, +0) -> r0 r1"},
                                     {"struct S { int a, b, c; }; struct S f(int, struct S)", "(r1, r2 r3 +0) -> &r0"},
                                     {"double f(double, ...)", "(r0 r1, r2 r3) -> r0 r1", "float"},
                                     {"float __attribute__((pcs(\"aapcs\"))) f(float)", "(r0) -> r0"},
                                     {"float __attribute__((pcs(\"aapcs-vfp\"))) f(float)", "(s0) -> s0"},
                                     {"struct K { K(int); }", "(r0, r1) -> r0"},
                                 });
    }
}

TEST(Arm32, PlacesFloatsByTheFloatAbi) {
    expect_of_both_compilers(cortex_soft, {{"float gain(float, int, double)", "(r0, r1, r2 r3) -> r0"}});
    expect_of_both_compilers(cortex_hard,
                             {
                                 {"float gain(float, int, double)", "(s0, r0, d1) -> s0"},
                                 {"void f(float, double, float)", "(s0, d1, s1) -> -"},
                                 {"struct V { float x, y, z; }; struct V f(struct V)", "(s0 s1 s2) -> s0 s1 s2"},
                                 // Once a float is on the stack, no gap is filled and no struct is split.
                                 {"struct D { double d[4]; }; struct S { int a[5]; }; void f(float, struct D, struct "
                                  "D, float, struct S, int)",
                                  "(s0, d1 d2 d3 d4, +0, +32, +36, +56) -> -"},
                             });
}

TEST(Arm32, GccKeepsAlignedHalvesInOneRegister) {
    const std::string source = "struct __attribute__((aligned(4))) S { __fp16 a, b; }; void f(struct S, float)";
    expect_placements(cortex_hard, {{source, "(s0, s2) -> -"}});
    expect_placements(cortex_hard.with(Compiler::clang), {{source, "(r0, s0) -> -"}});
}

TEST(Arm64, PlacesWhatThePlatformsShare) {
    for (const Target& target : {aarch64, apple, windows}) {
        expect_of_both_compilers(
            target, {
                        {"struct V2 { float x, y; } pos(void)", "() -> v0 v1"},
                        {"struct V4 { float a, b, c, d; } box(void)", "() -> v0 v1 v2 v3"},
                        {"union N { double d; int i; }; union F { double d; float f; }; void set(union N, union F)",
                         "(x0, x1) -> -"},
                        {"struct S { long long a[3]; }; struct S f(struct S)", "(&x0) -> &x8"},
                        {"struct H { long v; ~H() = default; }; H acquire(int)", "(x0) -> x0"},
                        {"int ctl(int, unsigned long, void *)", "(x0, x1, x2) -> x0"},
                    });
    }
    expect_of_both_compilers(aarch64, {{"struct H { long v; ~H(); }; H acquire(int)", "(x0) -> &&x8"},
                                       {"int ctl(int, unsigned long, ...)", "(x0, x1, x2) -> x0", "void *"},
                                       {"void f(int, __int128)", "(x0, x2 x3) -> -"}});
}

TEST(Arm64, FollowsApplesDocument) {
    expect_placements(apple, {
                                 {"int ctl(int, unsigned long, ...)", "(x0, x1, +0, +8) -> x0", "void *, char"},
                                 {"void f(long, long, long, long, long, long, long, long, char, char, int)",
                                  "(x0, x1, x2, x3, x4, x5, x6, x7, +0, +1, +4) -> -"},
                                 {"void f(int, __int128)", "(x0, x1 x2) -> -"},
                                 {"class E {}; void f(E, int)", "(-, x0) -> -"},
                             });
    const Call call = call_of(apple, "void f(signed char)");
    EXPECT_EQ(call.plan.params[0].pieces()[0].extension, Extension::sign);
    EXPECT_EQ(call.plan.facts.red_zone, 128);
    EXPECT_EQ(call.symbol, "_f");
}

TEST(Arm64, RefusesAVariadicHalfFloatOnApple) {
    expect_placements(apple, {{"void f(int, ...)", "cast it to double", "_Float16"},
                              {"void f(_Float16, ...)", "(v0, +0) -> -", "int"}});
}

TEST(Arm64, FollowsMicrosoftsDocument) {
    const std::string vector = "typedef float V __attribute__((vector_size(16))); void f(V, ...)";
    const std::string pair = "struct P { long long a, b; }; void f(int, int, int, int, int, int, int, struct P, ...)";
    expect_placements(windows,
                      {
                          {"struct V { float x, y; }; void f(double, ...)", "(x0, x1, x2) -> -", "double, struct V"},
                          {"struct H { int v; H(); }; H f(int)", "(x1) -> &&x0"},
                          {"struct S { int v; }; struct K { S m(int); }", "(x0, x2) -> &x1"},
                          {vector, "(x0 x1) -> -"},
                          {pair, "(x0, x1, x2, x3, x4, x5, x6, x7 +0) -> -"},
                      });
    expect_placements(windows.with(Compiler::clang),
                      {{vector, "(v0) -> -"}, {pair, "(x0, x1, x2, x3, x4, x5, x6, +0) -> -"}});
    EXPECT_EQ(call_of(windows, "void f(void)").plan.facts.red_zone, 16);
}

TEST(RiscV, FlattensFloatStructs) {
    expect_of_both_compilers(
        riscv, {
                   {"struct Hit { float t; int id; }; struct Hit next(struct Hit, int)", "(fa0 a0, a1) -> fa0 a0"},
                   {"struct S { struct { float f[1]; } a[2]; }; void f(struct S)", "(fa0 fa1) -> -"},
                   {"struct S { double d; void *p; }; void f(struct S)", "(a0 a1) -> -"},
                   {"union N { double d; int i; }; union F { double d; float f; }; void set(union N, union F)",
                    "(a0, a1) -> -"},
                   {"void f(int, ...)", "(a0, a2 a3, a4) -> -", "long double, double"},
                   {"void f(int, int, int, int, int, int, int, __int128)", "(a0, a1, a2, a3, a4, a5, a6, a7 +0) -> -"},
                   {"struct S { long a[3]; }; struct S f(struct S)", "(&a1) -> &a0"},
               });
}

TEST(RiscV, SignExtendsEvenAnUnsignedInt) {
    const Call call = call_of(riscv, "void mask(unsigned, unsigned short)");
    EXPECT_EQ(call.plan.facts.extends_to, 8);
    EXPECT_EQ(call.plan.params[0].pieces()[0].extension, Extension::sign);
    EXPECT_EQ(call.plan.params[1].pieces()[0].extension, Extension::zero);
}

TEST(ArmAndRiscV, FollowEachCompiler) {
    struct Disagreement {
        Target target;
        const char* source;
        const char* gcc;
        const char* clang;
    };
    const Disagreement table[] = {
        {cortex_hard, "class E {}; void f(E, int)", "(r0, r1) -> -", "(-, r0) -> -"},
        {cortex_hard, "struct H { __fp16 a, b; }; void f(struct H, int)", "(s0 s1, r0) -> -", "(r0, r1) -> -"},
        {cortex_hard, "struct __attribute__((packed)) P { long long x : 40; }; void f(int, struct P, int)",
         "(r0, r2 r3, +0) -> -", "(r0, r1 r2, r3) -> -"},
        {cortex_hard, "enum K { k }; struct S { enum K a, b; }; void f(struct S, int)", "(r0, r1) -> -",
         "(r0 r1, r2) -> -"},
        {cortex_soft, "struct Z { double none[0]; }; void f(int, struct Z, int, int, int, struct Z, int)",
         "(r0, -, r2, r3, +0, -, +8) -> -", "(r0, -, r1, r2, r3, -, +0) -> -"},
        {aarch64, "struct __attribute__((packed)) P { __int128 x : 100; }; void f(int, struct P, int)",
         "(x0, x2 x3, x4) -> -", "(x0, x1 x2, x3) -> -"},
        {riscv, "struct Z { float a; int : 0; float b; }; void f(struct Z, int)", "(fa0 fa1, a0) -> -",
         "(a0, a1) -> -"},
        {riscv, "struct U { union {} u; float a, b; }; void f(U, int)", "(a0 a1, a2) -> -", "(fa0 fa1, a0) -> -"},
    };
    for (const Disagreement& line : table) {
        expect_placements(line.target, {{line.source, line.gcc}});
        expect_placements(line.target.with(Compiler::clang), {{line.source, line.clang}});
    }
}

TEST(ArmAndRiscV, IgnoreTheKeywordsOfX86) {
    for (const Target& target : {arm_hard, aarch64, windows, riscv}) {
        const Call call = call_of(target, "int __stdcall f(int)");
        EXPECT_TRUE(call.plan.keyword_ignored) << target.name;
        EXPECT_EQ(call.symbol, "f") << target.name;
    }
}

TEST(Arm32, RefusesAVectorThatClangTakesApart) {
    const std::string source = "typedef short V __attribute__((vector_size(16))); void f(V)";
    expect_placements(cortex_hard, {{source, "(q0) -> -"}});
    expect_placements(cortex_hard.with(Compiler::clang), {{source, "pass a pointer"}});
}

}  // namespace
}  // namespace convoke::testing
