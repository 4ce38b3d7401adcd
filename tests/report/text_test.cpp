#include "report/text.hpp"

#include <sstream>

#include "report/explain.hpp"
#include "report/json.hpp"

namespace convoke::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// The lines, each with its runs of spaces made one.
std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        std::istringstream words(line);
        lines.emplace_back();
        for (std::string word; words >> word;) lines.back() += (lines.back().empty() ? "" : " ") + word;
    }
    return lines;
}

struct Sample {
    Arguments arguments;
    /// Each starts a line, in this order.
    std::vector<std::string> lines;
};

TEST(ExplainText, ShowsPlacesTheStackAndTheFacts) {
    const std::vector<Sample> samples = {
        {{"int __stdcall f(int a, int b)", "-t", "win32"},
         {"a stack +0 int", "b stack +4 int", "result eax int", "+4 | b | [esp+8] [ebp+12]", "+0 | a | [esp+4] [ebp+8]",
          "| return address | [esp] [ebp+4]", "| saved ebp | [ebp]", "clean-up the callee pops 8 bytes: ret 8",
          "symbol _f@8 (C linkage)", "as C++ ?f@@YGHHH@Z", "push order right to left", "preserved ebx ebp esi edi"}},
        {{"int f(int a, int b)", "-t", "win32", "--lang", "c++"},
         {"clean-up the caller pops 8 bytes: add esp, 8", "symbol ?f@@YAHHH@Z (C++ linkage)", "as C _f"}},
        {{"struct One { float v; }; struct One get(struct One *p)", "-t", "i686-linux-gnu"},
         {"+0 | &result", "clean-up the callee pops 4 bytes: ret 4; then the caller pops 4 bytes: add esp, 4"}},
        {{"int __pascal f(int a, int b)", "-t", "win32"}, {"+4 | a", "+0 | b", "push order left to right"}},
        {{"struct Rgb { char r, g, b; }; void __stdcall dim(struct Rgb c)", "-t", "win64"},
         {"c rcx struct Rgb the address of a copy of c", "+0 | shadow space, 32 bytes | [rsp+8]",
          "keyword stdcall is ignored here", "preserved rbx rbp rsi rdi r12-r15 xmm6-xmm15", "shadow space",
          "small ints widened by the callee"}},
        {{"struct P { double x; int n; }; void f(struct P p, ...)", "--varargs", "char", "-t", "x86_64-linux-gnu"},
         {"p xmm0 struct P bytes 0-7: x", "rdi bytes 8-15: n, padding", "arg2 rsi int promoted from char",
          "va_arg reads reg_save_area + 8", "al the caller sets it to 1", "va_list", "gp_offset = 8", "red zone 128"}},
        {{"struct H { long v; ~H(); }; struct K { virtual void m(H h); };", "--function", "K::m", "-t",
          "aarch64-linux-gnu"},
         {"this x0", "h x1 H the address of the temporary h", "non-trivial for calls: destructor",
          "the caller destroys it", "| saved x29", "virtual slot 0"}},
        {{with_parameters(7), "-t", "cortex-m4"}, {"p3 r3", "+8 | p6 | [sp, #8] [r7, #16]", "| saved r7"}},
        {{"int __clrcall f(int a)", "-t", "win32"}, {"a managed int", "push order left to right"}},
        {{"int f(int a, double b)", "-t", "x86_64-linux-gnu", "-t", "win64"},
         {"* a rdi rcx", "* b xmm0 xmm1", "result rax rax", "* stack 0 bytes 32 bytes", "+0 | shadow space"}},
        {{"long long seek(int fd, long long off, int how)", "-t", "all"},
         {"target convention* fd* off* how* result* pops symbol*", "i686-windows-msvc cdecl +0 +4 +12 eax:edx 0 _seek",
          "arm-linux-gnueabihf aapcs-vfp r0 r2:r3 +0 r0:r1 0 seek", "riscv64-linux-gnu lp64d a0 a1 a2 a0"}},
        {{"int f(void); int g(void);", "-t", "win32"},
         {"int f(void)", "int g(void)", "Every call in cdecl", "preserved"}},
    };
    for (const auto& [arguments, expected] : samples) {
        const Outcome outcome = explain(arguments);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        const std::vector<std::string> lines = lines_of(outcome.out);
        auto line = lines.begin();
        for (const std::string& start : expected) {
            line = std::find_if(line, lines.end(), [&](const std::string& text) { return text.starts_with(start); });
            ASSERT_NE(line, lines.end()) << "no line '" << start << "' in\n" << outcome.out;
        }
    }
}

TEST(ExplainText, GivesEachReasonOnOneLine) {
    const Arguments arguments = {
        "struct B { long a[3]; }; double f(const char *a_rather_long_parameter_name, struct B b, float c)"};
    const llvm::json::Value document = parse_json(explain(arguments, "json").out);
    const std::string text = explain(arguments).out;
    for (const auto& parameter :
         *document.getAsObject()->getArray("functions")->front().getAsObject()->getArray("params")) {
        EXPECT_THAT(text, HasSubstr(parameter.getAsObject()->getString("rule")->str()));
    }
}

TEST(ExplainText, FitsAHundredColumns) {
    const std::string name(130, 'n');
    std::string wide;
    for (int count = 0; count < 70; ++count) wide += "\u540D";
    const std::string source = "struct " + name + " { char " + wide + "; double " + name +
                               "; long big[100000]; }; struct " + name + " f" + name + "(struct " + name + " " + wide +
                               ", int " + name + ", ...);" + with_parameters(60);
    for (const Arguments& targets :
         {Arguments{"-t", "win32"}, {"-t", "win64", "-t", "cortex-m4", "-t", "i686-linux-gnu"}, {"-t", "all"}}) {
        Arguments arguments = {source, "--varargs", "float"};
        arguments.insert(arguments.end(), targets.begin(), targets.end());
        const Outcome outcome = explain(arguments);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        std::istringstream stream(outcome.out);
        for (std::string line; std::getline(stream, line);) {
            // The wide character has three bytes, and takes two columns.
            EXPECT_LE(std::ssize(line) - std::ranges::count(line, '\xE5'), 100) << line;
        }
    }
}

TEST(ExplainText, DrawsAShortStackForThousandsOfParameters) {
    const std::string text = explain({with_parameters(4000), "-t", "win32"}).out;
    const std::vector<std::string> lines = lines_of(text);
    EXPECT_LT(std::ranges::count_if(lines, [](const std::string& line) { return line.find('|') != std::string::npos; }),
              30);
    EXPECT_THAT(lines, ::testing::Contains(::testing::StartsWith("p2000 stack +8000")));
    EXPECT_THAT(text, HasSubstr("more arguments"));
}

TEST(ExplainText, HasColourOnlyOnATerminal) {
    const std::string command = "'" + (build_folder() / "bin/convoke").string() + "' explain 'int f(int a)'";
    const auto on_terminal = [&](const std::string& setting) {
        return run({"script", "--quiet", "--command", command, "/dev/null"}, {.environment = {setting, "TERM=xterm"}})
            .out;
    };
    EXPECT_THAT(on_terminal("NO_COLOR="), HasSubstr("\x1b[1m"));
    EXPECT_THAT(on_terminal("NO_COLOR=1"), ::testing::AllOf(HasSubstr("rdi"), Not(HasSubstr("\x1b"))));
    EXPECT_THAT(explain({"int f(int a)"}).out, Not(HasSubstr("\x1b")));
}

TEST(Text, ReplacesWhatCannotBeShown) {
    EXPECT_EQ(printable("a\x1b[2J\xff\u00e9\xe2\x82"), "a\uFFFD[2J\uFFFD\u00e9\uFFFD\uFFFD");
    EXPECT_EQ(json_text("a\xff").getAsString(), "a\uFFFD");
}

TEST(Text, BreaksAtSpacesAndBetweenParameters) {
    EXPECT_THAT(wrap("one two three\nabcdefghij", 7), ElementsAre("one two", "three", "abcdefg", "hij"));
    EXPECT_THAT(wrap_declaration("f(int a, long b)", 14), ElementsAre("f(int a,", "long b)"));
    EXPECT_EQ(clip("abcdefghij", 7), "abcd...");
}

}  // namespace
}  // namespace convoke::testing
