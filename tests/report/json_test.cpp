#include "report/explain.hpp"

namespace convoke::testing {
namespace {

using llvm::json::Value;

/// Objects may have more keys than expected, but for pieces, whose keys scripts compare.
bool holds(const Value& actual, const Value& expected) {
    if (const auto* object = expected.getAsObject()) {
        return actual.getAsObject() != nullptr && std::all_of(object->begin(), object->end(), [&](const auto& entry) {
                   const Value* found = actual.getAsObject()->get(entry.first);
                   return found != nullptr &&
                          (entry.first == "pieces" ? *found == entry.second : holds(*found, entry.second));
               });
    }
    const auto* array = expected.getAsArray();
    if (array == nullptr || actual.getAsArray() == nullptr) return actual == expected;
    return std::equal(actual.getAsArray()->begin(), actual.getAsArray()->end(), array->begin(), array->end(), holds);
}

void expect_functions(const Arguments& arguments, const std::string& functions, int status = 0) {
    const Outcome outcome = explain(arguments, "json");
    EXPECT_EQ(outcome.status, status) << outcome.err;
    EXPECT_TRUE(holds(parse_json(outcome.out), parse_json(R"({"schema": 1, "functions": [)" + functions + "]}")))
        << "expected " << functions << "\nin " << outcome.out;
}

TEST(ExplainJson, HasTheFixedKeys) {
    expect_functions({"long long __fastcall f(int a, double b)", "--target", "i686-windows-msvc"}, R"({
        "name": "f", "target": "i686-windows-msvc", "compiler": "msvc", "convention": "fastcall",
        "symbol": "@f@12", "cxx_symbol": "?f@@YI_JHN@Z", "stack_bytes": 8, "callee_pops": 8,
        "return_instruction": "ret 8", "cleanup_instruction": null, "preserved": ["ebx", "ebp", "esi", "edi"],
        "result": {"type": "long long", "mode": "direct", "pieces": [
            {"offset": 0, "size": 4, "register": "eax"}, {"offset": 4, "size": 4, "register": "edx"}]},
        "params": [
            {"name": "a", "type": "int", "mode": "direct", "pieces": [{"offset": 0, "size": 4, "register": "ecx"}]},
            {"name": "b", "pieces": [{"offset": 0, "size": 8, "stack": 0}],
             "entry_address": "[esp+4]", "frame_address": "[ebp+8]"}]})");
}

TEST(ExplainJson, NamesRegistersInFull) {
    expect_functions({"float gain(float x, signed char n, double y)", "-t", "thumbv7em-none-eabihf", "-t",
                      "aarch64-linux-gnu", "-t", "riscv64-linux-gnu"},
                     R"(
        {"params": [{"pieces": [{"offset": 0, "size": 4, "register": "s0"}]},
                    {"pieces": [{"offset": 0, "size": 1, "register": "r0", "extend": "sign"}]},
                    {"pieces": [{"offset": 0, "size": 8, "register": "d1"}]}]},
        {"params": [{"pieces": [{"offset": 0, "size": 4, "register": "v0"}]},
                    {"pieces": [{"offset": 0, "size": 1, "register": "x0"}]}, {}]},
        {"params": [{"pieces": [{"offset": 0, "size": 4, "register": "fa0"}]},
                    {"pieces": [{"offset": 0, "size": 1, "register": "a0", "extend": "sign"}]}, {}]})");
    expect_functions({"typedef float V __attribute__((vector_size(32))); long double f(V v)", "-t", "x86_64-linux-gnu"},
                     R"({"params": [{"pieces": [{"offset": 0, "size": 32, "register": "ymm0"}]}]})");
}

TEST(ExplainJson, GivesVariadicArgumentsAndTheVaList) {
    expect_functions({"int say(const char *f, ...)", "--varargs", "float", "-t", "x86_64-linux-gnu", "-t", "win64"}, R"(
        {"al": 1, "red_zone": 128,
         "va_list": {"size": 24, "fields": [{"name": "gp_offset", "start": 8}, {"name": "fp_offset", "start": 48}, {}, {}]},
         "params": [{}, {"type": "double", "promoted_from": "float", "va_arg": [{"base": "reg_save_area", "base_offset": 48}]}]},
        {"shadow_space": 32, "cleanup_instruction": "add rsp, 32", "va_list": {"size": 8},
         "params": [{}, {"pieces": [{"size": 8, "offset": 0, "register": "xmm1"}, {"size": 8, "offset": 0, "register": "rdx"}]}]})");
}

TEST(ExplainJson, GivesTheFactsOfClasses) {
    expect_functions({"struct H { long v; ~H(); }; struct K { virtual void a(); virtual H m(H h); };", "--function",
                      "K::m", "-t", "x86_64-linux-gnu", "-t", "win32"},
                     R"j(
        {"name": "K::m", "virtual_slot": 1, "c_symbol": null, "returned_pointer": "rax", "result": {"mode": "indirect_object"},
         "params": [{"name": "this"}, {"mode": "indirect_object", "destroyed_by": "caller"}]},
        {"convention": "thiscall", "params": [{"name": "this"}, {"mode": "in_place", "destroyed_by": "callee"}]})j");
}

TEST(ExplainJson, NamesTheFieldsOfEachPiece) {
    expect_functions({"struct Tag { short id; double w; }; void put(struct Tag t)", "-t", "x86_64-linux-gnu"}, R"(
        {"params": [{"fields": [{"name": "id", "offset": 0, "size": 2, "piece": 0}, {"padding": true, "offset": 2, "size": 6},
                                {"name": "w", "offset": 8, "size": 8, "piece": 1}]}]})");
}

TEST(ExplainJson, SaysWhichKeywordIsIgnored) {
    expect_functions({"int __stdcall f(int a)", "-t", "win32", "-t", "win64"},
                     R"({"ignored_keyword": null}, {"convention": "win64", "ignored_keyword": "stdcall"})");
}

TEST(ExplainJson, OrdersByDeclarationThenTarget) {
    const std::string source = "int a(void);\n#ifdef _WIN32\nint w(void);\n#else\nint u(void);\n#endif\nint z(void);";
    expect_functions({source, "-t", "x86_64-linux-gnu", "-t", "win64"}, R"(
        {"name": "a", "convention": "sysv64"}, {"name": "a", "convention": "win64"}, {"name": "w"}, {"name": "u"},
        {"name": "z", "convention": "sysv64"}, {"name": "z", "convention": "win64"})");
    expect_functions({"void f(int); void g(); void f(double);", "--lang", "c++", "-t", "x86_64-linux-gnu", "-t",
                      "arm64-apple-macos"},
                     R"({"symbol": "_Z1fi"}, {"symbol": "__Z1fi"}, {"name": "g"}, {"name": "g"},
                        {"symbol": "_Z1fd"}, {"symbol": "__Z1fd"})");
}

TEST(ExplainJson, AnswersTheOthersWhenOneFails) {
    const Outcome outcome = explain({"struct S; void bad(struct S s); int good(void);"}, "json");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, ::testing::HasSubstr("bad"));
    const Value document = parse_json(outcome.out);
    ASSERT_TRUE(holds(document, parse_json(R"({"functions": [{"name": "bad"}, {"name": "good", "params": []}]})")));
    const llvm::json::Object& failed = *document.getAsObject()->getArray("functions")->front().getAsObject();
    EXPECT_EQ(failed.size(), 2);
    EXPECT_TRUE(failed.getString("error"));
}

TEST(ExplainJson, AnswersTheTargetsOnWhichTheSourceCompiles) {
    const std::string source = "#ifdef _WIN32\n#error not here\n#endif\nint f(int a);";
    expect_functions({source, "-t", "win32", "-t", "x86_64-linux-gnu"}, R"({"name": "f"}, {"convention": "sysv64"})",
                     2);
    const Outcome nowhere = explain({source, "-t", "win32", "-t", "win64"}, "json");
    EXPECT_EQ(nowhere.status, 2);
    EXPECT_EQ(nowhere.out, "");
    EXPECT_THAT(nowhere.err, ::testing::HasSubstr("not here"));
}

TEST(Targets, ListsEveryTargetWithItsJudges) {
    const Value document = parse_json(run_convoke({"targets", "--format", "json"}).out);
    const llvm::json::Array& targets = *document.getAsObject()->getArray("targets");
    const std::string text = run_convoke({"targets"}).out;
    ASSERT_EQ(targets.size(), 15);
    for (const Value& target : targets)
        EXPECT_THAT(text, ::testing::HasSubstr(target.getAsObject()->getString("name")->str()));
    EXPECT_TRUE(
        holds(targets.back(), parse_json(R"({"name": "riscv64-linux-gnu", "default_compiler": "gcc", "compilers": [
        {"name": "gcc", "conventions": [{"name": "lp64d", "tested_against": "GCC 12"}]}, {"name": "clang"}]})")));
}

}  // namespace
}  // namespace convoke::testing
