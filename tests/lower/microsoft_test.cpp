// Where Microsoft's compiler is known to differ from Clang 19. Each test names the report that shows its output.
#include <gtest/gtest.h>

#include "lower/placement.hpp"

namespace convoke::testing {
namespace {

struct Difference {
    const char* target;
    std::string source;
    std::string msvc;
    std::string clang;
};

void expect_differences(const std::string& types, std::initializer_list<Difference> table) {
    for (const Difference& row : table) {
        const Target& target = *find_target(row.target);
        expect_placements(target, {{types + row.source, row.msvc}});
        expect_placements(target.with(Compiler::clang), {{types + row.source, row.clang}});
    }
}

constexpr const char* on_x86 = "i686-windows-msvc";
constexpr const char* on_x64 = "x86_64-windows-msvc";
constexpr const char* on_arm64 = "aarch64-windows-msvc";
constexpr const char* intrinsic_types =
    "typedef float M128 __attribute__((vector_size(16), aligned(16)));"
    "typedef long long M64 __attribute__((vector_size(8), aligned(8)));";

// https://github.com/llvm/llvm-project/issues/104 and https://github.com/llvm/llvm-project/pull/157365
TEST(Msvc, AMethodReturnsAVectorThroughAPointer) {
    expect_differences(
        intrinsic_types,
        {
            {on_x64, "struct K { M128 m(int); };", "(rcx, r8) -> &rdx", "(rcx, rdx) -> xmm0"},
            {on_x86, "struct K { M128 m(int); };", "(ecx, +4) -> &+0, pops 8", "(ecx, +0) -> xmm0, pops 4"},
            {on_x86, "struct K { M128 __cdecl m(); };", "(+0) -> &+4", "(+0) -> xmm0"},
            {on_x64, "struct K { M64 __vectorcall m(); };", "(rcx) -> &rdx", "(rcx) -> rax"},
            {on_x64, "struct K { M128 __vectorcall m(); };", "(rcx) -> xmm0", "(rcx) -> xmm0"},
            {on_x64, "struct K { static M128 m(); };", "() -> xmm0", "() -> xmm0"},
            {on_arm64, "struct K { M128 m(); };", "(x0) -> v0", "(x0) -> v0"},
        });
}

// https://github.com/llvm/llvm-project/issues/63417 and https://github.com/llvm/llvm-project/pull/203925
TEST(Msvc, VectorcallReturnsAClassOfVectorsInRegisters) {
    expect_differences(
        std::string(intrinsic_types) +
            "struct Row { M128 v; }; class Rows : Row { M128 w; Rows(int); };"
            "struct Point { Point(); float x, y, z; }; struct Copied { Copied(const Copied &); M128 v; };",
        {
            {on_x64, "Rows __vectorcall f(int)", "(rcx) -> xmm0 xmm1", "(rdx) -> &&rcx"},
            {on_x86, "Rows __vectorcall f(int)", "(ecx) -> xmm0 xmm1", "(edx) -> &&ecx"},
            {on_x64, "Point __vectorcall f()", "() -> xmm0 xmm1 xmm2", "() -> &&rcx"},
            {on_x64, "Point f()", "() -> &&rcx", "() -> &&rcx"},
            {on_x64, "Copied __vectorcall f()", "() -> &&rcx", "() -> &&rcx"},
            {on_x64, "struct K { Rows __vectorcall m(); };", "(rcx) -> &&rdx", "(rcx) -> &&rdx"},
        });
}

// https://github.com/llvm/llvm-project/issues/63360
TEST(Msvc, ADeletedCopyConstructorLeavesAResultInRegisters) {
    expect_differences(
        "template <class T> struct Pinned { T value; Pinned(const Pinned &) = delete; };",
        {
            {on_x64, "Pinned<int> f(Pinned<int>)", "(&&rcx) -> rax", "(&&rdx) -> &&rcx"},
            {on_x86, "Pinned<int> f()", "() -> eax", "() -> &&+0"},
            {on_arm64, "Pinned<double> f(Pinned<double>)", "(&&x0) -> x0", "(&&x1) -> &&x0"},
            {on_x64, "struct K { Pinned<int> m(); };", "(rcx) -> &&rdx", "(rcx) -> &&rdx"},
            {on_x64, "struct S { int n; S(int); S(const S &) = delete; }; S f()", "() -> &&rcx", "() -> &&rcx"},
            {on_x64, "struct S { int n; S(const S &) = delete; S &operator=(const S &) = delete; }; S f()",
             "() -> &&rcx", "() -> &&rcx"},
        });
}

/// The offset of the last member of `S`, which must also be the one that the source itself sees.
void expect_last_offset(const Target& target, const std::string& types, std::uint32_t offset) {
    const Call call = call_of(
        target, types + "static_assert(__builtin_offsetof(S, last) == " + std::to_string(offset) + "); void f(S)");
    EXPECT_EQ(call.function.signature.params[0]->fields.back().offset(), offset) << types;
}

// https://github.com/llvm/llvm-project/issues/210174 and https://github.com/llvm/llvm-project/pull/210461. The rows
// with `alignas` on a member follow that fix's rule as Clang's RecordLayoutBuilder.cpp now has it.
TEST(Msvc, OnArm64AClassFillsTheTailOfAnOverAlignedBase) {
    const struct {
        const char* types;
        std::uint32_t msvc_on_arm64;
        std::uint32_t others;
    } table[] = {
        {"struct alignas(16) A { virtual void v(); long long a, b; }; struct E {}; template <class T> struct B : T, E "
         "{};"
         "struct C : B<A> {}; struct N { void *n; }; struct S : C, N { void *last; };",
         32, 40},
        {"struct alignas(16) A { int a; }; struct B : A {}; struct S : B { int last; };", 4, 16},
        {"struct alignas(16) A { int a; }; struct S : A { int last; };", 4, 4},
        {"struct alignas(64) A { __int128 a; char b; }; struct B : A {}; struct S : B { char last; };", 32, 64},
        {"#pragma pack(8)\nstruct alignas(16) A { short a; }; struct B : A {}; struct S : B { char last; };", 2, 8},
        {"struct A { alignas(16) int a; }; struct S : A { int last; };", 4, 16},
        {"struct alignas(16) A { int a; }; struct B { A a; int b; }; struct S : B { int last; };", 32, 32},
    };
    for (const auto& row : table) {
        expect_last_offset(*find_target(on_arm64), row.types, row.msvc_on_arm64);
        expect_last_offset(find_target(on_arm64)->with(Compiler::clang), row.types, row.others);
        expect_last_offset(*find_target(on_x64), row.types, row.others);
    }
    const Call call = call_of(*find_target(on_arm64), std::string(table[1].types) + "void f(S)");
    EXPECT_EQ(call.function.signature.params[0]->size, 16U);
    EXPECT_EQ(call.function.signature.params[0]->align, 16U);
}

// https://github.com/llvm/llvm-project/issues/134694
TEST(Msvc, PackingLeavesAVectorAlignedInATemplate) {
    for (const char* member : {"T v;", "T v[2];"}) {
        const std::string types = std::string(intrinsic_types) + "template <class T> struct Box { " + member +
                                  " };\n#pragma pack(8)\nstruct S { char first; Box<M128> last; };";
        expect_last_offset(*find_target(on_x64), types, 16);
        expect_last_offset(find_target(on_x64)->with(Compiler::clang), types, 8);
    }
}

// As Clang 19 compiles them. https://github.com/llvm/llvm-project/issues/113388 has the first.
TEST(Clang, FindsNoRegisterForANullPointer) {
    const char* holder = "struct S { decltype(nullptr) n; }; S f(S, long)";
    expect_placements(*find_target("x86_64-apple-macos"), {{holder, "(+0, rsi) -> &rdi"}});
    expect_placements(*find_target("x86_64-linux-gnu"), {{holder, "(rdi, rsi) -> rax"}});
    expect_differences(
        "", {{on_x86, "void __fastcall f(decltype(nullptr), int)", "(ecx, edx) -> -", "(+0, ecx) -> -, pops 4"}});
}

// Clang 19 takes it for a C struct, whose word wastes a register.
TEST(Clang, AConstantMemberLeavesAStructPlain) {
    expect_placements(find_target("i686-linux-gnu")->with(Compiler::clang),
                      {{"struct S { const int n; }; extern \"C++\" void __attribute__((fastcall)) f(S, int)",
                        "(+0, edx) -> -, pops 4"}});
}

}  // namespace
}  // namespace convoke::testing
