// Expected places come from Microsoft's examples, or from the compilers' assembly.
#include <gtest/gtest.h>

#include <array>

#include "import/source.hpp"
#include "lower/placement.hpp"
#include "lower/rules.hpp"

namespace convoke::testing {
namespace {

constexpr Target msvc = *find_target("i686-windows-msvc");
constexpr Target msvc_clang = msvc.with(Compiler::clang);
constexpr Target mingw = *find_target("i686-windows-gnu");
constexpr Target mingw_clang = mingw.with(Compiler::clang);
constexpr Target linux_gcc = *find_target("i686-linux-gnu");
constexpr Target linux_clang = linux_gcc.with(Compiler::clang);
constexpr std::array everyone{msvc, msvc_clang, mingw, mingw_clang, linux_gcc, linux_clang};

std::string with_types(const char* source) {
    return std::string(
               "struct Big { int a, b, c; }; typedef int M64 __attribute__((vector_size(8)));"
               "typedef float M128 __attribute__((vector_size(16))); typedef float M256 "
               "__attribute__((vector_size(32)));"
               "typedef struct { M128 a[2]; } Hva2; typedef struct { M256 a[4]; } Hva4;") +
           source;
}

TEST(X86, FollowsGccOnBasesWithPaddingAndOnAlignedNothing) {
    expect_placements(mingw,
                      {
                          {"struct B { int a; bool b; B() = default; }; struct R : B {}; R f()", "() -> eax edx"},
                          {"struct B { int a; private: bool b; }; struct R : B {}; R f()", "() -> &+0"},
                          {"struct B { short a; bool b = true; }; struct R : B {}; R f()", "() -> &+0"},
                      });
    const std::string nothing = "struct Z { __float128 m[0]; };";
    EXPECT_EQ(call_of(mingw, nothing + "int __fastcall f(long long, struct Z, int)").plan.callee_pops, 20U);
    EXPECT_EQ(call_of(mingw, nothing + "int __stdcall f(long long, struct Z, int)").plan.callee_pops, 12U);
}

TEST(X86, PlacesWhatAllCompilersAgreeOn) {
    for (const Target& target : everyone) {
        expect_placements(
            target, {
                        {"int f(int, int, int, int, int, int, int)", "(+0, +4, +8, +12, +16, +20, +24) -> eax"},
                        {"int __stdcall reset(void *, int)", "(+0, +4) -> eax, pops 8"},
                        {"long long __stdcall cb(int, long long, int)", "(+0, +4, +12) -> eax edx, pops 16"},
                        {"double __fastcall f(int, int, int, int)", "(ecx, edx, +0, +4) -> st0, pops 8"},
                        {"void __fastcall f(float, char, short)", "(+0, ecx, edx) -> -, pops 4"},
                        {"int __fastcall hit(void *self, void *unused, int n)", "(ecx, edx, +0) -> eax, pops 4"},
                        {"void __thiscall f(int, int)", "(ecx, +0) -> -, pops 4"},
                        {"void __thiscall f(double, int)", "(+0, ecx) -> -, pops 8"},
                        {"int __attribute__((regparm(1), stdcall)) u(void *, int)", "(eax, +0) -> eax, pops 4"},
                        {"int __attribute__((regparm(1))) u(void *, int)", "(eax, +0) -> eax"},
                        {"int __attribute__((regparm(3))) f(int, long long, int)", "(eax, edx ecx, +0) -> eax"},
                        {"int __stdcall f(int, ...)", "(+0, +4) -> eax", "int"},
                        {"int __fastcall f(int, ...)", "(+0, +4) -> eax", "int"},
                        {"int f(const char *, ...)", "(+0, +4, +12, +20, +24) -> eax", "float, double, int, char"},
                        {"struct K { static int m(int); }", "(+0) -> eax"},
                        {"struct K { int __stdcall m(int); }", "(+0, +4) -> eax, pops 8"},
                        {"struct K { int m(int, ...); }", "(+0, +4) -> eax"},
                        {"void __pascal f(int, int)", "(+4, +0) -> -, pops 8"},
                        {"void __register f(int, int, int, int, int)", "(eax, edx, ecx, +4, +0) -> -, pops 8"},
                        {with_types("int __register f(struct Big, int)"), "(&eax, edx) -> eax"},
                        {with_types("int __pascal f(struct Big, int)"), "(&+4, +0) -> eax, pops 8"},
                        {with_types("struct Big __pascal f(int)"), "(+4) -> &+0, pops 8"},
                        {with_types("struct Big __register f(int, double)"), "(eax, +0) -> &edx, pops 8"},
                    });
    }
}

TEST(X86, PlacesMethodsByThePlatform) {
    for (const Target& target : everyone) {
        const bool is_windows = target.system == System::windows;
        expect_placements(target,
                          {{"struct K { int m(int); }", is_windows ? "(ecx, +0) -> eax, pops 4" : "(+0, +4) -> eax"}});
    }
    expect_placements(msvc, {{"struct K { __stdcall K(int); }", "(ecx, +0) -> eax, pops 4"}});
    expect_placements(mingw, {{"struct K { K(int); }", "(ecx, +0) -> -, pops 4"},
                              {"struct K { int __attribute__((regparm(2))) m(int); }", "(eax, edx) -> eax"}});
}

struct Disagreement {
    const char* source;
    const char* gcc;
    const char* clang;
    /// Null where there is no Plan for MSVC.
    const char* msvc;
};

TEST(X86, FollowsEachCompilerOnEitherSystem) {
    const Disagreement table[] = {
        {"int __fastcall f(long long, int, int)", "(+0, +8, +12) -> eax, pops 16", "(+0, ecx, edx) -> eax, pops 8",
         "(+0, ecx, edx) -> eax, pops 8"},
        {"struct S { int x; }; int __fastcall f(struct S, int, int)", "(+0, edx, +4) -> eax, pops 8",
         "(+0, edx, +4) -> eax, pops 8", "(+0, ecx, edx) -> eax, pops 4"},
        {"struct S { char x; }; void __fastcall f(struct S, int)", "(+0, edx) -> -, pops 4", "(+0, ecx) -> -, pops 4",
         "(+0, ecx) -> -, pops 4"},
        {"struct Big __fastcall f(int, int)", "(edx, +0) -> &ecx, pops 4", "(ecx, edx) -> &+0, pops 4",
         "(ecx, edx) -> &+0, pops 4"},
        {"void __thiscall f(long long, int)", "(+0, +8) -> -, pops 12", "(ecx +0, +4) -> -, pops 8",
         "(ecx +0, +4) -> -, pops 8"},
        {"void __attribute__((regparm(3))) f(long double, int)", "(+0, eax) -> -", "(+0, +12) -> -", nullptr},
        {"void __attribute__((regparm(3))) f(_Complex float, int)", "(+0, eax) -> -", "(eax edx, ecx) -> -",
         "(+0, eax) -> -"},
        {"struct H { int v; ~H(); }; void f(H, int)", "(&&+0, +4) -> -", "(&&+0, +4) -> -", "(new +0, +4) -> -"},
        {"class E {}; void f(E, int)", "(+0, +4) -> -", "(-, +0) -> -", "(+0, +4) -> -"},
        {"struct alignas(8) O { int x; }; void f(O, int)", "(+0, +8) -> -", "(+0, +8) -> -", "(&+0, +4) -> -"},
        {"struct W { M128 v; }; void f(int, struct W, int)", "(+0, +16, +32) -> -", "(+0, +4, +20) -> -",
         "(+0, +4, +20) -> -"},
        {"void f(M128, M128, M128, M128, int)", "(xmm0, xmm1, xmm2, +0, +16) -> -", "(xmm0, xmm1, xmm2, +0, +16) -> -",
         "(xmm0, xmm1, xmm2, &+0, +4) -> -"},
        {"M64 f(int, M64)", "(+0, mm0) -> mm0", "(+0, +4) -> xmm0", "(+0, xmm0) -> xmm0"},
        {"struct alignas(8) O { double x; ~O(); }; struct M { alignas(8) int x; ~M(); }; void f(O, M)",
         "(&&+0, &&+4) -> -", "(&&+0, &&+4) -> -", "(&&+0, new +4) -> -"},
        {"void f(int, __float128)", "(+0, +16) -> -", "(+0, +4) -> -", nullptr},
    };
    for (const Disagreement& line : table) {
        for (const Target& target : everyone) {
            const char* expected = target.compiler == Compiler::gcc ? line.gcc : line.clang;
            if (target.cxx_abi == CxxAbi::microsoft) expected = line.msvc;
            if (expected != nullptr) expect_placements(target, {{with_types(line.source), expected}});
        }
    }
}

TEST(X86, ClangTakesApartOnlyWhatCCouldDeclare) {
    const std::string with_method = "struct S { int i; void m(); }; void __fastcall f(S, int)";
    const std::string padded = "union U { _Alignas(8) int i; float f; }; void f(union U, int)";
    expect_placements(mingw, {{with_method, "(+0, edx) -> -, pops 4"}, {padded, "(+0, +8) -> -"}});
    expect_placements(mingw_clang, {{with_method, "(+0, ecx) -> -, pops 4"}, {padded, "(+0, +4) -> -"}});
    expect_placements(msvc, {{with_method, "(+0, ecx) -> -, pops 4"}, {padded, "(&+0, +4) -> -"}});
}

TEST(X86, ReturnsStructsAsEachPlatformDoes) {
    const std::string one = "struct One { float v; }; struct One get(struct One *)";
    const std::string size = "struct Size { float w, h; }; struct View { Size __stdcall size(); }";
    const std::string odd = "struct S { char a[3], b; }; struct S f(void)";
    const std::string thiscall = with_types("struct Big __thiscall f(int, int)");
    const std::string variadic = with_types("struct Big __fastcall f(int, ...)");
    const std::string small = "struct S { short a, b; }; struct S __register f(int)";
    expect_placements(msvc,
                      {{one, "(+0) -> eax"},
                       {size, "(+0) -> &+4, pops 8"},
                       {"struct Size { float w, h; }; struct Size __stdcall size(void *)", "(+0) -> eax edx, pops 4"},
                       {odd, "() -> &+0"},
                       {thiscall, "(ecx, +4) -> &+0, pops 8"},
                       {small, "(eax) -> eax"}});
    for (const Target& target : {mingw, mingw_clang}) {
        expect_placements(target, {{one, "(+0) -> st0"},
                                   {size, "(+0) -> eax edx, pops 4"},
                                   {odd, "() -> &+0"},
                                   {thiscall, "(+0, +4) -> &ecx, pops 8"}});
    }
    expect_placements(linux_gcc, {{one, "(+4) -> &+0, pops 4"},
                                  {thiscall, "(+0, +4) -> &ecx, pops 8"},
                                  {variadic, "(+4) -> &+0"},
                                  {small, "(eax) -> &edx"}});
    expect_placements(linux_clang, {{thiscall, "(ecx, +4) -> &+0, pops 8"}, {variadic, "(+4) -> &+0, pops 4"}});
}

TEST(X86, AlignsAUnionOfVectorsAsEachCompilerDoes) {
    const std::string source = with_types("union U { M64 v; }; struct S { int n; union U u; }; void f(struct S, int)");
    expect_placements(linux_gcc, {{source, "(+0, +12) -> -"}});
    expect_placements(linux_clang, {{source, "(+0, +16) -> -"}});
}

TEST(Vectorcall32, PlacesMicrosoftsExamples) {
    expect_placements(
        msvc,
        {
            {"void __vectorcall f(int, double, float, int)", "(ecx, xmm0, xmm1, edx) -> -"},
            {with_types("Hva2 __vectorcall mix(int, Hva2, M128)"), "(ecx, xmm1 xmm2, xmm0) -> xmm0 xmm1"},
            {with_types("M128 __vectorcall f(M128, M128, M256, M128, M256)"), "(xmm0, xmm1, ymm2, xmm3, ymm4) -> xmm0"},
            {with_types("M256 __vectorcall f(int, M128, int, M128, M256, float, int)"),
             "(ecx, xmm0, edx, xmm1, ymm2, xmm3, +0) -> ymm0, pops 4"},
            {with_types("M128 __vectorcall f(int, Hva2, int, int, int)"),
             "(ecx, xmm0 xmm1, edx, +0, +4) -> xmm0, pops 8"},
            {with_types("float __vectorcall f(int, float, Hva4, M128, int)"),
             "(ecx, xmm0, ymm2 ymm3 ymm4 ymm5, xmm1, edx) -> xmm0"},
            {with_types("int __vectorcall f(int, Hva2, int, Hva4, int)"),
             "(ecx, xmm0 xmm1, edx, ymm2 ymm3 ymm4 ymm5, +0) -> eax, pops 4"},
            {with_types("Hva4 __vectorcall f(Hva2, Hva4, M256, Hva2)"),
             "(xmm1 xmm2, &ecx, ymm0, xmm3 xmm4) -> ymm0 ymm1 ymm2 ymm3"},
        });
}

TEST(X86, WeighsMicrosoftsDocumentsAgainstClang) {
    const std::string mixed = "struct M { int n; float f; }; void __vectorcall f(struct M)";
    const std::string member = "struct K {}; void __fastcall f(int K::*)";
    expect_placements(msvc_clang, {{mixed, "(+0 xmm0) -> -, pops 4"}, {member, "(+0) -> -, pops 4"}});
    expect_placements(msvc, {{mixed, "(+0) -> -, pops 8"},
                             {member, "(ecx) -> -"},
                             {"struct S { int n; }; void __vectorcall f(struct S)", "(+0) -> -, pops 4"},
                             {"void __vectorcall f(float, float, float, float, float, float, float)",
                              "(xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, +0) -> -, pops 4"}});
}

TEST(X86, RefusesWhatNoCompilerDefines) {
    expect_placements(mingw, {{"void __vectorcall f(int)", "GCC has no vectorcall; pass the compiler clang"},
                              {"void __clrcall f(int)", "pick another, or a target"},
                              {"void __pascal f(int, ...)", "remove its keyword"},
                              {"void __register f(_Complex float)", "pass a pointer or a plain struct"},
                              {"struct K { void __pascal m(); }", "declare a plain function"}});
    expect_placements(linux_clang, {{"void __vectorcall f(long double)", "use double"}});
}

TEST(X86, RefusesWhatItCannotPlace) {
    expect_placements(msvc, {{"void __attribute__((regparm(2))) f(long double)", "Use double."}});
    expect_placements(msvc.with(Compiler::clang),
                      {{"struct O { O(const O &); };\n#pragma pack(1)\nunion U { short none[0]; }; void f(O, U)",
                        "give it a member"}});
    const std::string base = "struct E {}; struct B { double d; char c; [[no_unique_address]] E e; };";
    expect_placements(linux_gcc, {{base + "struct D : B { char x; }; void f(D, int)", "Pass a pointer to it."},
                                  {base + "struct D : B { int x; }; void f(D, int)", "(+0, +16) -> -"}});
}

TEST(X86, ExplainsClrcallWithoutPlaces) {
    const Call call = call_of(msvc, "int __clrcall f(int, double)");
    EXPECT_FALSE(call.plan.facts.is_native);
    EXPECT_EQ(call.plan.facts.push_order, PushOrder::left_to_right);
    EXPECT_EQ(call.plan.params[1].rule, Rule::clr_evaluation_stack);
    EXPECT_EQ(call.plan.params[1].piece_count, 0);
    EXPECT_EQ(call.plan.result.rule, Rule::clr_result);
    EXPECT_EQ(call.symbol, "");
    EXPECT_EQ(call.c_symbol, "");
}

TEST(X86, SaysWhenAVariadicFunctionDropsItsKeyword) {
    for (const char* keyword : {"__stdcall", "__fastcall", "__attribute__((regparm(2)))"}) {
        const Call call = call_of(mingw, std::string("int ") + keyword + " f(int, ...)");
        EXPECT_TRUE(call.plan.keyword_ignored) << keyword;
        EXPECT_EQ(call.plan.convention, Convention::x86_cdecl) << keyword;
    }
}

TEST(X86, AppliesTheDefaultConventionToPlainFunctionsOnly) {
    const auto convention_of = [](const char* source) {
        const Source text{.text = source, .default_convention = Convention::x86_stdcall};
        return plan_call(import_source(text, {}, msvc).back()).plan.convention;
    };
    EXPECT_EQ(convention_of("int f(int)"), Convention::x86_stdcall);
    EXPECT_EQ(convention_of("int __cdecl f(int)"), Convention::x86_cdecl);
    EXPECT_EQ(convention_of("int f(int, ...)"), Convention::x86_cdecl);
    EXPECT_EQ(convention_of("int main(int, char **)"), Convention::x86_cdecl);
    EXPECT_EQ(convention_of("struct K { int m(int); }"), Convention::x86_thiscall);
    EXPECT_EQ(convention_of("struct K { static int m(int); }"), Convention::x86_stdcall);
}

TEST(X86, DecoratesNames) {
    struct Name {
        Target target;
        std::string source;
        const char* symbol;
    };
    const Name table[] = {
        {msvc, "int f(int)", "_f"},
        {msvc, "unsigned long __stdcall sum(unsigned long, const void *, unsigned)", "_sum@12"},
        {msvc, "long long __stdcall cb(int, long long, int)", "_cb@16"},
        {msvc, "void __stdcall f(char, double)", "_f@12"},
        {msvc, with_types("struct Big __stdcall f(int)"), "_f@4"},
        {msvc, "void __stdcall f(int, ...)", "_f"},
        {msvc, "void __fastcall f(int, int, int, int)", "@f@16"},
        {mingw, "int __fastcall f(long long, int, int)", "@f@16"},
        {msvc, "void __vectorcall f(int, double, float, int)", "f@@20"},
        {msvc, with_types("Hva2 __vectorcall mix(int, Hva2, M128)"), "mix@@52"},
        {mingw, "int __attribute__((regparm(1), stdcall)) u(void *, int)", "_u@8"},
        {msvc, "void __pascal Draw(int)", "DRAW"},
        {msvc, "extern \"C++\" int f()", "?f@@YAHXZ"},
        {msvc, "extern \"C++\" int __stdcall f()", "?f@@YGHXZ"},
        {msvc, "struct K { int m(int); }", "?m@K@@QAEHH@Z"},
        {linux_gcc, "struct K { int m(int); }", "_ZN1K1mEi"},
        {linux_gcc, "extern \"C++\" int __stdcall f()", "_Z1fv"},
        {linux_gcc, "void __fastcall f(int)", "f"},
    };
    for (const Name& name : table) EXPECT_EQ(call_of(name.target, name.source).symbol, name.symbol) << name.source;
}

}  // namespace
}  // namespace convoke::testing
