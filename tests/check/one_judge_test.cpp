// `diff` and `check` give one verdict, and it is what happens at run time.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <sstream>

#include "check/pairs.hpp"
#include "check/workshop.hpp"
#include "compare/answer.hpp"
#include "model/target.hpp"

namespace convoke::testing::one_judge_test {
namespace {

constexpr std::size_t pair_count = 150;

std::uint32_t seed() {
    const char* chosen = std::getenv("CONVOKE_PAIRS_SEED");
    return chosen == nullptr ? 1 : static_cast<std::uint32_t>(std::stoul(chosen));
}

struct Verdicts {
    /// The functions that `diff` calls incompatible.
    std::set<std::string> incompatible;
    Checked checked;
};

Verdicts judge(const Workshop& shop, const std::array<std::string, 2>& headers, const std::string& target) {
    const std::string caller = shop.write("caller.h", headers[0]);
    const std::string callee = shop.write("callee.h", headers[1]);
    const std::vector<std::string> names =
        Answer({"diff", caller, callee, "-t", target}).column("mismatches", "function");
    return {{names.begin(), names.end()}, shop.check({caller, "--against", callee, "-t", target})};
}

TEST(OneJudge, DiffSaysCompatibleExactlyWhenCheckFindsNothing) {
    const Workshop shop;
    std::uint32_t next = seed() * 100;
    for (const Target& target : targets) {
        const Pairs pairs = make_pairs(++next, pair_count, target.architecture == Architecture::x86_32);
        const auto [incompatible, checked] = judge(shop, pairs.headers, std::string(target.name));
        EXPECT_EQ(incompatible, checked.functions("missing", false)) << target.name;
        EXPECT_GT(incompatible.size(), pair_count / 4);
        EXPECT_LT(incompatible.size(), pair_count * 9 / 10);
    }
}

TEST(OneJudge, NoPairThatIsCalledCompatibleMisbehaves) {
    const Workshop shop;
    std::uint32_t next = seed() * 100 + 50;
    for (const Machine& machine : {x86_32_linux, x86_64_linux, arm32_linux, arm64_linux, riscv_linux}) {
        SCOPED_TRACE(machine.target);
        const Pairs pairs = make_pairs(++next, pair_count, machine.target == x86_32_linux.target);
        const auto [incompatible, checked] = judge(shop, pairs.headers, machine.target);
        std::istringstream lines(machine.run(shop, {"-O0", "-fno-defer-pop", shop.write("caller.c", pairs.sources[0]),
                                                    shop.write("callee.c", pairs.sources[1])}));
        std::size_t misbehaving = 0;
        for (std::string name; lines >> name; ++misbehaving)
            EXPECT_TRUE(incompatible.contains(name) || checked.open.contains(name)) << name;
        // What is left undecided is rare, and the mismatches are real.
        EXPECT_LT(checked.undecided, pair_count / 10);
        EXPECT_GT(misbehaving, incompatible.size() * 2 / 3);
    }
}

struct Contested {
    /// `!` for a mismatch, `?` for undecided, `.` for agreement.
    char verdict;
    const char* caller;
    const char* callee;
    const char* target = "linux64";
};

// clang-format off
constexpr auto contested = std::to_array<Contested>({
    {'!', "struct S { int w, h; }; void f(struct S s)", "struct S { int h, w; }; void f(struct S s)"},
    {'!', "struct S { int a, b, c; }; void f(struct S *s)", "struct S { int b, c, a; }; void f(struct S *s)"},
    {'!', "struct S { int a : 1, b : 1; }; void f(struct S s)", "struct S { int b : 1, a : 1; }; void f(struct S s)"},
    {'!', "struct S { struct { int x, y; } at[2]; }; struct S f(void)", "struct S { struct { int y, x; } at[2]; }; struct S f(void)"},
    {'!', "union U { int n; long l; }; void f(union U u)", "union U { float n; long l; }; void f(union U u)"},
    {'.', "struct S { unsigned all; }; void f(struct S s)", "struct S { unsigned a : 1, b : 7; }; void f(struct S s)"},
    {'.', "struct S { unsigned a : 1, b : 7; }; void f(struct S *s)", "struct S { unsigned all; }; void f(struct S *s)"},
    {'!', "void f(signed char a)", "struct T { int m : 14; }; void f(struct T a)", "arm64"},
    {'!', "struct T { int m : 14; }; void f(struct T a)", "void f(signed char a)", "arm64"},
    {'!', "struct T { char m : 3; }; void f(struct T a)", "void f(int a)", "arm64"},
    {'!', "void f(float a)", "struct T { int : 32; }; void f(struct T a)", "win64"},
    {'.', "void f(int a)", "struct T { int : 32; }; void f(struct T a)", "win64"},
    {'!', "struct S { char a, b; }; void f(struct S s)", "struct S { char a : 1, b : 1; char c; }; void f(struct S s)"},
    {'.', "struct S { char raw[16]; }; void f(struct S *s)", "struct S { char c; double d; }; void f(struct S *s)"},
    {'!', "struct S { char raw[16]; }; void f(struct S s)", "struct S { char c; double d; }; void f(struct S s)"},
    {'!', "struct S { char name[4]; long n; }; void f(struct S *s)", "struct S { char name[8]; long n; }; void f(struct S *s)"},
    {'.', "struct S { char c, spare; int n; }; void f(struct S s)", "struct S { char c; int n; }; void f(struct S s)"},
    {'!', "struct S { char c; int n; }; void f(struct S s)", "struct S { char c, more; int n; }; void f(struct S s)"},
    {'!', "struct __attribute__((packed)) S { long a, b; char c; }; struct S f(void)", "struct S { long a, b; char c; }; struct S f(void)"},
    {'.', "struct S { int a[65536]; }; void f(struct S)", "struct S { int a, b[65535]; }; void f(struct S)", "win32"},
    {'.', "struct P { int n; float x; }; struct S { struct P a[9999999]; }; void f(struct S *)",
          "struct P { unsigned n; float x; }; struct S { struct P b, c[9999998]; }; void f(struct S *)"},
    {'!', "struct S { int a[99999]; int z; }; void f(struct S *)", "struct S { int b, c[99998]; float y; }; void f(struct S *)"},
    {'!', "struct S { long n; }; void f(struct S s)", "struct S { long n; }; void f(struct S *s)"},
    {'.', "struct Handle { void *value; }; void f(struct Handle h)", "struct S { long n; }; void f(struct S *s)"},
    {'!', "void f(int *n)", "void f(long *n)"},
    {'!', "void f(float **rows)", "void f(double **rows)"},
    {'!', "void f(int (*row)[3])", "void f(int (*row)[4])"},
    {'.', "void f(char *bytes)", "void f(double *values)"},
    {'.', "void f(float *v)", "struct V { float x, y, z; }; void f(struct V *v)"},
    {'!', "struct A { int n; }; void f(struct A *a)", "struct B { double x; }; void f(struct B *b)"},
    {'!', "struct A { int n; }; void f(struct A *a)", "struct B { int n, m; }; void f(struct B *b)"},
    {'.', "struct S { int n, m; }; void f(struct S *s)", "struct S { int n; }; void f(struct S *s)"},
    {'!', "struct S { int n, m; }; struct S *f(void)", "struct S { int n; }; struct S *f(void)"},
    {'.', "struct S { int n; }; struct S *f(void)", "struct S { int n, m; }; struct S *f(void)"},
    {'?', "struct S { int size, n; }; void f(struct S *s)", "struct S { int size, n, m; }; void f(struct S *s)"},
    {'?', "struct Base { int n; }; void f(struct Base *b)", "struct Base { int n; }; struct D { struct Base base; int m; }; void f(struct D *d)"},
    {'!', "struct S { int *p; long n; }; void f(struct S s)", "void f(double *p, long n)"},
    {'!', "struct S { struct { int *p; } in; }; void f(struct S *s)", "struct S { double *p; }; void f(struct S *s)"},
    {'!', "void f(void (*on)(float))", "void f(void (*on)(double))"},
    {'!', "void f(void (__stdcall *on)(int))", "void f(void (*on)(int))", "win32"},
    {'.', "void f(void (*on)(int a))", "void f(void (*on)(int a, int b))"},
    {'!', "void (*f(void))(int a)", "void (*f(void))(int a, int b)"},
    {'?', "void f(void (*on)(int))", "void f(void (*on)(void))"},
    {'.', "enum E { A, B = 200 }; void f(enum E e)", "void f(unsigned char e)"},
    {'!', "enum E { A, B = 300 }; void f(enum E e)", "void f(unsigned char e)"},
    {'?', "void f(signed char c)", "void f(unsigned char c)"},
    {'!', "void f(signed char c)", "void f(unsigned char c)", "x86_64-apple-macos"},
    {'!', "struct S { long a, b, c; }; void f(struct S s)", "struct S { long a, b; }; void f(struct S *s)", "win64"},
    {'.', "struct S { long a, b, c; }; void f(struct S s)", "struct S { long a, b; }; void f(const struct S *s)", "win64"},
    {'?', "int f()", "int f(int n)"},
    {'?', "int f(int n)", "int f()"},
    {'!', "int f()", "int f(float x)"},
    {'!', "int f()", "double f(int n)"},
});
// clang-format on

TEST(OneJudge, DecidesContestedCasesByWhatHappens) {
    const Workshop shop;
    for (const auto& [verdict, caller, callee, target] : contested) {
        SCOPED_TRACE(fmt::format("{} / {}", caller, callee));
        EXPECT_EQ(run_convoke({"diff", caller, callee, "-t", target}).status, verdict == '!' ? 1 : 0);
        EXPECT_EQ(shop.run_check({caller, "--against", callee, "-t", target}).status, verdict == '!'   ? 1
                                                                                      : verdict == '?' ? 2
                                                                                                       : 0);
    }
    const Outcome stated = run_convoke({"diff", "int f()", "int f(int n)", "--lang", "c", "--varargs", "int"});
    EXPECT_EQ(stated.status, 0) << stated.out;
    EXPECT_EQ(run_convoke({"diff", "int f()", "int f(int n)", "--lang", "c", "--varargs", "double"}).status, 1);
    EXPECT_EQ(run_convoke({"diff", "int f()", "int f(int n)", "--lang", "c++"}).status, 1);
}

TEST(OneJudge, FollowsPointersToAnyDepth) {
    constexpr int depth = 5000;
    std::array<std::string, 2> headers{"struct S0 { int n; };\n", "struct S0 { float n; };\n"};
    for (std::string& header : headers) {
        for (int level = 1; level <= depth; ++level)
            header += fmt::format("struct S{} {{ struct S{} *next; }};\n", level, level - 1);
        header += fmt::format("void f(struct S{} *s);", depth);
    }
    const auto [incompatible, checked] = judge(Workshop(), headers, "linux64");
    EXPECT_THAT(incompatible, ::testing::ElementsAre("f"));
    EXPECT_EQ(checked.verdict("f"), "layout");
}

}  // namespace
}  // namespace convoke::testing::one_judge_test
