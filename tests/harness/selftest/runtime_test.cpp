// The runtime's rows must notice a runtime that is broken on purpose; saboteur.c breaks it.
#include <gmock/gmock.h>

#include "harness/engines/episodes.hpp"
#include "harness/selftest/written.hpp"

namespace convoke::harness {
namespace {

using ::testing::ContainsRegex;

struct Sabotage {
    const char* fault;
    /// What the harness must then say of one of the cases.
    const char* complaint;
};

std::string complaints(const std::string& fault, const std::string& episodes, Language language,
                       const std::vector<Case>& cases) {
    Row row = row_named("runtime/x86_64-linux-gnu/gcc/sysv64");
    row.link.insert(row.link.find("symbols.s"),
                    R"("$TARGET"/../selftest/saboteur.c -I"$TARGET"/../../../include )"
                    R"($(sed -n 's/^WRAP([a-z_]*, \([a-z_]*\),.*/-Wl,--wrap=\1/p' "$TARGET"/../selftest/saboteur.c) )");
    row.run = fmt::format("FAULT={} {}", fault, row.run);
    chosen_episodes = episodes;
    std::string text;
    for (const Verdict& verdict : row.judge(prepare(row, {language}, cases))) {
        if (verdict.is_failure()) text += verdict.other + "\n";
    }
    return text;
}

void expect_caught(const std::string& episodes, Language language, const std::vector<Case>& cases,
                   const std::vector<Sabotage>& sabotages) {
    EXPECT_EQ(complaints("none", episodes, language, cases), "");
    for (const auto& [fault, complaint] : sabotages) {
        EXPECT_THAT(complaints(fault, episodes, language, cases), ContainsRegex(complaint)) << fault;
    }
}

Case int_of_int(FunctionKind kind = FunctionKind::plain) {
    return {.kind = kind, .result = scalar("int"), .params = {scalar("int")}};
}

/// Enough of one signature for each way of trying it to have its turn.
std::vector<Case> many(const Case& what) { return {16, what}; }

TEST(Sabotage, CallsAndCallbacks) {
    expect_caught("calls", Language::c, {int_of_int(), taking({written("struct { float f; int : 8; } @")})},
                  {{"writes_past_result", "writes outside its result"},
                   {"changes_argument", "changes its arguments"},
                   {"misaligns_argument", "an argument is misaligned"},
                   {"other_compiler", "calling the compiled callee, interpreted: a0 arrives as"},
                   {"compiled_at_birth", "the plan is not interpreted"},
                   {"never_compiles", "the plan stays interpreted"},
                   {"wrong_once_compiled", ", compiled: the result arrives as"},
                   {"wrong_on_second_thread", "two threads get it compiled: the result is wrong"},
                   {"wrong_after_fork", "after fork: the result arrives as"}});
}

TEST(Sabotage, Objects) {
    expect_caught("calls", Language::cxx, {taking({class_with({.copy = Special::user, .destructor = Special::user})})},
                  {{"never_destroys", "it runs -1 destructors, not 0"},
                   {"destroys_twice", "it runs 1 destructors, not 0"},
                   {"destroys_early", "a0 arrives as 5c5c5c5c"},
                   {"moves_the_copy", "constructed in one place, and passed in another"}});
    expect_caught("calls", Language::cxx, {taking({class_with({.copy = Special::user})})},
                  {{"copies_twice", "it is copied 2 times"}});
}

TEST(Sabotage, Methods) {
    expect_caught("methods", Language::cxx, {int_of_int(FunctionKind::method)},
                  {{"forgets_this_offset", "this arrives as"}, {"next_slot", "virtual method.*it crashes"}});
}

TEST(Sabotage, Batches) {
    expect_caught("batches", Language::c, {int_of_int()},
                  {{"forgets_stride", "in row 1, a0 arrives as"},
                   {"forgets_result_stride", "in row 1, the result arrives as"},
                   {"no_rows_is_one", "of many rows"}});
}

TEST(Sabotage, Adapters) {
    expect_caught("adapters", Language::c, many(int_of_int()),
                  {{"other_convention", "adapter from gcc win64 to its own convention.*a0 arrives as"}});
    expect_caught("adapters", Language::c, many(taking({4, scalar("int")})),
                  {{"binds_first_for_all", "binding parameters"}});
    expect_caught("adapters", Language::c, many({.params = {scalar("int")}, .clobbers = true}),
                  {{"forgets_win64_registers", "adapter from gcc win64.*register 6 is not preserved"}});
}

TEST(Sabotage, CustomConventions) {
    expect_caught("custom", Language::c, many(int_of_int()),
                  {{"forgets_places", "calling the probe, interpreted: a0: the piece"},
                   {"forgets_spoiled", "__spoils.*is not preserved"}});
}

TEST(Sabotage, Guards) {
    expect_caught("guards", Language::c, many(int_of_int()),
                  {{"false_alarm", "to the compiled callee, interpreted: the guard reports"},
                   {"keeps_quiet", "the guard reports 0 violations"},
                   {"blames_next_register", "integer registers 0x10,.* not .*integer registers 0x8,"},
                   {"drift_has_wrong_sign", "stack -8,.* not .stack 8,"},
                   {"leaves_a_float", "for its own caller, the x87 stack holds 1"},
                   {"only_forwards", "around a probe that offends"}});
}

}  // namespace
}  // namespace convoke::harness
