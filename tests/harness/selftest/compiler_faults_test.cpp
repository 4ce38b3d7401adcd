// What the rows leave out or put up with. When a compiler is mended, its line fails here.
#include <gtest/gtest.h>

#include "harness/selftest/written.hpp"
#include "support/process.hpp"

namespace convoke::harness {
namespace {

constexpr const char* contradiction = "own caller and callee disagree";

struct CompilerFault {
    const char* row;
    Case source;
    /// Part of the harness's finding.
    const char* symptom;
    Language language = Language::cxx;
};

/// What the harness finds when the row has no excuses.
std::string finding_of(Row row, const Case& source, BuildOptions options = {Language::cxx}) {
    row.excuse = nullptr;
    Proof proof;
    judge(row, options, {{source}}, proof);
    const auto& findings = proof.failures.empty() ? proof.contradictions : proof.failures;
    return findings.empty() ? describe(row, source) : describe(row, findings.front());
}

Row without_option(Row row, std::string_view option) {
    row.compile.erase(row.compile.find(option), option.size());
    return row;
}

void expect_symptom(const std::string& found, const char* symptom) {
    EXPECT_NE(found.find(symptom), std::string::npos) << "no '" << symptom << "' in:\n" << found;
}

void expect_faults(std::initializer_list<CompilerFault> faults) {
    for (const CompilerFault& fault : faults) {
        expect_symptom(finding_of(row_named(fault.row), fault.source, {fault.language}), fault.symptom);
    }
}

TEST(CompilerFaults, OnX86_64) {
    const ShapePtr word = scalar("int");
    const ShapePtr pair = written("struct { double a, b; } @");
    expect_faults({
        {"x86_64-linux-gnu/gcc/sysv64", taking({scalar("Scoped", "enum class Scoped : short {};")}), "not extended"},
        {"x86_64-linux-gnu/gcc/sysv64",
         variadic({word, written("union { int __attribute__((vector_size(32))) v; } @")}), "internal compiler error"},
        {"x86_64-linux-gnu/gcc/win64", variadic({word, pair}), contradiction},
        {"x86_64-windows-gnu/gcc/sysv64", variadic({word, pair}), contradiction},
        {"x86_64-windows-gnu/gcc/sysv64", variadic({word, vector_of("double", 8)}), contradiction},
        {"x86_64-linux-gnu/gcc/sysv64", variadic({word, scalar("_Float16")}), "compiled caller: a1"},
        {"x86_64-linux-gnu/clang/sysv64",
         taking({written("union { float __attribute__((vector_size(16))) v; float x[8]; } @")}), "a0 arrives as"},
        {"x86_64-linux-gnu/clang/sysv64", variadic({word, word, word, word, word, scalar("__int128"), word}),
         "compiled caller: a6"},
        {"x86_64-linux-gnu/clang/sysv64", taking({written("union { struct { float f; double d; } s; float x[4]; } @")}),
         contradiction},
        {"x86_64-linux-gnu/clang/sysv64", taking({written("union { __float128 q; float x[3]; } @")}), "a0 arrives as"},
        {"x86_64-linux-gnu/clang/sysv64", taking({written("struct { _Float16 a, b; long : 0; _Float16 c; } @")}),
         "a0 arrives as"},
        {"x86_64-linux-gnu/clang/sysv64",
         taking({written("struct { float f; struct { char none[0]; } e[2]; double d; } @")}), "build:"},
        {"x86_64-apple-macos/clang/sysv64",
         taking({word, word, word, word, word, word, written("struct { int none[0], rest[]; } @")}), "build:"},
        {"x86_64-linux-gnu/clang/sysv64", taking({written("struct { _Float16 a; struct {} e[4]; _Float16 b; } @")}),
         contradiction},
        {"x86_64-linux-gnu/clang/sysv64", taking({written("struct { _Float16 a, b; struct {} e; _Float16 c; } @")}),
         contradiction},
        {"x86_64-windows-gnu/clang/win64", variadic({word, vector_of("int", 8)}), contradiction},
        {"x86_64-windows-msvc/clang/sysv64", taking({scalar("Method", "struct K {}; typedef void (K::*Method)();")}),
         "build:"},
        {"x86_64-windows-msvc/clang/vectorcall",
         taking({vector_of("char", 2), pair, written("struct { double x[4]; } @")}), contradiction},
    });
}

TEST(CompilerFaults, OnX86_32) {
    const ShapePtr word = scalar("int");
    const ShapePtr real = scalar("double");
    const ShapePtr vector = vector_of("float", 16);
    const ShapePtr object = class_with({.destructor = Special::user});
    const ShapePtr method = scalar("Method", "struct Top {}; struct K : virtual Top {}; typedef void (K::*Method)();");
    const ShapePtr mixed = written("struct { int i; float a, b, c; } @");
    const ShapePtr holder =
        std::make_shared<Shape>(Shape{.form = Shape::Form::struct_type,
                                      .members = {{.shape = vector}, {.shape = class_with({.move = Special::user})}}});
    expect_faults({
        {"i686-linux-gnu/gcc/cdecl", taking({scalar("Scoped", "enum class Scoped : short {};")}), "not extended"},
        {"i686-linux-gnu/gcc/cdecl", {.result = real, .params = {vector_of("int", 8)}}, contradiction},
        {"i686-linux-gnu/clang/cdecl", variadic({word, written("union { alignas(8) int i; float f; } @"), word}),
         contradiction},
        {"i686-linux-gnu/clang/cdecl", variadic({word, vector_of("float", 8), word}), contradiction},
        {"i686-windows-msvc/clang/cdecl",
         {.params = {word, vector, word}, .named_count = 2},
         "compiled callee: it crashes"},
        {"i686-windows-msvc/clang/cdecl", {.result = method, .params = {object}}, "not at the hidden pointer"},
        {"i686-windows-msvc/clang/cdecl", taking({holder, word, holder}), "compiled caller: it crashes"},
        {"i686-windows-msvc/clang/cdecl", taking({vector_of("long long", 8), vector_of("long long", 8), object}),
         "must be the only memory argument"},
        {"i686-windows-msvc/clang/fastcall", taking({vector_of("long long", 8), word, object}),
         "must be the only memory argument"},
        {"i686-windows-msvc/clang/vectorcall",
         {.result = method, .params = {object, written("struct { float f; } @")}},
         "compiled caller: it crashes"},
        {"i686-windows-msvc/clang/vectorcall",
         {.result = written("struct { _Float16 h[4]; } @"), .params = {object}},
         "must be the only memory argument"},
        {"i686-windows-msvc/clang/thiscall", taking({object, word}), "inalloca attribute on a register parameter"},
        {"i686-windows-msvc/clang/regparm2",
         {.kind = FunctionKind::method, .params = {word, object, word}},
         "must be the only memory argument"},
        // Convoke refuses these for Clang. For Microsoft's compiler they have a Plan, and so they are built.
        {"i686-windows-msvc/msvc/stdcall", taking({object, written("union { float none[0]; } @"), word}),
         "a2 arrives as"},
        {"i686-windows-msvc/msvc/vectorcall", taking({mixed, written("struct { double x[4]; } @")}), contradiction},
    });
}

TEST(CompilerFaults, ClangCrashesOnAWideFloatUnderVectorcall) {
    Row row = row_named("i686-linux-gnu/clang/vectorcall");
    // Convoke refuses the call, and so the harness would not write it.
    row.write_source = [](const Batch& batch) {
        SourceFile file = write_c_source(batch);
        file.text += "long double kept; void __attribute__((vectorcall)) wide(long double x) { kept = x; }";
        return file;
    };
    expect_symptom(finding_of(row, {}), "Access past stack top");
}

TEST(CompilerFaults, ClangsTailCallLosesAStructUnderThiscall) {
    const Row row = without_option(row_named("i686-linux-gnu/clang/thiscall"), "-fno-optimize-sibling-calls");
    expect_symptom(finding_of(row, taking({written("struct { char c : 2; } @")}), {Language::cxx, true}),
                   "its address leads elsewhere");
}

TEST(CompilerFaults, OnArm) {
    const ShapePtr word = scalar("int");
    const ShapePtr pair = written("struct { long long a, b; } @");
    const ShapePtr aligned = written("struct alignas(32) { int i; } @");
    const char* windows = "aarch64-windows-msvc/clang/aapcs64";
    expect_faults({
        {"thumbv7em-none-eabihf/gcc/aapcs-vfp", returning(written("struct { __fp16 a, b; } @")), contradiction},
        {windows, {.result = aligned, .params = {word, aligned}, .named_count = 1}, "register 29 is not preserved"},
        {windows, {.params = {scalar("_Float16"), word}, .named_count = 1}, "Cannot select"},
        {windows, variadic({word, vector_of("float", 16)}), contradiction},
        {windows, variadic({word, word, word, word, word, word, word, pair}), "compiled caller: a7"},
        {windows, variadic({word, written("struct {} @"), word}), "compiled callee: a2", Language::c},
        {windows, variadic({word, scalar("__int128")}), "compiled callee: a1"},
    });
}

TEST(CompilerFaults, ClangLosesAFloatBesideALongBitFieldOnRiscV) {
    const Case source = taking({written("struct { unsigned long : 21; float x; } @")});
    expect_symptom(finding_of(row_named("riscv64-linux-gnu/clang/lp64d"), source, {Language::c, true}), contradiction);
}

TEST(CompilerFaults, ClangsUnoptimisedCodeDiffersOnArm64) {
    Row row = row_named("aarch64-linux-gnu/clang/aapcs64");
    std::vector<ShapePtr> params(9, scalar("double"));
    params.push_back(written("struct __attribute__((packed)) { double __attribute__((vector_size(16))) v; } @"));
    EXPECT_EQ(finding_of(row, taking(params)).find("compiled"), std::string::npos);
    expect_symptom(finding_of(without_option(row, "-fno-global-isel"), taking(params)), "a9 arrives as");

    const auto converts_half = [](const char* level) {
        const testing::ScratchFolder folder;
        folder.write("half.c", "void g(int, ...); void f(_Float16 half) { g(0, half); }");
        const testing::Outcome built = testing::run(
            {"clang-19", "--target=arm64-apple-macos", level, "-S", "-o-", "half.c"}, {.folder = folder.path()});
        EXPECT_EQ(built.status, 0) << built.err;
        return built.out.find("fcvt") != std::string::npos;
    };
    EXPECT_FALSE(converts_half("-O0"));
    EXPECT_TRUE(converts_half("-O1"));
}

/// Convoke refuses these for Clang, so they are held against the ABI's Plan, which GCC follows.
TEST(CompilerFaults, ClangTakesVectorsApartOnArm) {
    const auto expect_only_gcc_agrees = [](std::string_view target, std::string_view convention, const Case& source) {
        Row row = row_named(fmt::format("{}/gcc/{}", target, convention));
        Proof proof;
        judge(row, {Language::cxx}, {{source}}, proof);
        EXPECT_EQ(proof.agreed, 1U) << target;
        row.compile = row_named(fmt::format("{}/clang/{}", target, convention)).compile;
        expect_symptom(finding_of(row, source), "compiled callee: ");
    };
    expect_only_gcc_agrees("aarch64-linux-gnu", "aapcs64", returning(vector_of("short", 4)));
    expect_only_gcc_agrees("arm-linux-gnueabihf", "aapcs-vfp", returning(vector_of("short", 4)));
    expect_only_gcc_agrees("thumbv7em-none-eabi", "aapcs", taking({vector_of("short", 16)}));
}

/// The `msvc` rows leave these out: the Plan follows Microsoft's document, and Clang does not.
TEST(CompilerFaults, ClangDepartsFromMicrosoftsDocuments) {
    const ShapePtr word = scalar("int");
    const char* arm64 = "aarch64-windows-msvc/msvc/aapcs64";
    expect_faults({
        {"i686-windows-msvc/msvc/vectorcall", taking({written("struct { int i; float f; } @")}), "a0 arrives as"},
        {"i686-windows-msvc/msvc/fastcall", taking({scalar("Datum", "struct K {}; typedef int K::*Datum;")}),
         "compiled callee: "},
        {arm64, variadic({vector_of("float", 16)}), "a0 arrives as"},
        {arm64,
         {.params = {word, word, word, word, word, word, word, written("struct { long long a, b; } @")},
          .named_count = 8},
         "a7 arrives as"},
    });
}

}  // namespace
}  // namespace convoke::harness
