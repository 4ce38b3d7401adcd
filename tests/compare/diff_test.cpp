#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "compare/answer.hpp"

namespace convoke::testing::diff_test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Case {
    std::string target;
    std::string caller;
    std::string callee;
    /// The values that mismatch, in order.
    std::string wrong;
    int drift = 0;
    /// Part of a mismatch, a note or a fix.
    std::string says{};
    std::vector<std::string> options{};
};

void check(const std::vector<Case>& cases) {
    for (const Case& test : cases) {
        SCOPED_TRACE(fmt::format("{}: {} / {}", test.target, test.caller, test.callee));
        std::vector<std::string> arguments{"diff", "--target", test.target, test.caller};
        if (!test.callee.empty()) arguments.push_back(test.callee);
        arguments.insert(arguments.end(), test.options.begin(), test.options.end());
        const Answer answer(arguments);
        EXPECT_EQ(fmt::format("{}", fmt::join(answer.column("mismatches", "value"), " ")), test.wrong);
        EXPECT_EQ(answer.json.getInteger("stack_drift"), test.drift);
        EXPECT_EQ(answer.json.getBoolean("compatible"), test.wrong.empty());
        EXPECT_EQ(answer.outcome.status, test.wrong.empty() ? 0 : 1);
        EXPECT_TRUE(answer.outcome.out.find(test.says) != std::string::npos)
            << test.says
            << fmt::format("{} {}", answer.column("mismatches", "message"), answer.column("notes", "message"));
    }
}

const std::string win32 = "i686-windows-msvc";
const std::string mingw32 = "i686-windows-gnu";
const std::string linux32 = "i686-linux-gnu";
const std::string win64 = "x86_64-windows-msvc";
const std::string mingw64 = "x86_64-windows-gnu";
const std::string linux64 = "x86_64-linux-gnu";
const std::string arm32 = "arm-linux-gnueabihf";
const std::string arm64 = "aarch64-linux-gnu";
const std::string apple = "arm64-apple-macos";
const std::string riscv = "riscv64-linux-gnu";

std::vector<std::string> callee_on(const std::string& target) { return {"--callee-target", target}; }

TEST(Diff, ConventionsOfX86) {
    const std::string reset = "int reset(void *h, int level)";
    const std::string stdcall_reset = "int __stdcall reset(void *h, int level)";
    const std::string one = "struct One { float v; }; struct One get(struct One *p)";
    const std::string record = "struct T { int a, b, c; }; int ";
    check({
        {win32, stdcall_reset, reset, "stack", -8, "CallingConvention.Cdecl"},
        {win32, reset, stdcall_reset, "stack", 8, "too high"},
        {win64, stdcall_reset, reset, ""},
        {win32,
         "unsigned long API sum(unsigned long s, const void *p, unsigned n)",
         "",
         "stack",
         -12,
         "_sum@12",
         {"-DAPI=__stdcall", "--callee-define", "API=__cdecl"}},
        {win32, reset, "", "stack", 8, "", {"--callee-default-convention", "stdcall"}},
        {win32, "long long __stdcall cb(int a, int b, int c)", "long long __stdcall cb(int a, long long b, int c)",
         "b c stack", 4, "'b', then 'c'"},
        {win32, "int __fastcall f(long long a, int b, int c)", "", "b c stack", 8, "garbage", callee_on(mingw32)},
        {linux32,
         "int __attribute__((fastcall)) f(long long a, int b, int c)",
         "",
         "b c stack",
         -8,
         "one compiler",
         {"--callee-compiler", "clang"}},
        {win32, "struct X { int x; }; int __fastcall f(struct X a, int b, int c)", "", "b c stack", 4,
         "edx, which holds 'c'", callee_on(mingw32)},
        {win32, one, "", "result result", 0, "x87", callee_on(mingw32)},
        {mingw32, one, "", "result result", 0, "never pushed", callee_on(win32)},
        {win32, one, "", "result p result stack", 4, "hidden pointer", callee_on(linux32)},
        {mingw32, "int __thiscall u(void *self, int n)",
         "int __attribute__((regparm(1), stdcall)) u(void *self, int n)", "self", 0, "eax"},
        {win32, "int __stdcall f(int a, int b)", "int __pascal f(int a, int b)", "a b", 0, "which holds 'b'"},
        {win32, "int __stdcall f(int b, int a)", "int __pascal f(int a, int b)", ""},
        {linux32, record + "__attribute__((stdcall)) f(int n, struct T v)", record + "__pascal f(struct T v, int n)",
         "v n stack", -8},
        {linux32, record + "__attribute__((regparm(2))) f(struct T *v, int n)",
         record + "__register f(struct T v, int n)", ""},
        {win32, "long __stdcall f(void *)", "void f(void)", "result stack", -4},
        {win64, "long __stdcall f(void *)", "void f(void)", "result"},
        {win32, "int __clrcall f(int)", "int f(int)", "convention"},
        {win32, "int __clrcall f(int, double)", "", ""},
        {win32, "void f(void)", "double f(void)", "result", 0, "does not pop"},
        {win32, "double f(void)", "float f(void)", "", 0, "converts"},
    });
}

TEST(Diff, MethodsAndClasses) {
    const std::string unit = "struct Unit { int hit(int n); }";
    const std::string size = "struct Size { float w, h; }; ";
    const std::string view = size + "struct View { Size __stdcall size(); }";
    const std::string plain = "struct H { long v; }; ";
    const std::string owner = "struct H { long v; ~H(); }; ";
    check({
        {win32, unit, "int __fastcall hit(void *self, void *unused, int n)", "", 0, "as long as"},
        {win32, unit, "int __fastcall hit(void *, void *, int)", ""},
        {win32, unit, "int __fastcall hit(void *self, int n)", "n stack", -4, "edx"},
        {win32, "int __stdcall m(void *object, int a)", "struct K { int m(int a); }", "this a stack", -4,
         "holds 'object'"},
        {win32, "int __stdcall m(int a)", "struct K { int m(int a); }", "this"},
        {win32, "int __thiscall m(void *object, int a)", "struct K { int m(int a); }", ""},
        {linux64, "int m(void *object, int a)", "struct K { int m(int a); }", "", 0, "_ZN1K1mEi"},
        {linux32, "struct K { int m(int a); }", "int m(int a)", "a"},
        {win64, size + "struct Size size(void *self)", view, "result result", 0, "second parameter"},
        {win32, size + "struct Size __stdcall size(void *self)", view, "result result stack", 4},
        {win32, size + "struct Size *__stdcall size(void *self, struct Size *out)", view, ""},
        {win64, size + "void size(void *self, int *out)", view, "result"},
        {win64, size + "void size(struct Size *out, void *self)", view, "result this"},
        {win64, view, size + "void *size(struct Size *out, void *self)", "out self"},
        {mingw64, view, "", "result result", 0, "", callee_on(win64)},
        {linux64, plain + "struct H acquire(int n)", owner + "H acquire(int n)", "result n result", 0,
         "first parameter"},
        {arm64, plain + "struct H acquire(int n)", owner + "H acquire(int n)", "result result", 0, "x8"},
        {linux64, plain + "struct H acquire(int n)", "struct H { long v; ~H() = default; }; H acquire(int n)", ""},
        {linux64, owner + "H acquire(int n)", plain + "void *acquire(struct H *out, int n)", ""},
        {linux64, owner + "H acquire(int n)", plain + "void acquire(struct H *out, int n)", "result", 0, "back in rax"},
        {linux64, plain + "void f(struct H h)", owner + "void f(H h)", "h", 0, "for its address"},
        {linux64, owner + "void f(H h)", plain + "void f(struct H h)", "h", 0, "not its value"},
        {linux64, owner + "void f(H h)", owner + "void f(const H &h)", ""},
        {mingw64, "struct S { int a[4]; ~S(); }; void f(S s)", "", "s", 0, "both sides run", callee_on(win64)},
        {win64, "struct S { int a[4]; ~S(); }; void f(S s)", "", "s", 0, "never destroyed", callee_on(mingw64)},
        {win32, plain + "void f(struct H h)", owner + "void f(H h)", "h", 0, "plain bytes"},
        {linux32, "struct E {}; void f(struct E e, int n)", "", "n", 0, "", {"--lang", "c++", "--callee-lang", "c"}},
    });
}

TEST(Diff, PlacesOnOtherProcessors) {
    const std::string rgb = "struct Rgb { char r, g, b; }; ";
    const std::string say = "int say(const char *f, double d)";
    const std::string variadic_say = "int say(const char *f, ...)";
    const std::string ctl = "int ctl(int fd, unsigned long op, void *p)";
    const std::string variadic_ctl = "int ctl(int fd, unsigned long op, ...)";
    check({
        {win64, rgb + "void dim(struct Rgb *c)", rgb + "void dim(struct Rgb c)", "c", 0, "may change"},
        {win64, rgb + "int dim(int c, int by)", rgb + "struct Rgb dim(struct Rgb c, int by)", "result c by result"},
        {win64, say, variadic_say, "arg2", 0, "rdx", {"--callee-varargs", "double"}},
        {win64, variadic_say, say, "", 0, "", {"--varargs", "float"}},
        {linux64, say, variadic_say, "al", 0, "", {"--callee-varargs", "double"}},
        {linux64, "int say(const char *f, float d)", variadic_say, "d al", 0, "taken to read"},
        {linux64, say, variadic_say, "", 0, "does not read", {"--callee-varargs", ""}},
        {linux64, variadic_say, "", "arg2", 0, "cast each", {"--varargs", "int", "--callee-varargs", "double"}},
        {linux64, ctl, variadic_ctl, "", 0, "does not set al"},
        {apple, ctl, variadic_ctl, "arg3", 0, "stack +0", {"--callee-varargs", "void *"}},
        {apple, ctl, variadic_ctl, "p"},
        {arm64, ctl, variadic_ctl, ""},
        {linux64, "struct V2 { float x, y; } pos(void)", "", "stack result", 0, "shadow space", callee_on(mingw64)},
        {win64, "void f(void)", "", "registers", 0, "rsi, rdi, xmm6-xmm15", callee_on(linux64)},
        {linux64,
         "void acc(long a, long b, long c, long d, long e, __int128 w, long last)",
         "",
         "last",
         0,
         "stack +16",
         {"--callee-compiler", "clang"}},
        {linux64, "void set(double n)", "union Num { double d; int i; }; void set(union Num n)", "n", 0, "rdi"},
        {"thumbv7em-none-eabi", "float gain(float x, int n, double y)", "", "x n y result", 0, "-mfloat-abi",
         callee_on("thumbv7em-none-eabihf")},
        {"thumbv7em-none-eabi", "int f(int a, long long b)", "", "", 0, "", callee_on("thumbv7em-none-eabihf")},
        {arm32, "void f(float a, float b)", "void f(double d)", "d", 0, "'a', then 'b'"},
        {arm32, "void seek(int fd, int lo, int hi)", "void seek(int fd, long long off)", "off", 0,
         "'hi', then garbage"},
        {riscv, "long next(long h)", "struct Hit { float t; int id; }; long next(struct Hit h)", "h"},
        {linux64, "int f(int)", "", "target", 0, "instruction sets", callee_on(arm64)},
    });
}

TEST(Diff, WidthsAndRepresentations) {
    check({
        {linux64, "void f(int n)", "void f(long n)", "n", 0, "then garbage"},
        {linux64, "void f(long n)", "void f(int n)", "n", 0, "low 32"},
        {linux64, "void f(char n)", "void f(int n)", "", 0, "widens"},
        {win64, "void f(char n)", "void f(int n)", "n"},
        {win64, "int f(void)", "_Bool f(void)", "result"},
        {riscv, "void f(int n)", "void f(long n)", ""},
        {riscv, "void mask(unsigned m)", "void mask(unsigned long m)", "m", 0, "the sign of"},
        {riscv, "void mask(int m)", "void mask(unsigned m)", ""},
        {apple, "void f(signed char c)", "void f(unsigned char c)", "c", 0, "the other way"},
        {arm64, "void f(signed char c)", "void f(unsigned char c)", ""},
        {arm64, "void f(short c)", "", "c", 0, "does not extend", callee_on(apple)},
        {linux32, "void f(int x)", "void f(float x)", "x", 0, "32-bit float"},
        {linux64, "void f(float x)", "void f(double x)", "x"},
        {arm64, "void f(long double x)", "", "x", 0, "128-bit float", callee_on(apple)},
        {win32, "void f(long double x)", "", "x", 0, "x87", callee_on(mingw32)},
        {linux32, "struct S { char c; double d; }; void f(struct S s)", "", "s", 0, "At byte 4", callee_on(mingw32)},
        {linux32, "struct S { char c; double d; }; void f(struct S *s)", "", "s", 0, "points to", callee_on(mingw32)},
        {win32, "struct S { int a; float b; }; void f(struct S s)", "struct S { float a; int b; }; void f(struct S s)",
         "s"},
        {win32, "struct S { char n[8]; int x; }; void f(struct S s)",
         "struct S { int x; char n[8]; }; void f(struct S s)", "s"},
        {linux64, "struct S { int a : 3, b : 5; }; void f(struct S s)",
         "struct S { int a : 4, b : 4; }; void f(struct S s)", "s"},
        {linux64, "struct S { long a[3]; }; struct S f(void)", "struct S { long a[4]; }; struct S f(void)", "result"},
        {linux64, "void f(int a)", "void f(int a, int b)", "b", 0, "passes nothing"},
        {linux64, "void f(int a, int c)", "void f(int a, double b, int c)", "b"},
        {linux64, "void f(int a, int b, int c)", "void f(int a, int c)", "c", 0, "holds 'b'"},
        {linux64, "void f(char *p, long n)", "void f(long n, char *p)", "n p", 0, "holds 'p'"},
        {linux64, "struct V { long n; char *p; }; void f(struct V v)", "void f(char *p, long n)", "p n"},
        {linux64, "struct V { long n; char *p; }; void f(struct V v)",
         "struct V { char *p; long n; }; void f(struct V v)", "v"},
        {linux64, "void f(int, double)", "void f(double, int)", "arg1 arg2"},
    });
}

TEST(Diff, HarmlessDifferencesAreNotes) {
    const std::string large = "struct S { struct { int a; char b; } items[1000000]; }; void f(struct S s)";
    check({
        {win32, "int f(int a, int b)", "int f(int a)", "", 0, "does not read 'b'"},
        {win32, "void f(void)", "int f(void)", "", 0, "does not read the result"},
        {linux64, "int f(int n)", "unsigned f(unsigned n)", "", 0, "top bit"},
        {linux64, "long f(void *p)", "void *f(long p)", "", 0, "one size"},
        {linux64, "int f(int *p)", "int f(struct Other *p)", ""},
        {linux64, "int f(int x, int y)", "int f(int y, int x)", "", 0, "Check the order"},
        {linux64, "void f(int a, double b)", "void f(double b, int a)", ""},
        {linux64, "int f(int n)", "", "", 0, "_Z1fi", {"--callee-lang", "c++"}},
        {linux64, "struct V { float x, y; }; void f(struct V v)", "void f(_Complex float v)", ""},
        {linux64, "struct V { char *p; long n; }; void f(struct V v)", "void f(char *p, long n)", "", 0, "its members"},
        {win64, "struct V { char *p; long n; }; void f(struct V v)", "void f(char *p, long n)", "p n"},
        {win64, "struct Time { unsigned lo, hi; }; void f(struct Time t)", "void f(long long t)", ""},
        {win64, "struct S { char c, pad[3]; int i; }; void f(struct S s)",
         "struct S { char c; int i; }; void f(struct S s)", ""},
        {win64, "struct S { char bytes[16]; }; void f(struct S s)", "struct S { double x, y; }; void f(struct S s)",
         ""},
        {win32, "int f(int)", "", "", 0, "aligned to 16", callee_on(linux32)},
        {win32, "void f(int n, ...)", "void f(int n, char c)", "", 0, "promotion", {"--varargs", "char"}},
        {linux64, large, "", ""},
    });
}

TEST(Diff, PairsSeveralFunctionsByName) {
    const Answer answer({"diff", "--target", win32, "int a(int); int __stdcall b(int); int c(int); int c(double);",
                         "int c(double); int c(int); int b(int); int d(void);"});
    EXPECT_EQ(answer.outcome.status, 1);
    EXPECT_EQ(answer.json.getInteger("stack_drift"), -4);
    EXPECT_THAT(answer.column("functions", "name"), ElementsAre("b", "c", "c"));
    EXPECT_THAT(answer.column("mismatches", "function"), ElementsAre("b"));
    EXPECT_EQ(*answer.json.get("only_caller"), llvm::json::Value(llvm::json::Array{"a"}));
    EXPECT_EQ(*answer.json.get("only_callee"), llvm::json::Value(llvm::json::Array{"d"}));
}

TEST(Diff, ReadsStandardInputForBothSides) {
    const Answer answer({"diff", "-", "--target", win64, "--callee-target", linux64}, {.input = "void f(int n);"});
    EXPECT_THAT(answer.column("mismatches", "value"), ElementsAre("n", "registers"));
}

TEST(Diff, RefusesWhatItCannotCompare) {
    expect_refusal({"diff", "int a(); int b();", "int c(); int d();"}, "no function of the same name");
    expect_refusal({"diff", "int f(int)", "int f(int"}, "callee's side");
    expect_refusal({"diff", "int f(int)", "struct S; int f(struct S s)"}, "cannot compare f");
}

TEST(Diff, TextFitsAHundredColumnsWithoutColour) {
    const std::string name(150, 'n');
    const Outcome outcome = run_convoke({"diff", "int f(double " + name + ")", "int f(int " + name + ", long b)"});
    EXPECT_THAT(outcome.out, HasSubstr("mismatch: 'b' gets garbage"));
    std::istringstream lines(outcome.out);
    for (std::string line; std::getline(lines, line);) {
        EXPECT_LE(line.size(), 100U) << line;
        EXPECT_EQ(line.find('\x1b'), std::string::npos);
    }
}

}  // namespace
}  // namespace convoke::testing::diff_test
