// What the notation means comes from IDA's manual, under SetType.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compare/pairing.hpp"
#include "declaration/places.hpp"
#include "import/importing.hpp"
#include "lower/register_names.hpp"

namespace convoke::testing {
namespace {

using ::testing::Not;

Call call_on(std::string_view target, const std::string& text, const Selection& selection = {}) {
    return plan_call(import_last(text, target, selection));
}

/// `esi; stack +0 -> eax, pops 4`, with `&` before an address. Or else the error.
std::string summary(const Call& call) {
    if (!call.is_lowered()) return call.function.error;
    const auto places = [&](const Value& value) {
        return (value.is_indirect() ? "&" : "") + place_names(value, call.function.target.architecture);
    };
    std::vector<std::string> params;
    for (const Value& value : call.plan.params) params.push_back(places(value));
    return fmt::format("{} -> {}{}", fmt::join(params, "; "), places(call.plan.result),
                       call.plan.callee_pops > 0 ? fmt::format(", pops {}", call.plan.callee_pops) : "");
}

std::string names(RegisterSet set, const Call& call) {
    return fmt::format("{}", fmt::join(register_names(set, call.function.target.architecture, true), " "));
}

struct Row {
    std::string_view target;
    std::string text;
    std::string expected;
};

TEST(Custom, PlacesWhatTheNotationSays) {
    for (const Row& row : std::initializer_list<Row>{
             {"win32", "int __usercall func@<ebx>(int x, int y@<esi>);", "stack +0; esi -> ebx"},
             {"win32", "int __userpurge f@<eax>(char a, int b@<ebp>, double c)",
              "stack +0; ebp; stack +4 -> eax, pops 12"},
             {"win32", "int __usercall f<eax>(int a<esi>, char<al>, int)", "esi; eax; stack +0 -> eax"},
             {"win32", "__int64 __usercall f@<edx:eax>(__int64 a@< ECX : EBX >)", "ebx, ecx -> eax, edx"},
             {"win32", "int __usercall f@<dx:ax>(_BYTE *@<edi>, _WORD@<cx>)", "edi; ecx -> eax, edx"},
             {"win32", "double __usercall f@<st0>(double a@<st1>, __int128 b@<xmm3>)", "st1; xmm3 -> st0"},
             {"win32", "float __usercall f@<xmm0>(float a@<eax>, int b@<xmm1>)", "eax; xmm1 -> xmm0"},
             {"win32", "void __usercall f(int@<eax>); void __usercall f(int a@<eax>) {}", "eax -> "},
             {"win32", "void __usercall f(int *__shifted(Foo, 4) a@<edi>, int b)", "edi; stack +0 -> "},
             {"win32", "K *__thiscall K::K(K *this, int a)", "ecx; stack +0 -> eax, pops 4"},
             {"win32", "double __usercall f(int a[4]@<edi>)", "edi -> st0"},
             {"win32", "int (__cdecl *__usercall f@<eax>(int a@<esi>))(int)", "esi -> eax"},
             {"win32", "void __usercall __noreturn f(int (__stdcall *a)(int, int)@<ecx>, int)", "ecx; stack +0 -> "},
             {"win32", "int __usercall f@<eax>(\n  Foo *a@<edx>) // x@<y>\n{\n  int v; // ebx@1\n  return g(v1);\n}",
              "edx -> eax"},
             {"win32", "int __userpurge n::K::m@<eax>(n::K *this@<esi>, int &a)", "esi; stack +0 -> eax, pops 4"},
             {"win32", "template <class, class> struct P; void __usercall f(P<int, P<int, int>> *@<edi>, int@<ebx>)",
              "edi; ebx -> "},
             {"win32", "struct S { int a[3]; }; struct S __usercall f(int a@<ebx>, int b)",
              "ebx; stack +4 -> &stack +0"},
             {"linux32", "struct S { int a, b; }; struct S __usercall f@<ecx:ebx>(int a)", "stack +0 -> ebx, ecx"},
             {"linux64", "int __userpurge f@<r10d>(char a@<sil>, long b, char c)",
              "rsi; stack +0; stack +8 -> r10, pops 16"},
             {"linux64", "struct K { ~K(); }; void __usercall f(K a@<rbx>, K b)", "&rbx; &stack +0 -> "},
             {"win64", "__int64 __usercall f@<rax>(__int64 a@<r12>, int b)", "r12; stack +32 -> rax"},
             {"armhf", "int __usercall f@<R4>(float a@<S1>, float b@<S0>, int c, double d, __int64 e@<R6:R5>)",
              "s1; s0; stack +0; stack +8; r5, r6 -> r4"},
             {"arm64", "int f@<W0>(__int128 a@<0:X2, 8:X1>, BOOL *b@<X8>, float c@<S9>)", "x2, x1; x8; v9 -> x0"},
             {"macos-arm64", "void __usercall f(char a, short b, int c@<w20>)", "stack +0; stack +2; x20 -> "},
             {"riscv64", "long __usercall f@<s2>(long a@<x9>, double b@<fs0>, int c)", "s1; fs0; stack +0 -> s2"},
         }) {
        EXPECT_EQ(summary(call_on(row.target, row.text)), row.expected) << row.text;
    }
}

TEST(Custom, RefusesWithTheCause) {
    for (const Row& row : std::initializer_list<Row>{
             {"win32", "void __usercall f(int a@<esp>)", "stack pointer"},
             {"win32", "void __usercall __spoils<esp> f(int a)", "stack pointer"},
             {"win32", "void __usercall f(char a@<al>, int@<eax>)", "parameter 2, 'int'"},
             {"win32", "__int64 __usercall f@<eax:eax>(int a)", "the result, 'long long'"},
             {"win32", "void __usercall f(double a@<eax>, int b)", "parameter 'a', 'double'"},
             {"win32", "int __usercall f@<al>()", "larger than its place"},
             {"win32", "int __usercall f@<edx:eax>()", "leaves a register"},
             {"win32", "void __usercall f@<eax>()", "void result"},
             {"win32", "void __usercall f(char a@<ah>)", "ah, bh"},
             {"win32", "void __usercall f(int a@<st0>)", "x87"},
             {"win32", "double __usercall f@<st1>()", "x87"},
             {"win32", "bool __usercall f@<zf>()", "is a flag"},
             {"win32", "void __usercall f(int a@<^0.4>)", "gives an offset"},
             {"win32", "void __usercall f(int a@<r8d>)", "such as x86_64"},
             {"win32", "void __usercall f(int a@<foo>)", "'@<foo>' is no register"},
             {"win32", "void __usercall f(int a@<>)", "names no register"},
             {"win32", "void __usercall f(int a@<eax>@<ebx>)", "twice"},
             {"win32", "void __usercall f(int a@<eax>); void __usercall f(int a@<ebx>);", "different places"},
             {"win32", "void __usercall f(float a@<xmm8>)", "absent"},
             {"win32", "void __usercall __spoils<eax, foo> f()", "no list of registers"},
             {"win32", "void __userpurge f(int a@<eax>, ...)", "variadic"},
             {"win32", "void __fastcall f(int a@<eax>)", "no other convention"},
             {"win32", "struct K { int __usercall m@<eax>(int a); };", "write `this` out"},
             {"win32", "struct K { ~K(); }; void __usercall f(K a@<eax>)", "must stay in memory"},
             {"win32", "void __usercall g(int a@<eax>); void f(__int128 a)", "no __int128"},
             {"linux64", "struct T { T(T &&); }; void __usercall f(T a@<xmm15>)", "one integer register"},
             {"linux64", "void __usercall f(char *a@<esi>)", "add the target win32"},
             {"linux64", "struct S { long a[3]; }; struct S __usercall f(long a@<rdi>)", "two values"},
             {"armhf", "void __usercall f(double a@<d1>, float b@<s3>)", "two values"},
             {"armhf", "void __usercall f(int a@<lr>)", "return address"},
             {"armhf", "void __userpurge f(int a)", "only on x86"},
             {"armel", "void __usercall f(float a@<s0>)", "absent"},
             {"macos-arm64", "void __usercall f(long a@<x18>)", "reserved"},
             {"arm64", "void __usercall f(__int128 a@<0:w0, 4:w1, 8:x2>)", "each part"},
             {"riscv64", "void __usercall f(long a@<tp>)", "reserved"},
         }) {
        const Call call = call_on(row.target, row.text);
        EXPECT_THAT(call.function.error, HasSubstr(row.expected)) << row.text;
    }
}

TEST(Custom, SettlesWhichRegistersSurvive) {
    for (const Row& row : std::initializer_list<Row>{
             {"win32", "int __usercall f@<ebx>(int a@<esi>)", "ebp edi / eax ecx edx ebx xmm0-xmm7"},
             {"win32", "int __usercall __spoils<ecx> f@<eax>(int a@<esi>)", "edx ebx ebp esi edi / eax ecx"},
             {"win32", "int __spoils<eax, bh> func(int x);", "ecx edx ebp esi edi / eax ebx"},
             {"win32", "void __stdcall __spoils<> f(int x);", "eax ecx edx ebx ebp esi edi / "},
             {"win32", "__int64 __spoils<cf,xmm2> f();", "ecx ebx ebp esi edi / eax edx xmm2"},
             {"arm64", "void __usercall __spoils<> f(float a@<s8>)", "x0-x15 x18-x29 v9-v15 / x16 x17 x30"},
             {"cortex-m4f", "float __usercall __spoils<r4> f@<s17>()", "r0-r3 r5-r11 d9-d15 / r4 r12 lr d8"},
         }) {
        const Call call = call_on(row.target, row.text);
        EXPECT_EQ(names(call.plan.facts.preserved, call) + " / " + names(call.plan.facts.scratch, call), row.expected);
    }
    EXPECT_THAT(call_on("win32", "void __usercall f(int a@<esi>, int b@<eax>)").function.notes,
                ElementsAre(HasSubstr("keeps esi:")));
}

TEST(Custom, ReadsBackEveryNameThatItWrites) {
    for (const Target& target : targets) {
        const Plan plan = plan_call(import_last("void f(void)", target.name)).plan;
        const RegisterSet all = plan.facts.preserved | plan.facts.scratch;
        const std::string list = fmt::format("{}", fmt::join(register_names(all, target.architecture), ", "));
        EXPECT_TRUE(parse_registers(list, target.architecture) == all) << list;
    }
    for (const char* text : {"", "eax:", ":eax", "eax ebx", "eax:ebx:ecx", "eax,", "xmm01", "rax"}) {
        EXPECT_FALSE(parse_place(text, Architecture::x86_32)) << text;
    }
}

TEST(Custom, KeepsNestedDeclarationsApart) {
    const Call call = call_on("win32",
                              "int **__usercall func16@<eax>(int *(__usercall *x)@<ebx>(int, long@<ecx>, int)@<esi>,"
                              " int *(*y)(int, long, int));");
    EXPECT_EQ(summary(call), "esi; stack +0 -> eax");
    const auto callback = [&](std::size_t index) {
        return summary(plan_call(*call.function.signature.params[index]->origin->callback));
    };
    EXPECT_EQ(callback(0), "stack +0; ecx; stack +4 -> ebx");
    EXPECT_EQ(callback(1), "stack +0; stack +4; stack +8 -> eax");
    EXPECT_EQ(summary(call_on("win32", "typedef int (__userpurge *F)@<edi>(int@<eax>, int);", {.names = {"F"}})),
              "eax; stack +0 -> edi, pops 4");
    EXPECT_EQ(summary(call_on("win32", "int __usercall g@<ebx>(int a@<esi>); int f(int a);")), "stack +0 -> eax");
}

TEST(Custom, PutsVariadicArgumentsOnTheStack) {
    const Call call = call_on("linux64", "int __usercall f@<eax>(char *a@<rbx>, ...)", {.varargs = "float, int"});
    EXPECT_EQ(summary(call), "rbx; stack +0; stack +8 -> rax");
    EXPECT_FALSE(call.plan.constant);
}

TEST(Custom, NamesTheFunctionAsItWasWritten) {
    const Call call = call_on("win32", "int __userpurge __spoils<ecx> f@<eax>(char *a@<esi>,\n   int b)");
    EXPECT_EQ(call.function.declaration, "int __userpurge __spoils<ecx> f@<eax>(char *a@<esi>, int b)");
    EXPECT_EQ(call.symbol, "_f");
    EXPECT_EQ(call.cxx_symbol, "");
    const std::string plain = "int __stdcall f(int (__usercall *p)@<ebx>(int@<ecx>))";
    EXPECT_EQ(import_last(plain, "win32").declaration, plain);
    EXPECT_EQ(call_on("win32", plain).symbol, "_f@4");
    const Declaration destructor = import_last("void __usercall K::~K(K *this@<eax>)", "linux32");
    EXPECT_EQ(destructor.declaration, "void __usercall K::~K(K *this@<eax>)");
    EXPECT_EQ(destructor.params.at(0).name, "this");
    EXPECT_EQ(destructor.link_name.text, "");
}

/// The compilers' own conventions are proven against the compilers, so they judge their imitations.
TEST(Custom, AgreesWithTheConventionsThatItCanImitate) {
    for (const Row& row : std::initializer_list<Row>{
             {"win32", "int __fastcall f(int a, int b, double c, int d)",
              "int __userpurge f@<eax>(int a@<ecx>, int b@<edx>, double c, int d)"},
             {"linux32", "__attribute__((regparm(3))) double f(long long a, int b, long double c)",
              "double __usercall f@<st0>(long long a@<edx:eax>, int b@<ecx>, long double c)"},
             {"linux32", "struct S { int a[3]; }; struct S f(short a)",
              "struct S { int a[3]; }; struct S __usercall f(short a)"},
             {"win64", "float f(int a, double b, int c, int d, char e, double g)",
              "float __usercall f@<xmm0>(int a@<ecx>, double b@<xmm1>, int c@<r8d>, int d@<r9d>, char e, double g)"},
             {"armel", "short f(char a, double b, int c, double d)",
              "short __usercall f@<r0>(char a@<r0>, double b@<r3:r2>, int c, double d)"},
             {"riscv64", "unsigned f(unsigned a, float b)",
              "unsigned __usercall f@<a0>(unsigned a@<a0>, float b@<fa0>)"},
         }) {
        const Call real = call_on(row.target, row.text);
        const Call imitation = call_on(row.target, row.expected);
        EXPECT_EQ(summary(imitation), summary(real));
        EXPECT_TRUE(compare_calls(real, imitation).is_compatible()) << row.text;
        EXPECT_TRUE(compare_calls(imitation, real).is_compatible()) << row.text;
    }
}

TEST(Custom, WorksInEveryFormat) {
    const std::string text = "double __userpurge f@<st0>(int a@<ebp>, double b@<st1>, long long c@<mm2>, int d)";
    for (const std::string format : {"text", "json", "svg", "html"}) {
        const Outcome explained = run_convoke({"explain", text, "--target", "win32", "--format", format});
        EXPECT_EQ(explained.status, 0) << explained.err;
        for (const char* word : {"userpurge", "st1", "mm2"}) EXPECT_THAT(explained.out, HasSubstr(word)) << format;
        const Outcome compared = run_convoke(
            {"diff", "double f(int, double, long long, int)", text, "--target", "win32", "--format", format});
        EXPECT_EQ(compared.status, 1) << compared.err;
        EXPECT_THAT(compared.out, HasSubstr("the callee reads ebp")) << format;
        if (format == "svg" || format == "html") {
            EXPECT_THAT(explained.out + compared.out, Not(HasSubstr("<ebp>")));
        }
    }
}

}  // namespace
}  // namespace convoke::testing
