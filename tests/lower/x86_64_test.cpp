// Expected places come from the ABI documents' examples, or from the compilers' assembly.
#include <gtest/gtest.h>

#include <array>

#include "lower/lower.hpp"
#include "lower/placement.hpp"
#include "lower/rules.hpp"

namespace convoke::testing {
namespace {

constexpr Target linux_gcc = *find_target("x86_64-linux-gnu");
constexpr Target linux_clang = linux_gcc.with(Compiler::clang);
constexpr Target macos = *find_target("x86_64-apple-macos");
constexpr Target msvc = *find_target("x86_64-windows-msvc");
constexpr Target mingw = *find_target("x86_64-windows-gnu");

std::string with_vectors(const char* source) {
    return std::string(
               "typedef long long M64 __attribute__((vector_size(8))); typedef float M128 "
               "__attribute__((vector_size(16)));"
               "typedef float M256 __attribute__((vector_size(32))); typedef float M512 "
               "__attribute__((vector_size(64)));") +
           source;
}

TEST(SystemV, PlacesC) {
    for (const Target& target : {linux_gcc, linux_clang, macos}) {
        expect_placements(
            target,
            {
                {"int f(int, int, int, int, int, int, int)", "(rdi, rsi, rdx, rcx, r8, r9, +0) -> rax"},
                {"struct S { long a, b; }; struct S f(struct S)", "(rdi rsi) -> rax rdx"},
                {"struct S { long a, b, c; }; struct S f(struct S, int)", "(+0, rsi) -> &rdi"},
                {"struct V2 { float x, y; } pos(void)", "() -> xmm0"},
                {"struct V4 { float a, b, c, d; } box(void)", "() -> xmm0 xmm1"},
                {"struct Tag { short id; double w; }; void put(long, long, long, long, long, float, struct Tag)",
                 "(rdi, rsi, rdx, rcx, r8, xmm0, r9 xmm1) -> -"},
                {"union Num { double d; int i; }; union Fp { double d; float f; }; void set(union Num, union Fp)",
                 "(rdi, xmm0) -> -"},
                {"_Complex long double f(long double, _Complex float)", "(+0, xmm0) -> st0 st1"},
                {"struct __attribute__((packed)) S { char c; int i; }; void f(struct S, int)", "(+0, rdi) -> -"},
                {"struct E {}; struct E f(struct E, int)", "(-, rdi) -> -"},
                {with_vectors("M256 f(M128, M256, M512)"), "(xmm0, ymm1, zmm2) -> ymm0"},
                {"int say(const char *, ...)", "(rdi, xmm0) -> rax, al 1", "double"},
                {"int say(const char *, ...)", "(rdi, xmm0, xmm1, rsi, rdx) -> rax, al 2", "float, double, int, char"},
                {"struct S { char *p[4]; }; int say(const char *, ...)", "(rdi, +0) -> rax, al 0", "struct S"},
                {with_vectors("void f(int, ...)"), "(rdi, +0, xmm0) -> -, al 1", "M256, M128"},
            });
    }
}

TEST(SystemV, PlacesClasses) {
    expect_placements(linux_gcc, {
                                     {"struct H { long v; ~H(); }; H acquire(int n)", "(rsi) -> &&rdi"},
                                     {"struct H { long v; ~H() = default; }; H acquire(int n)", "(rdi) -> rax"},
                                     {"struct H { long v; H(int); }; void f(H)", "(rdi) -> -"},
                                     {"struct H { long v; H(const H &); }; void f(H)", "(&&rdi) -> -"},
                                     {"struct H { long v; H(H &&); }; void f(H)", "(&&rdi) -> -"},
                                     {"struct H { long v; H(const H &) = delete; }; void f(H)", "(&&rdi) -> -"},
                                     {"struct B { long a[3]; }; struct K { B m(int); };", "(rsi, rdx) -> &rdi"},
                                     {"struct K; void f(void (K::*)(), int K::*)", "(rdi rsi, rdx) -> -"},
                                 });
}

struct Disagreement {
    std::string source;
    std::string by_gcc;
    std::string by_clang;
    std::string varargs{};
};

void expect_disagreements(const Target& target, std::initializer_list<Disagreement> table) {
    for (const Disagreement& row : table) {
        expect_placements(target, {{row.source, row.by_gcc, row.varargs}});
        expect_placements(target.with(Compiler::clang), {{row.source, row.by_clang, row.varargs}});
    }
}

TEST(SystemV, GccAndClangDisagree) {
    expect_disagreements(
        linux_gcc, {
                       {"void acc(long, long, long, long, long, __int128, long)",
                        "(rdi, rsi, rdx, rcx, r8, +0, r9) -> -", "(rdi, rsi, rdx, rcx, r8, +0, +16) -> -"},
                       {"struct S { float f; int : 8; }; void f(struct S)", "(rdi) -> -", "(xmm0) -> -"},
                       {"union U { float f; char : 0; }; void f(union U)", "(rdi) -> -", "(xmm0) -> -"},
                       {"struct S { float f; int none[0]; }; void f(struct S)", "(rdi) -> -", "(xmm0) -> -"},
                       {"struct S { long n; char text[]; }; void f(struct S)", "(rdi) -> -", "(+0) -> -"},
                       {with_vectors("union U { M256 v; float f[8]; }; void f(union U)"), "(+0) -> -", "(ymm0) -> -"},
                       {with_vectors("void f(M256, ...)"), "(ymm0) -> -, al 1", "(+0) -> -, al 0"},
                       {"typedef double V __attribute__((vector_size(8))); V f(void)", "() -> &rdi", "() -> xmm0"},
                       {"struct [[clang::trivial_abi]] H { long v; ~H(); }; void f(H)", "(&&rdi) -> -", "(rdi) -> -"},
                   });
}

TEST(SystemV, AppleKeepsOlderRules) {
    const std::string mixed = "union U { long double d; int i; }; void f(union U)";
    expect_placements(linux_clang, {{mixed, "(+0) -> -"}, {with_vectors("void f(M64)"), "(xmm0) -> -"}});
    expect_placements(macos, {{mixed, "(rdi xmm0) -> -"}, {with_vectors("void f(M64)"), "(rdi) -> -"}});
}

TEST(Win64, PlacesC) {
    for (const Target& target : {msvc, mingw}) {
        expect_placements(target,
                          {
                              {"void f(int, int, int, int, int, int)", "(rcx, rdx, r8, r9, +32, +40) -> -"},
                              {"void f(int, double, int, float, int, float)", "(rcx, xmm1, r8, xmm3, +32, +40) -> -"},
                              {with_vectors("struct C { int i[3]; }; void f(M64, M128, struct C, float, M128, M128)"),
                               "(rcx, &rdx, &r8, xmm3, &+32, &+40) -> -"},
                              {with_vectors("M128 f(float, double, int, M64)"), "(xmm0, xmm1, r8, r9) -> xmm0"},
                              {"struct S { int j, k, l; } f(int, double, int, float)", "(rdx, xmm2, r9, +32) -> &rcx"},
                              {"struct Rgb { char r, g, b; }; struct Rgb dim(struct Rgb, int)", "(&rdx, r8) -> &rcx"},
                              {"struct V2 { float x, y; } pos(void)", "() -> rax"},
                              {"struct V4 { float a, b, c, d; } box(void)", "() -> &rcx"},
                              {"int say(const char *, double)", "(rcx, xmm1) -> rax"},
                              {"int say(const char *, ...)", "(rcx, xmm1 rdx) -> rax", "double"},
                              {"__int128 f(__int128)", "(&rcx) -> xmm0"},
                          });
    }
}

TEST(Win64, MicrosoftAndMingwDisagree) {
    const std::string size = "struct Size { float w, h; }; struct View { Size __stdcall size(); };";
    const std::string handle = "struct H { int v; ~H(); }; void f(H)";
    const std::string built = "struct B { int v; B(); }; B f()";
    expect_placements(msvc, {{size, "(rcx) -> &rdx"},
                             {handle, "(rcx) -> -"},
                             {built, "() -> &&rcx"},
                             {"struct K { K(int); };", "(rcx, rdx) -> rax"},
                             {"long double f(long double)", "(xmm0) -> xmm0"}});
    expect_placements(mingw, {{size, "(rcx) -> rax"},
                              {handle, "(&&rcx) -> -"},
                              {built, "() -> rax"},
                              {"struct K { K(int); };", "(rcx, rdx) -> -"},
                              {"long double f(long double)", "(&rdx) -> &rcx"}});
    EXPECT_EQ(call_of(msvc, handle).plan.params[0].destroyed_by, Side::callee);
    EXPECT_EQ(call_of(mingw, handle).plan.params[0].destroyed_by, Side::caller);
}

TEST(Win64, GccAndClangDisagree) {
    expect_disagreements(
        mingw, {
                   {"void f(double, ...)", "(xmm0) -> -", "(xmm0 rcx) -> -"},
                   {"_Float16 f(_Float16)", "(rcx) -> rax", "(xmm0) -> xmm0"},
                   {"typedef int V __attribute__((vector_size(8))); V f(V)", "(rcx) -> rax", "(&rcx) -> xmm0"},
                   {with_vectors("M256 f(void)"), "() -> &rcx", "() -> ymm0"},
                   {"struct S { int n; char text[]; }; void f(struct S)", "(rcx) -> -", "(&rcx) -> -"},
                   {"struct E {}; void f(int, int, int, int, E, int)", "(rcx, rdx, r8, r9, -, +32) -> -",
                    "(rcx, rdx, r8, r9, +32, +40) -> -"},
                   {"void f(__float128)", "(&rcx) -> -", "pass a pointer to it"},
                   {"__attribute__((sysv_abi)) long double f(int)", "(rdi) -> st0", "(rsi) -> &rdi"},
               });
    expect_disagreements(linux_gcc, {{"__attribute__((ms_abi)) long double f(void)", "() -> &rcx", "() -> st0"}});
}

TEST(Win64, Vectorcall) {
    const auto source = [](const char* function) {
        return with_vectors("typedef struct { M128 a[2]; } Two; typedef struct { M256 a[4]; } Four;") + function;
    };
    expect_placements(msvc, {
                                {source("M256 __vectorcall f(int, M128, int, M128, M256, float, int)"),
                                 "(rcx, xmm1, r8, xmm3, ymm4, xmm5, +48) -> ymm0"},
                                {source("float __vectorcall f(int, float, Four, M128, int)"),
                                 "(rcx, xmm1, ymm0 ymm2 ymm4 ymm5, xmm3, +32) -> xmm0"},
                                {source("Four __vectorcall f(Two, Four, M256, Two)"),
                                 "(xmm0 xmm1, &rdx, ymm2, xmm3 xmm4) -> ymm0 ymm1 ymm2 ymm3"},
                                {source("Two __vectorcall mix(int, Two, M128)"), "(rcx, xmm0 xmm1, xmm2) -> xmm0 xmm1"},
                            });
    EXPECT_EQ(call_of(msvc, source("Two __vectorcall mix(int, Two, M128)")).symbol, "mix@@56");
}

TEST(X86_64, KeywordsPickTheConvention) {
    expect_placements(linux_gcc, {{"__attribute__((ms_abi)) void f(int, double)", "(rcx, xmm1) -> -"}});
    expect_placements(mingw, {{"__attribute__((sysv_abi)) void f(int, double)", "(rdi, xmm0) -> -"}});
    for (const char* keyword : {"__stdcall", "__fastcall", "__thiscall"}) {
        const Call call = call_of(msvc, std::string("int ") + keyword + " f(void *, int)");
        EXPECT_EQ(placement_of(call), "(rcx, rdx) -> rax");
        EXPECT_TRUE(call.plan.keyword_ignored) << keyword;
    }
    EXPECT_FALSE(call_of(msvc, "int __clrcall f(int)").plan.facts.is_native);
    EXPECT_FALSE(call_of(mingw, "int __vectorcall f(int)").is_lowered());
}

TEST(X86_64, StackBytesEndAtTheLastSlot) {
    EXPECT_EQ(call_of(msvc, "void f(void)").plan.stack_bytes, 32U);
    EXPECT_EQ(call_of(msvc, "void f(int, int, int, int, char)").plan.stack_bytes, 40U);
    EXPECT_EQ(call_of(linux_gcc, "void f(int, int, int, int, int, int)").plan.stack_bytes, 0U);
    EXPECT_EQ(call_of(linux_gcc, "struct S { char c[17]; }; void f(struct S)").plan.stack_bytes, 24U);
}

TEST(EveryTarget, RefusesWhatCannotTravel) {
    const Type nothing{};
    const Type byte = scalar_type(Kind::unsigned_integer, 1, 1);
    const Type array{
        .kind = Kind::array, .size = limits::bytes / 2 + 1, .count = limits::bytes / 2 + 1, .element = &byte};
    const Field field{.type = &array};
    const Type huge{.kind = Kind::struct_type, .size = array.size, .fields = {&field, 1}};
    const Field byte_field{.type = &byte};
    const Type crowded{.kind = Kind::union_type, .size = 1, .fields = {&byte_field, 1}, .members = limits::members};
    for (const Target& target : targets) {
        const auto refusal = [&](const Type& result, const std::vector<const Type*>& params) {
            std::vector<Value> values(params.size());
            Plan plan{.params = values};
            const Signature signature{&result, params, static_cast<std::uint32_t>(params.size())};
            return lower(signature, target, plan).value_or(Refusal{Rule::none}).reason;
        };
        EXPECT_EQ(refusal(nothing, {&nothing}), Rule::void_parameter);
        EXPECT_EQ(refusal(nothing, {&array}), Rule::array_by_value);
        EXPECT_EQ(refusal(array, {}), Rule::array_by_value);
        EXPECT_EQ(refusal(huge, {&huge}), Rule::none);
        EXPECT_EQ(refusal(nothing, {&huge, &huge}), Rule::too_many_bytes);
        EXPECT_EQ(refusal(nothing, std::vector(4, &crowded)), Rule::none);
        EXPECT_EQ(refusal(nothing, std::vector(5, &crowded)), Rule::too_many_members);
        EXPECT_EQ(refusal(nothing, std::vector(limits::parameters, &byte)), Rule::none);
        EXPECT_EQ(refusal(nothing, std::vector(limits::parameters + 1, &byte)), Rule::too_many_parameters);
    }
}

TEST(EveryRule, HasAShortReasonAndASource) {
#define CONVOKE_RULE(id, reason, source) Rule::id,
    for (const Rule rule : {
#include "lower/rules/all.def"
         }) {
        const RuleText& text = describe(rule);
        EXPECT_TRUE(!text.reason.empty() && text.reason.size() <= 72 && !text.source.empty()) << text.id;
    }
#undef CONVOKE_RULE
}

}  // namespace
}  // namespace convoke::testing
