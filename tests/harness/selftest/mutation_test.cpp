// The harness must notice a rule that is broken on purpose.
#include <gmock/gmock.h>

#include "harness/selftest/written.hpp"
#include "lower/rules.hpp"

namespace convoke::harness {
namespace {

using ::testing::HasSubstr;

struct Mutation {
    Case source;
    void (*mutate)(Call& call);
    /// Part of what the harness must then say.
    const char* complaint;
};

Piece& first_piece(Call& call, std::size_t param) { return call.plan.params[param].piece_storage[0]; }

void expect_caught(const std::string& row_name, BuildOptions options, const std::vector<Mutation>& mutations) {
    const Row row = row_named(row_name);
    std::vector<Case> cases;
    cases.reserve(mutations.size());
    for (const Mutation& mutation : mutations) cases.push_back(mutation.source);
    Batch batch = prepare(row, options, cases);
    ASSERT_EQ(batch.subjects.size(), mutations.size());
    for (const Verdict& verdict : row.judge(batch)) {
        EXPECT_EQ(verdict.other + verdict.as_caller + verdict.as_callee, "");
    }

    for (Subject& subject : batch.subjects) mutations[subject.number].mutate(subject.call);
    const std::vector<Verdict> verdicts = row.judge(batch);
    for (std::size_t index = 0; index < verdicts.size(); ++index) {
        const Verdict& verdict = verdicts[index];
        SCOPED_TRACE(describe(row, cases[index]));
        EXPECT_TRUE(verdict.is_failure());
        EXPECT_THAT(verdict.other + verdict.as_caller + verdict.as_callee, HasSubstr(mutations[index].complaint));
    }
}

TEST(Mutation, SystemV) {
    const ShapePtr word = scalar("long");
    const ShapePtr large = written("struct { long a[3]; } @");
    expect_caught(
        "x86_64-linux-gnu/gcc/sysv64", {Language::cxx},
        {
            {taking({word, word}), [](Call& c) { std::swap(first_piece(c, 0), first_piece(c, 1)); }, "a0 arrives as"},
            {taking({written("struct { float f; int i; } @")}),
             [](Call& c) { first_piece(c, 0).reg = {Bank::vector, 0, 16}; }, "a0 arrives as"},
            {taking({written("struct { long a; char b; } @")}), [](Call& c) { c.plan.params[0].piece_count = 1; },
             "a0 arrives as"},
            {taking({large, scalar("long double")}), [](Call& c) { first_piece(c, 1).stack = 24; },
             "a1: the piece at 0"},
            {taking({scalar("short")}), [](Call& c) { first_piece(c, 0).extension = Extension::zero; }, "not extended"},
            {variadic({word, scalar("double")}), [](Call& c) { ++c.plan.constant->value; }, "does not hold 2"},
            {taking({large}), [](Call& c) { c.plan.callee_pops = 24; }, "it pops 0 bytes, not 24"},
            {taking({}), [](Call& c) { c.plan.stack_align = 4096; }, "the stack is not aligned"},
            {returning(large), [](Call& c) { c.plan.returned_pointer.number = x86::r11; }, "does not come back"},
            {returning(scalar("long double")),
             [](Call& c) { c.plan.result.piece_storage[0].reg = {Bank::vector, 0, 16}; }, "the x87 stack holds 1"},
            {{.clobbers = true},
             [](Call& c) { c.plan.facts.preserved.integer |= 1U << x86::r10; },
             "10 is not preserved"},
            {{.clobbers = true},
             [](Call& c) { c.plan.facts.scratch.integer |= 1U << x86::r12; },
             "12 is preserved, not scratch"},
            {taking({class_with({.destructor = Special::user})}),
             [](Call& c) { c.plan.params[0].destroyed_by = Side::callee; }, "it runs 0 destructors, not 1"},
            {taking({class_with({.copy = Special::user})}),
             [](Call& c) {
                 c.plan.params[0].mode = Mode::direct;
                 first_piece(c, 0).size = 4;
             },
             "it crashes"},
            {taking({word}), [](Call& c) { c.symbol += "@8"; }, "symbol:"},
        });
}

TEST(Mutation, Win64) {
    const ShapePtr word = scalar("int");
    expect_caught(
        "x86_64-windows-msvc/msvc/win64", {},
        {
            {variadic({word, scalar("double")}), [](Call& c) { c.plan.params[1].piece_count = 1; }, "a1 arrives as"},
            {variadic({word, word}), [](Call& c) { c.plan.stack_bytes = 0; }, "it writes above its arguments"},
            {{.clobbers = true}, [](Call& c) { c.plan.facts.preserved.vector |= 1U << 5; }, "5 is not preserved"},
        });
}

TEST(Mutation, ExtensionThatOptimisedCodeReliesOn) {
    const Case source = taking({scalar("unsigned char")});
    expect_caught("x86_64-linux-gnu/clang/sysv64", {.optimize = true},
                  {{source, [](Call& c) { first_piece(c, 0).extension = Extension::none; }, "a0 arrives as"}});
}

TEST(Mutation, Layout) {
    Row row = row_named("x86_64-linux-gnu/gcc/sysv64");
    row.compile += " -fpack-struct";
    const Shape padded{.form = Shape::Form::struct_type,
                       .members = {{.shape = scalar("char")}, {.shape = scalar("int")}}};
    Proof proof;
    judge(row, {}, {{taking({std::make_shared<Shape>(padded)})}}, proof);
    ASSERT_EQ(proof.failures.size(), 1U);
    EXPECT_EQ(proof.failures[0].verdict.other, "layout: sizeof(T0) is 5, not 8");
}

TEST(Mutation, SeededCasesFindABrokenRuleAndShrink) {
    Row row = row_named("x86_64-linux-gnu/clang/sysv64");
    row.features.cxx = false;
    row.judge = [](const Batch& batch) {
        for (const Subject& subject : batch.subjects) {
            for (Value& value : subject.call.plan.params) {
                if (value.rule != Rule::sysv_eightbytes || value.piece_count != 2) continue;
                std::swap(value.piece_storage[0].reg, value.piece_storage[1].reg);
            }
        }
        return judge_by_probe(batch);
    };
    const Proof proof = prove(row, 1, 100);
    ASSERT_FALSE(proof.failures.empty());
    const Case small = shrink(row, proof.failures.front()).source;
    EXPECT_EQ(small.result, nullptr);
    ASSERT_EQ(small.params.size(), 1U);
    EXPECT_LE(small.params[0]->members.size(), 3U) << describe(row, small);
}

}  // namespace
}  // namespace convoke::harness
