// Declarations against libraries that real compilers built from other ones.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "check/workshop.hpp"

namespace convoke::testing::binaries_test {
namespace {

using ::testing::HasSubstr;

struct Pair {
    const char* name;
    const char* verdict;
    const char* declared;
    const char* defined;
    /// Part of a message or a fix.
    const char* says = "";
};

/// `build` makes `library` from lib.c, which it may take for C++.
Checked expect_verdicts(const std::string& build, const std::string& library, std::initializer_list<Pair> pairs,
                        std::vector<std::string> arguments = {}) {
    const Workshop shop;
    std::string declared;
    std::string defined;
    for (const Pair& pair : pairs) {
        declared += fmt::format("{}\n", pair.declared);
        defined += fmt::format("{}\n", pair.defined);
    }
    shop.write("lib.c", defined);
    shop.shell(build);
    const bool is_managed = declared.find("DllImport") != std::string::npos;
    if (is_managed) shop.mono("Native.dll", "class Native {\n" + declared + "}");
    arguments.insert(arguments.end(),
                     {is_managed ? "Native.dll" : shop.write("lib.h", declared), "--against", library});
    Checked result = shop.check(arguments);
    for (const Pair& pair : pairs) {
        EXPECT_EQ(result.verdict(pair.name), pair.verdict) << pair.name << "\n" << result.text(pair.name);
        EXPECT_THAT(result.text(pair.name), HasSubstr(pair.says)) << pair.name;
    }
    EXPECT_EQ(result.status, result.checked == 0 ? 2 : result.findings.empty() ? 0 : 1);
    return result;
}

TEST(Binaries, AFixProposesTheFloatThatTheCodeComputesWith) {
    expect_verdicts("i686-linux-gnu-gcc -O2 -s -shared lib.c -o lib.so", "lib.so",
                    {{"scale", "placement", "double scale(float x, long n);",
                      "double scale(double x, long n) { return x * n; }", "scale(double x, long n)"}});
}

constexpr std::string_view msvc_dll =
    "clang-19 --target=i686-pc-windows-msvc -O2 -ffreestanding -c {} lib.c -o lib.obj; "
    "lld-link-19 /dll /nodefaultlib /noentry lib.obj /out:native.dll";

// clang-format off
TEST(Binaries, StrippedCodeShowsConventionAndCount) {
    expect_verdicts("i686-w64-mingw32-gcc -O2 -s -shared -Wl,--kill-at lib.c -o lib.dll", "lib.dll", {
        {"right", "", "int __stdcall right(int a, long long b);", "int __stdcall right(int a, long long b) { return a + (b >> 32); }"},
        {"reset", "convention", "int __stdcall reset(void *h, int level);", "int reset(int *h, int level) { return *h = level; }",
         "int __cdecl reset(void *h, int level);"},
        {"pops", "convention", "int pops(int a);", "int __stdcall pops(int a) { return a * 3; }", "4 bytes too high"},
        {"fast", "convention", "int __stdcall fast(int a, int b, int c);", "int __fastcall fast(int a, int b, int c) { return a * b - c; }", "__fastcall"},
        {"three", "placement+stack", "int __stdcall three(int a, int b);", "int __stdcall three(int a, int b, int c) { return a * b - c; }",
         "three(int a, int b, int arg3)"},
        {"one", "stack", "int __stdcall one(int a, int b);", "int __stdcall one(int a) { return a * 5; }", "one(int a);"},
        {"more", "placement", "int more(int a);", "int more(int a, int b) { return a / b; }", "stack +4"},
        {"ratio", "placement", "int ratio(int a);", "double ratio(int a) { return 1.0 / a; }", "x87"},
        {"stop", "undecided", "void __stdcall stop(int a);", "void stop(int a) { for (;;) {} }"},
        {"compres", "missing", "int compres(void);", "int compress(void) { return 7; }", "the nearest name is compress"},
        {"local", "", "static inline int local(void) { return 1; }", ""},
        {"old", "undecided", "int old();", "int old(int a) { return a + 9; }"},
        {"print", "", "int print(const char *f, ...);", "int print(const char *f, int a, int b) { return a + b + 1; }"},
    });
}

TEST(Binaries, DecoratedNamesShowConventionAndBytes) {
    for (const char* library : {"native.dll", "native.lib", "lib.obj"}) {
        expect_verdicts(fmt::format(msvc_dll, "-D'API=__declspec(dllexport)'"), library, {
            {"right", "", "int __stdcall right(char a, double b);", "API int __stdcall right(char a, double b) { return a; }"},
            {"sum", "convention", "unsigned long __stdcall sum(unsigned long start, const void *p, unsigned n);",
             "API unsigned long sum(unsigned long start, const char *p, unsigned n) { return start + p[n]; }", "__cdecl sum("},
            {"wide", "stack", "int __stdcall wide(int a, int b);", "API int __stdcall wide(int a, long long b) { return a; }", "_wide@12"},
            {"quick", "convention", "int quick(int a);", "API int __fastcall quick(int a) { return a; }", "@quick@4"},
        });
    }
}

TEST(Binaries, CxxNamesShowWhatWasMeant) {
    expect_verdicts(fmt::format(msvc_dll, "-xc++ -D'API=__declspec(dllexport)'"), "native.dll", {
        {"K::m", "", "struct K { int m(int a); private: void secret(); };", "struct K { API int m(int a); int v; }; int K::m(int a) { return v + a; }"},
        {"f", "convention", "int f();", "API int __stdcall f() { return 1; }", "int __stdcall f();"},
        {"g", "missing", "int g(int);", "API int g(long) { return 2; }", "g(long)"},
        {"in_c", "missing", "int in_c(int a);", "extern \"C\" API int in_c(int a) { return a; }", "extern \"C\" int in_c(int a);"},
        {"in_cxx", "missing", "extern \"C\" int in_cxx(int a);", "API int in_cxx(int a) { return -a; }", "C++ linkage"},
    });
}

TEST(Binaries, RegistersShowClassWidthAndHiddenPointers) {
    expect_verdicts("gcc -O2 -s -shared -fPIC lib.c -o lib.so", "lib.so", {
        {"right", "", "double right(int a, float b, const long *p);", "double right(int a, float b, const long *p) { return p[a] * b; }"},
        {"half", "placement", "double half(int x);", "double half(double x) { return x / 2; }", "double half(double x);"},
        {"single", "placement", "float single(double x);", "float single(float x) { return x * x; }", "float single(float x);"},
        {"at", "placement", "char at(const char *p, int i);", "char at(const char *p, long i) { return p[i]; }", "8 bytes of rsi"},
        {"make", "placement", "struct Small { long a; }; struct Small make(long n);",
         "struct Big { long a, b, c; }; struct Big make(long n) { return (struct Big){n, n, n}; }", "rsi"},
        {"pair", "placement", "struct Big { long a, b, c; }; struct Big pair(void);", "long pair(void) { return 3; }", "never uses the hidden pointer"},
        {"nothing", "placement", "int nothing(int *p);", "void nothing(int *p) { *p = 1; }", "void nothing(int *p);"},
        {"early", "undecided", "int early(int *p);", "void early(int *p) { if (p) *p = p[1] * p[2]; }"},
        {"foreign", "convention", "long foreign(long a, long b);", "__attribute__((ms_abi)) long foreign(long a, long b) { return a * b; }", "ms_abi"},
        {"hidden", "missing", "int hidden(void);", "__attribute__((visibility(\"hidden\"))) int hidden(void) { return 1; }"},
    });
}

TEST(Binaries, AResultNeedsEvidence) {
    for (const char* compiler : {"gcc", "aarch64-linux-gnu-gcc", "arm-linux-gnueabihf-gcc"}) {
        SCOPED_TRACE(compiler);
        expect_verdicts(fmt::format("{} -O2 -s -shared -fPIC -fstack-protector-strong lib.c -o lib.so", compiler), "lib.so", {
            {"own", "", "int own(int *p);", "int own(int *p) { return *p + 1; }"},
            {"within", "", "int within(int *p);", "int within(int *p) { return own(p + 1); }"},
            {"tested", "", "int tested(int *p);", "int away(void *); int tested(int *p) { int n = away(p + 1); if (n > 9) *p = 0; return n; }"},
            {"handed", "undecided", "int handed(int *p);", "int handed(int *p) { return away(p + *p); }"},
            {"real", "undecided", "int real(int *p);", "double real(int *p) { int n[4]; away(n); return *p * 0.3 + n[1]; }"},
        });
    }
}

TEST(Binaries, AVariadicCalleeNeedsOnlyItsNamedArguments) {
    Pair opens{"opens", "", "int opens(const char *s, int flags);",
               "#include <stdarg.h>\nint opens(const char *s, int flags, ...) { int mode = 0; if (flags & 64) {"
               "va_list list; va_start(list, flags); mode = va_arg(list, int); va_end(list); } return *s + mode; }"};
    for (const char* compiler : {"gcc -O2", "gcc -O0", "clang-19 -O2", "aarch64-linux-gnu-gcc -O2"}) {
        SCOPED_TRACE(compiler);
        expect_verdicts(fmt::format("{} -c lib.c", compiler), "lib.o", {opens});
    }
    opens.verdict = "undecided";
    for (const char* compiler : {"arm-linux-gnueabihf-gcc", "clang-19 --target=arm-linux-gnueabihf",
                                 "clang-19 --target=arm64-apple-macos", "clang-19 --target=aarch64-windows-msvc", "x86_64-w64-mingw32-gcc"}) {
        SCOPED_TRACE(compiler);
        expect_verdicts(fmt::format("{} -O2 -c lib.c -o lib.o", compiler), "lib.o", {opens});
    }
    expect_verdicts("clang-19 --target=arm64-apple-macos -O2 -c lib.c", "lib.o",
                    {{"opens", "placement", "int opens(const char *s, int flags, int mode);", opens.defined, "stack +0"}});
}

TEST(Binaries, ACalleeThatReadsFloatRegistersIsNotVariadicOnArm) {
    expect_verdicts("arm-linux-gnueabihf-gcc -O2 -s -shared -fPIC lib.c -o lib.so", "lib.so", {
        {"keep", "placement", "struct B { double d; int v[2]; }; void keep(float k, long long a, long long b, int x, struct B s);",
         "struct B { double d; int v[2]; }; float f; long long g; int h;"
         "void keep(float k, long long a, long long b, int x, int c, struct B s) { struct B *volatile p = &s; f = k; g = a ^ b; h = x * c + p->v[1]; }", "from stack +4"},
    });
}

TEST(Binaries, AFunctionOfNoBytesIsNotTheNextOne) {
    for (const char* link : {"-shared -fPIC", "-c"}) {
        expect_verdicts(fmt::format("clang-19 -O2 {} lib.c -o lib.so", link), "lib.so", {
            {"never", "undecided", "void never(int *p);", "__attribute__((weak)) void never(int *p) { __builtin_unreachable(); }"},
            {"copy", "", "void copy(int *p, int *q);", "void copy(int *p, int *q) { *p = *q; }"},
            {"clear", "", "void clear(int *p);", "void clear(int *p) { if (*p == 7) never(p); *p = 0; }"},
        });
    }
}

TEST(Binaries, ShadowSpaceHoldsNoArgument) {
    expect_verdicts("gcc -O2 -s -shared -fPIC lib.c -o lib.so", "lib.so", {
        {"first", "convention", "struct S { long a, b, c; }; __attribute__((ms_abi)) long first(struct S s);",
         "struct S { long a, b, c; }; long first(struct S s) { return s.a; }"},
        {"pairs", "convention", "struct P { long x, y; }; __attribute__((ms_abi)) void pairs(long a, struct P b, struct P c);",
         "struct P { long x, y; } p, q; long n; void pairs(long a, struct P b, struct P c) { n = a; p = b; q = c; }"},
        {"homed", "", "__attribute__((ms_abi)) long homed(long a);", "__attribute__((ms_abi, optimize(0))) long homed(long a) { return a; }"},
    });
}

TEST(Binaries, DebugInformationShowsTypes) {
    expect_verdicts("gcc -O2 -g -c lib.c", "lib.o", {
        {"right", "", "struct P { int x, y; }; int right(struct P p, const char *s);", "struct P { int x, y; }; int right(struct P p, const char *s) { return 0; }"},
        {"unused", "placement", "int unused(int a);", "int unused(int a, double b) { return a; }", "int unused(int a, double b);"},
        {"narrow", "placement", "int narrow(void);", "long narrow(void) { return 1; }"},
        {"swapped", "layout", "struct Q { int n; float f; }; void swapped(struct Q q);", "struct Q { float f; int n; }; void swapped(struct Q q) {}",
         "struct Q { float f; int"},
    });
}

TEST(Binaries, DebugInformationCountsOnlyWhereItsTypesTravel) {
    expect_verdicts("riscv64-linux-gnu-gcc -O2 -g -c lib.c", "lib.o", {
        {"same", "undecided", "double same(double x);", "double same(x) float x; { return x; }"},
    });
    expect_verdicts("clang-19 -O2 -g -c lib.c", "lib.o", {
        {"add", "undecided", "long add(long a, long b);", "__attribute__((preserve_none)) long add(long a, long b) { return a + b; }"},
    });
    // This is how gfortran describes an argument that it passes by address.
    expect_verdicts("clang-19 --target=riscv64-linux-gnu -g -S -emit-llvm lib.c; sed -i s/DW_LANG_C11/DW_LANG_Fortran08/ lib.ll; "
                    "clang-19 --target=riscv64-linux-gnu -c lib.ll", "lib.o", {
        {"set", "undecided", "void set(int *n);", "void set(int n) {}"},
    });
}

TEST(Binaries, AnOldVersionAloneIsNoExport) {
    expect_verdicts("echo 'OLD {}; NEW {};' >map; gcc -O2 -shared -fPIC -Wl,--version-script=map lib.c -o lib.so", "lib.so", {
        {"gone", "missing", "int gone(void);", "__attribute__((symver(\"gone@OLD\"))) int gone_old(void) { return 1; }"},
        {"kept", "", "int kept(void);", "__attribute__((symver(\"kept@@NEW\"))) int kept_new(void) { return 1; }"},
    });
}

TEST(Binaries, InAnotherFloatAbiOfRiscVAreRefused) {
    const Workshop shop;
    shop.write("lib.c", "double f(double x) { return x; }");
    shop.shell("riscv64-linux-gnu-gcc -g -mabi=lp64 -ffreestanding -c lib.c");
    EXPECT_EQ(shop.run_check({"double f(double);", "--against", "lib.o"}).status, 2);
}

TEST(Binaries, ForAnotherSystemAreRefused) {
    const Workshop shop;
    shop.write("lib.c", "int f(int x) { return x + 1; }");
    const auto note = [](const char* owner, int first) {
        return fmt::format(R"(echo '.section .note.x,"a",@note; .long 2f-1f,4,1; 1: .asciz "{}"; 2: .balign 4; .long {}' >note.s;)"
                           "gcc -shared -nostdlib lib.c note.s -o lib", owner, first);
    };
    const auto object = [](const char* triple) { return fmt::format("clang-19 --target={} -c lib.c -o lib", triple); };
    for (const auto& [build, system] : std::initializer_list<std::pair<std::string, std::string>>{
             {object("i386-unknown-freebsd"), "FreeBSD"}, {object("x86_64-pc-solaris"), "Solaris"}, {object("arm64-apple-ios"), "ios"},
             {object("x86_64-apple-ios14-simulator"), "ios"}, {object("arm64ec-pc-windows-msvc"), "Arm64EC"},
             {note("Android", 24), "Android"}, {note("NetBSD", 9), "NetBSD"}, {note("GNU", 1), "other than Linux"},
             {note("GNU", 0), ""}, {object("x86_64-linux-musl"), ""}, {object("arm64-apple-macos13"), ""}}) {
        shop.shell(build);
        const Outcome outcome = shop.run_check({"int f(int);", "--against", "lib"});
        EXPECT_EQ(outcome.status, system.empty() ? 0 : 2) << build;
        EXPECT_THAT(outcome.err, HasSubstr(system)) << build;
    }
}

TEST(Binaries, MinGWAndMsvcDisagree) {
    const std::initializer_list<Pair> pairs = {
        {"get", "placement", "struct One { float v; }; struct One get(struct One *p);", "struct One { float v; }; struct One get(struct One *p) { return *p; }"},
        {"f", "placement+stack", "int __fastcall f(long long a, int b, int c);", "int __fastcall f(long long a, int b, int c) { return a + b + c; }",
         "8 bytes too high"},
        {"plain", "", "int plain(int a);", "int plain(int a) { return a; }"},
    };
    expect_verdicts("i686-w64-mingw32-gcc -O2 -shared lib.c -o lib.dll", "lib.dll", pairs, {"--target", "i686-windows-msvc"});
    expect_verdicts("true", "lib.c", pairs, {"--target", "i686-windows-msvc", "--against-target", "i686-windows-gnu"});
}

TEST(Binaries, CodeThatReadsASkippedRegisterHasAnArgumentThere) {
    expect_verdicts("arm-none-eabi-gcc -mcpu=cortex-m4 -O2 -c lib.c", "lib.o", {
        {"r1", "placement", "long long r1(int a, long long c);", "long long r1(int a, int b, long long c) { return c + a + b; }", "from r1"},
        {"r3", "placement", "long long r3(int a, int b, int c, long long e);",
         "long long r3(int a, int b, int c, int d, long long e) { return e + (a ^ b ^ c ^ d); }", "from r3"},
    }, {"--target", "thumbv7em-none-eabi"});
}

TEST(Binaries, CodeShowsAStructThatTheLastRegistersCannotHold) {
    expect_verdicts("arm-linux-gnueabihf-gcc -O2 -s -shared -fPIC lib.c -o lib.so", "lib.so", {
        {"gap", "placement", "struct Q { double v[4]; }; double gap(struct Q a, double b, struct Q d);",
         "struct Q { double v[4]; }; double gap(struct Q a, double b, double c, struct Q d) { return a.v[0] * b + c * d.v[0]; }", "from s10"},
    });
    expect_verdicts("aarch64-linux-gnu-gcc -O2 -s -shared -fPIC lib.c -o lib.so", "lib.so", {
        {"reals", "placement", "struct Q { float v[4]; }; float reals(struct Q a, float b);",
         "struct Q { float v[4]; }; float reals(struct Q a, float b, struct Q c) { return a.v[0] * b + c.v[0]; }", "from stack +0"},
        {"words", "placement", "struct P { long x, y; }; long words(struct P a, struct P b, struct P c, long d);",
         "struct P { long x, y; }; long words(struct P a, struct P b, struct P c, long d, struct P e) { return a.x * b.x + c.x * d + e.x; }", "from stack +0"},
    });
}

TEST(Binaries, CodeShowsArgumentsBehindAStructThatIsCopiedWhole) {
    expect_verdicts("i686-linux-gnu-gcc -O2 -s -shared -fPIC lib.c -o lib.so", "lib.so", {
        {"keep", "placement", "char keep(int a, char b);", "struct Big { int v[50]; } kept; char keep(struct Big a, char b) { kept = a; return b; }", "from stack +200"},
    });
}

TEST(Binaries, WhatIsHandedToMemcpyIsRead) {
    expect_verdicts("clang-19 --target=x86_64-pc-windows-msvc -O2 -c lib.c -o lib.o", "lib.o", {
        {"keep", "placement", "void keep(int a, float b, int c);", "struct Big { int v[50]; } kept; int n; void keep(int a, struct Big b, int c) { n = a + c; kept = b; }", "from rdx"},
    });
}

TEST(Binaries, AUnionWithoutDataNeedNotBeSet) {
    expect_verdicts("aarch64-linux-gnu-gcc -O0 -w -s -shared -fPIC lib.c -o lib.so", "lib.so", {
        {"get", "", "union U { long : 27; }; union U get(void);", "union U { long : 27; } kept; union U get(void) { return kept; }"},
    });
}

TEST(Binaries, BuildAttributesShowTheFloatAbi) {
    const char* build = "arm-none-eabi-gcc -mcpu=cortex-m4 -mfloat-abi=hard -O2 -c lib.c; arm-none-eabi-ar rc lib.a lib.o";
    Pair gain{"gain", "convention", "float gain(float x, int n, double y);", "float gain(float x, int n, double y) { return x * n; }", "aapcs-vfp"};
    const Pair count{"count", "", "int count(int n);", "int count(int n) { return n + 1; }"};
    expect_verdicts(build, "lib.a", {gain, count}, {"--target", "thumbv7em-none-eabi"});
    gain.verdict = gain.says = "";
    expect_verdicts(build, "lib.a", {gain, count});
}

TEST(Binaries, AreProbedAsDotnetDoes) {
    const Checked result = expect_verdicts(fmt::format(msvc_dll, "-xc++ -D'API=__declspec(dllexport)' -D'C=extern \"C\" API'"), "native.dll", {
        {"add", "", R"([DllImport("native")] static extern int add(int a, int b);)", "C int __stdcall add(int a, int b) { return a + b; }"},
        {"sub", "stack", R"([DllImport("native")] static extern int sub(int a);)", "C int __stdcall sub(int a, int b) { return a; }",
         "EntryPointNotFoundException"},
        {"mul", "convention", R"([DllImport("native", CallingConvention = CallingConvention.Cdecl)] static extern int mul(int a, int b);)",
         "C int __stdcall mul(int a, int b) { return a * b; }", "CallingConvention.StdCall"},
        {"reset", "convention", R"([DllImport("native")] static extern int reset(IntPtr h, int level);)",
         "C int reset(int *h, int level) { return *h = level; }", "CallingConvention.Cdecl)] static extern int reset(IntPtr h, int level);"},
        {"Show", "", R"([DllImport("NATIVE.DLL", CharSet = CharSet.Unicode)] static extern int Show(string s);)",
         "C int __stdcall ShowW(const short *s) { return *s; } C int Show(int a, int b) { return a / b; }"},
        {"Hide", "missing", R"([DllImport("native", ExactSpelling = true)] static extern int Hide(string s);)",
         "C int __stdcall HideA(const char *s) { return *s; }", R"(EntryPoint = "HideA")"},
        {"first", "", R"([DllImport("native", EntryPoint = "#9")] static extern int first();)",
         "C int __stdcall ninth() { return 9; }\n#pragma comment(linker, \"/export:by_number=_ninth@0,@9,NONAME\")"},
        {"m", "convention", R"([DllImport("native", EntryPoint = "?m@K@@QAEHH@Z")] static extern int m(IntPtr self, int a);)",
         "struct K { API int m(int a); int v; }; int K::m(int a) { return v + a; }", "CallingConvention.ThisCall"},
        {"scale", "placement", R"([DllImport("native", EntryPoint = "?scale@@YGHM@Z")] static extern int scale(int x);)",
         "extern \"C\" { int _fltused; } API int __stdcall scale(float x) { return 0; }", "scale(float x)"},
        {"Sleep", "", R"([DllImport("kernel32")] static extern void Sleep(int ms);)", ""},
    });
    EXPECT_EQ(result.checked + result.undecided, 9);

    expect_verdicts("i686-w64-mingw32-gcc -O2 -shared lib.c -o native.dll", "native.dll", {
        {"add", "missing", R"([DllImport("native")] static extern int add(int a, int b);)", "int __stdcall add(int a, int b) { return a + b; }",
         R"(EntryPoint = "add@8")"},
        {"sub", "", R"([DllImport("native", EntryPoint = "sub@8")] static extern int sub(int a, int b);)", "int __stdcall sub(int a, int b) { return a - b; }"},
    });
}

TEST(Binaries, ItaniumNamesGiveParametersAndNoMore) {
    expect_verdicts("g++ -O2 -s -shared -fPIC lib.c -o libnative.so.1", "libnative.so.1", {
        {"m", "", R"([DllImport("native", EntryPoint = "_ZN1K1mEi")] static extern int m(IntPtr self, int a);)",
         "struct K { int m(int a); static int s(int a); int v; }; int K::m(int a) { return v + a; }"},
        {"s", "", R"([DllImport("native", EntryPoint = "_ZN1K1sEi")] static extern int s(int a);)", "int K::s(int a) { return a; }"},
        {"big", "", R"([DllImport("native", EntryPoint = "_Z3bigd")] static extern void big(IntPtr result, double x);)",
         "struct B { double v[3]; }; B big(double x) { return {x, x, x}; }"},
        {"idle", "placement", R"([DllImport("native", EntryPoint = "_Z4idled")] static extern void idle(int x);)", "void idle(double) {}", "idle(double x)"},
        {"abs", "", R"([DllImport("native")] static extern int abs(int n);)", "extern \"C\" int puts(const char *); int say() { return puts(\"a\"); }"},
    });
}
// clang-format on

TEST(Binaries, OfSeveralTargetsAreEachHeldOnTheirOwn) {
    const Workshop shop;
    shop.write("lib.c", "int reset(int *h, int level) { return *h = level; }");
    shop.write("other.c", "int other(void) { return 1; }");
    shop.shell(
        "mkdir x86 x64; i686-w64-mingw32-gcc -O2 -s -shared lib.c -o x86/native.dll;"
        "x86_64-w64-mingw32-gcc -O2 -s -shared lib.c -o x64/native.dll; gcc -c lib.c other.c");
    shop.mono("Native.dll", R"(class Native { [DllImport("native")] static extern int reset(IntPtr h, int level); })");
    const Checked result = shop.check({"Native.dll", "--against", "x86/native.dll", "x64/native.dll"});
    EXPECT_EQ(result.checked, 2);
    ASSERT_EQ(result.findings.size(), 1);
    EXPECT_THAT(result.findings[0].targets, ::testing::ElementsAre(::testing::StartsWith("i686-windows")));

    const std::string declared = "int reset(int *h, int level); int other(void);";
    EXPECT_EQ(shop.check({declared, "--against", "lib.o"}).verdict("other"), "missing");
    EXPECT_EQ(shop.check({declared, "--against", "lib.o", "--against", "other.o"}).status, 0);
    EXPECT_EQ(shop.check({"#include <stdio.h>\n" + declared, "--all", "--against", "lib.o", "other.o"}).status, 0);
}

}  // namespace
}  // namespace convoke::testing::binaries_test
