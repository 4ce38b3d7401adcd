#include <gtest/gtest.h>

#include "harness/selftest/written.hpp"

namespace convoke::harness {
namespace {

/// Each of these once failed on some row, and shrank to what stands here.
std::vector<Case> shrunk_c_cases() {
    const ShapePtr word = scalar("int");
    const std::string wide = "float __attribute__((vector_size(32)))";
    return {
        returning(vector_of("double", 8)),
        returning(scalar("_Bool")),
        returning(written("struct { char c; struct { unsigned : 16; } s; } @")),
        returning(written("struct { _Float16 x[4]; } @")),
        {.result = written("struct { int x[5]; } @"),
         .params = {scalar("double"), word, scalar("float"), word, written("struct { float x[4]; } @"),
                    vector_of("int", 8)}},
        taking({written("struct { int none[0]; __int128 rest[]; } @"), scalar("long double")}),
        returning(written("struct { long double x; } @")),
        taking({vector_of("float", 4), vector_of("short", 4), vector_of("int", 8)}),
        taking({written("union { char : 0; float x; } @")}),
        taking({written("struct __attribute__((packed)) { short x; long long none[0]; } @")}),
        taking({written("struct { float x; int none[0]; } @")}),
        taking({written(fmt::format("union {{ {0} two[2]; {0} one; }} @", wide))}),
        taking({written(fmt::format("union {{ {} v; float x[8]; }} @", wide))}),
        taking({word, word, word, word, word, scalar("__int128"), written("struct { int i; double d; } @"), word}),
    };
}

std::vector<Case> shrunk_cxx_cases() {
    const ShapePtr word = scalar("int");
    const Member doomed{.shape = class_with({.destructor = Special::user}), .role = Member::Role::base};
    const auto record = [](std::vector<Member> members, Specials specials) {
        return std::make_shared<Shape>(
            Shape{.form = Shape::Form::struct_type, .members = std::move(members), .specials = specials});
    };
    return {
        taking({word, word, word, word, written("struct {} @"), word}),
        taking({written("struct { short n; long long rest[]; } @")}),
        returning(written("struct { float x; char : 0; } @")),
        taking({record({{.shape = class_with({.move = Special::defaulted})}}, {.destructor = Special::defaulted})}),
        taking({record({{.shape = class_with({.copy = Special::deleted})}}, {})}),
        taking({record({{.shape = class_with({.copy = Special::deleted}), .role = Member::Role::base}}, {})}),
        taking({record({{.shape = scalar("double")}}, {.copy = Special::user})}),
        taking(
            {record({{.shape = record({{.shape = class_with({.copy = Special::user})}}, {})}}, {.trivial_abi = true})}),
        taking({written("struct { struct {} e; float rest[]; } @"), scalar("long double")}),
        taking({record({doomed}, {.copy = Special::defaulted, .trivial_abi = true})}),
        taking({record({{.shape = class_with({.destructor = Special::user, .trivial_abi = true})}},
                       {.move = Special::deleted})}),
    };
}

/// Each case must agree in each row, with no excuse and no contradiction.
void expect_agreement(const std::string& rows, Language language, const std::vector<Case>& cases) {
    const std::vector<Row> matching = rows_matching(rows);
    ASSERT_FALSE(matching.empty()) << rows;
    for (const Row& row : matching) {
        Proof proof;
        judge(row, {language}, cases, proof);
        EXPECT_EQ(proof.agreed, cases.size()) << row.name;
        for (const Finding& finding : proof.failures) ADD_FAILURE() << describe(row, finding);
    }
}

TEST(Regression, ClangSendsOnlyTheLargestMemberOfSomeUnions) {
    const ShapePtr word = scalar("int");
    const std::vector<Case> cases{
        taking({written("union __attribute__((aligned(8))) { int i; float f; } @"), word, word}),
        taking({written("union __attribute__((aligned(8))) { float f; int i; } @"), word, word}),
        taking({written("union __attribute__((aligned(16))) { float f; double d; long l; } @"), word}),
        taking({word, written("union __attribute__((aligned(16))) { _Complex float c; double d; } @"), word}),
    };
    expect_agreement("i686-*-gnu/clang/@(cdecl|fastcall|thiscall|vectorcall|regparm1)", Language::c, cases);
}

TEST(Regression, ClangTellsAClassFromACStruct) {
    std::vector<Case> cases;
    for (const char* type :
         {"struct { float f; } @", "struct @_ { int i; void m(); } @", "class @_ { public: int i; } @",
          "struct @_ { int i; float f; @_() = default; } @", "struct @_ { typedef int I; I i; } @"}) {
        cases.push_back(taking({written(type), scalar("int"), scalar("int")}));
    }
    expect_agreement("i686-*/clang/@(fastcall|thiscall|vectorcall)", Language::cxx, cases);
}

TEST(Regression, ClangGivesASlotToAClassOfNoBytes) {
    const ShapePtr nothing = written("struct { struct { double none[0]; } inner; } @");
    expect_agreement("i686-linux-gnu/clang/@(stdcall|thiscall|vectorcall|regparm2)", Language::cxx,
                     {taking({nothing, scalar("int"), scalar("double")})});
}

TEST(Regression, ClangGivesAUnionOfOneByteTheSlotOfAnElement) {
    expect_agreement("i686-windows-msvc/clang/stdcall", Language::cxx,
                     {taking({written("union { double none[0]; } @"), scalar("int")})});
}

TEST(Regression, VectorcallKeepsAStructWholeBesideAnObjectBuiltInPlace) {
    expect_agreement("i686-windows-msvc/clang/vectorcall", Language::cxx,
                     {taking({written("struct { float f; int i; } @"), class_with({.destructor = Special::user})})});
}

TEST(Regression, VectorcallRunsOutOfRegisters) {
    std::vector<Case> cases;
    for (const ShapePtr& last :
         {vector_of("float", 8), vector_of("float", 16), vector_of("short", 16), vector_of("float", 32)}) {
        std::vector<ShapePtr> params(5, scalar("double"));
        params.insert(params.end(), {vector_of("short", 4), last, scalar("int"), last});
        cases.push_back(taking(params));
    }
    expect_agreement("i686-*/clang/vectorcall", Language::c, cases);
}

TEST(Regression, GccAlignsAMemberByItsMode) {
    const std::string vector = "long long __attribute__((vector_size(8)))";
    std::vector<Case> cases;
    for (const char* type : {"struct {{ char c; union {{ {0} v; }} u __attribute__((aligned(4))); }} @",
                             "struct {{ char c; union {{ {0} v; }} u __attribute__((aligned(8))); }} @",
                             "struct {{ char c; union {{ {0} v; char odd[3]; }} u; }} @",
                             "struct {{ char c; union {{ {0} v; int i __attribute__((aligned(2))); }} u; }} @",
                             "struct {{ char c; struct B {{ {0} v; }}; struct D : B {{}} d; }} @"}) {
        cases.push_back(returning(written(fmt::format(fmt::runtime(type), vector))));
    }
    expect_agreement("i686-linux-gnu/gcc/cdecl", Language::cxx, cases);
}

TEST(Regression, GccEndsABaseWithItsLastMember) {
    std::vector<Case> cases;
    for (const char* base :
         {"int a; char b;", "int a; char b; void operator=(const @_ &) {}",
          "short a; char b; void operator=(const @_ &) {}", "int a; char b; void operator=(const @_ &) = delete;",
          "private: int a : 20;", "short a; char b; explicit @_() = default;", "private: short a : 9; char b;"}) {
        cases.push_back(returning(written(fmt::format("struct @_ {{ {} }} @__; typedef struct @ : @_ {{}} @", base))));
    }
    expect_agreement("i686-windows-gnu/gcc/cdecl", Language::cxx, cases);
}

TEST(Regression, GccPacksAlignedHalfFloats) {
    std::vector<Case> cases;
    const ShapePtr real = scalar("float");
    for (const char* type :
         {"struct { __fp16 a, b, c, d; long long : 0; } @", "struct __attribute__((aligned(4))) { __fp16 a[2]; } @"}) {
        cases.push_back({.result = written(type), .params = {written(type), real}});
        cases.push_back(taking({real, written(type), real}));
    }
    cases.push_back(taking({written("struct __attribute__((aligned(8))) { __fp16 a[3], b; } @")}));
    expect_agreement("@(thumbv7em-none-eabihf|arm-linux-gnueabihf)/gcc/aapcs-vfp", Language::c, cases);
}

TEST(Regression, GccOverlooksTheTypeOfAnEmptyOverlappingMember) {
    std::vector<Case> cases;
    for (const char* member : {"[[no_unique_address]] E e;", "alignas(16) [[no_unique_address]] E e;",
                               "[[no_unique_address, gnu::aligned(8)]] E e;",
                               "struct F { [[no_unique_address]] E e; }; [[no_unique_address]] F f;"}) {
        for (const char* keyword : {"struct", "union"}) {
            const std::string type = fmt::format("{} @ {{ struct alignas(16) E {{}}; {} int i; }} @", keyword, member);
            cases.push_back(taking({scalar("int"), written(type), scalar("int")}));
        }
    }
    expect_agreement("@(arm-linux-gnueabi|aarch64-linux-gnu)/*/aapcs?(64)", Language::cxx, cases);
}

TEST(Regression, AppleAlignsNoPackedVariadicVector) {
    const auto after_a_word = [](const char* type) { return variadic({scalar("int"), scalar("long"), written(type)}); };
    expect_agreement(
        "arm64-apple-macos/*", Language::c,
        {after_a_word("union __attribute__((packed)) { short __attribute__((vector_size(16))) v; } @"),
         after_a_word("struct __attribute__((packed)) { float __attribute__((vector_size(16))) v[2]; } @")});
}

TEST(Regression, GccsModeForAVectorOfOneLaneOnArm64) {
    std::vector<Case> cases;
    for (const char* lane : {"long long", "double"}) {
        const auto type =
            written(fmt::format("struct {{ {} __attribute__((vector_size(8))) v; char none[0]; }} @", lane));
        cases.push_back({.result = type, .params = {type}});
    }
    expect_agreement("aarch64-linux-gnu/*", Language::c, cases);
}

TEST(Regression, ALargeEmptyMemberTakesGccsModeAway) {
    const auto type = written(
        "struct @ { struct alignas(16) E {}; [[no_unique_address]] E e; float __attribute__((vector_size(16))) v; } @");
    expect_agreement("@(i686-*-gnu/gcc/regparm3|aarch64-linux-gnu/gcc/*)", Language::cxx,
                     {{.result = type, .params = {type, scalar("int")}}});
}

TEST(Regression, AStructBelowItsAlignmentTakesTwoRegistersOnArm64Windows) {
    const ShapePtr word = scalar("int");
    const ShapePtr type = written("struct { __int128 none[0]; char rest[]; } @");
    expect_agreement("aarch64-windows-msvc/*", Language::c,
                     {taking({type, word}), taking({word, type, word}),
                      taking({word, word, word, word, word, word, word, type, word})});
}

TEST(Regression, ADeletedAssignmentLeavesFloatsInRegistersOnArm64Windows) {
    expect_agreement("aarch64-windows-msvc/*/aapcs64", Language::cxx,
                     {taking({written("struct @ { float f; @ &operator=(const @ &) = delete; } @")}),
                      taking({written("struct @ { float f; void operator=(const @ &) {} } @")})});
}

TEST(Regression, ClangFlattensNoClassAroundANontrivialOne) {
    const auto nontrivial =
        std::make_shared<Shape>(Shape{.form = Shape::Form::struct_type, .specials = {.copy = Special::user}});
    const auto outer = std::make_shared<Shape>(Shape{.form = Shape::Form::struct_type,
                                                     .members = {{.shape = scalar("double")}, {.shape = nontrivial}},
                                                     .specials = {.trivial_abi = true}});
    expect_agreement("riscv64-linux-gnu/*/lp64d", Language::cxx, {{.result = outer, .params = {outer}}});
}

TEST(Regression, ShrunkCasesAgreeOnEveryX86_64Row) {
    for (const Row& row : rows_matching("x86_64-!(windows-msvc/clang/*)")) {
        Proof proof;
        judge(row, {Language::c}, shrunk_c_cases(), proof);
        judge(row, {Language::cxx}, shrunk_cxx_cases(), proof);
        EXPECT_GE(proof.agreed, 24U) << row.name;
        for (const Finding& finding : proof.failures) ADD_FAILURE() << describe(row, finding);
    }
}

}  // namespace
}  // namespace convoke::harness
