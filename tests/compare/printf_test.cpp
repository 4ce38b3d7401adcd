#include "commands/printf/printf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "compare/answer.hpp"
#include "import/target_names.hpp"

namespace convoke::testing::printf_test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string types = R"(
struct Big { const char *text; long long rest[3]; };
struct Text { char text[32]; };
struct Two { int a, b; };
struct Mixed { int count; short *where; };
struct Narrow { unsigned short length, room; char *text; };
struct Wide { unsigned short length, room; unsigned short *text; };
enum Colour { red, green };
)";

/// A call, and what its author wants it to print.
struct Trial {
    std::string format;
    std::string arguments;
    std::string values;
    std::string wanted;
};

// No value fits a narrower type, and none looks like a leftover.
const std::vector<Trial> trials = {
    {"%d %s %c", "short, char *, char", R"((short)-7, "ab", 'c')", "-7 ab c"},
    {"%*.*f", "int, int, float", "6, 2, 1.5f", "  1.50"},
    {"%d", "int, int", "-71, 2", "-71"},
    {"%d %d", "int", "-71", "-71 -72"},
    {"%d", "double", "71.0", "71"},
    {"%.1f", "int", "71", "71.0"},
    {"%.1Lf", "double", "71.5", "71.5"},
    {"%.1f", "long double", "71.5L", "71.5"},
    {"%d %.1f", "double, int", "71.0, 72", "71 72.0"},
    {"%d", "long", "LONG_MIN + 1", "LONG"},
    {"%ld", "long long", "-5000000000LL", "-5000000000"},
    {"%lld", "long", "-71L", "-71"},
    {"%ld", "int", "-71", "-71"},
    {"%d %d", "long long, int", "-5000000000LL, 72", "-5000000000 72"},
    {"%zu %jd", "size_t, long long", "(size_t)71, -72LL", "71 -72"},
    {"%2$s %1$d", "int, char *", R"(-71, "ab")", "ab -71"},
    {"%s", "int", "71", "71"},
    {"%s", "wchar_t *", R"(L"ab")", "ab"},
    {"%ls", "wchar_t *", R"(L"ab")", "ab"},
    {"%s", "struct Big", R"((struct Big){"ab"})", "ab"},
    {"%s", "struct Text", R"((struct Text){"abcdefgh"})", "abcdefgh"},
    {"%d %d", "struct Two", "(struct Two){-71, -72}", "-71 -72"},
    {"%u", "enum Colour", "green", "1"},
    {"%I64d", "long long", "-5000000000LL", "-5000000000"},
    {"%qd %Ld", "long long, long long", "-5000000000LL, 72LL", "-5000000000 72"},
};

/// Prints, for each trial, 1 if the real function printed what was wanted and 0 if not or if it crashed.
std::string real_program() {
    std::string text = R"(#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
char got[200], lowest[200];
/* Leaves no lucky value in a register or a stack slot. */
__attribute__((noinline)) void soil(long a, long b, long c, long d, long e, long f, long g, long h) {
    volatile char stack[512];
    for (int i = 0; i < 512; ++i) stack[i] = 0x55;
}
)" + types;
    std::string main;
    for (std::size_t index = 0; index < trials.size(); ++index) {
        const Trial& trial = trials[index];
        text += fmt::format(
            "__attribute__((noinline)) int trial{}(void) {{ sprintf(got, \"{}\", {}); return !strcmp(got, {}); }}\n",
            index, trial.format, trial.values, trial.wanted == "LONG" ? "lowest" : '"' + trial.wanted + '"');
        main += fmt::format(
            "if (!fork()) {{ soil(1, 1, 1, 1, 1, 1, 1, 1); _exit(trial{}()); }} wait(&status); "
            "putchar(WIFEXITED(status) && WEXITSTATUS(status) ? '1' : '0');\n",
            index);
    }
    return text +
           "int main(void) { int status; setrlimit(RLIMIT_CORE, &(struct rlimit){0}); "
           "sprintf(lowest, \"%ld\", LONG_MIN + 1);\n" +
           main + "}";
}

TEST(Printf, VerdictsMatchRealCalls) {
    for (const Machine& machine : {x86_32_linux, x86_64_linux, arm32_linux, arm64_linux, riscv_linux}) {
        const ScratchFolder folder;
        const std::string worked =
            machine.run(folder, {"-O1", "-fno-builtin", folder.write("calls.c", real_program())});
        ASSERT_EQ(worked.size(), trials.size());
        for (std::size_t index = 0; index < trials.size(); ++index) {
            const Trial& trial = trials[index];
            const FormatReport run =
                run_format({"sprintf", trial.format, trial.arguments, {.text = types}}, *find_target(machine.target));
            EXPECT_EQ(std::ranges::none_of(run.conversions, &CheckedConversion::is_wrong), worked[index] == '1')
                << machine.target << ": " << trial.format << " with " << trial.arguments;
        }
    }
}

struct Case {
    std::string target;
    std::string function;
    std::string format;
    std::string arguments;
    std::string verdicts;
    /// Part of the answer.
    std::string says{};
};

void check(const std::vector<Case>& cases) {
    for (const Case& test : cases) {
        SCOPED_TRACE(fmt::format("{}: {}({}, {})", test.target, test.function, test.format, test.arguments));
        const Answer answer({"printf", test.format, "--args", test.arguments, "--target", test.target, "--function",
                             test.function, "--types", types});
        const bool is_compatible = test.verdicts.find("wrong") == std::string::npos;
        EXPECT_EQ(fmt::format("{}", fmt::join(answer.column("conversions", "verdict"), " ")), test.verdicts);
        EXPECT_EQ(answer.json.getBoolean("compatible"), is_compatible);
        EXPECT_EQ(answer.json.getInteger("stack_drift"), 0);
        EXPECT_EQ(answer.outcome.status, is_compatible ? 0 : 1);
        EXPECT_TRUE(answer.outcome.out.find(test.says) != std::string::npos)
            << test.says
            << fmt::format("{} {}", answer.column("conversions", "message"), answer.column("conversions", "fix"));
    }
}

const std::string linux32 = "i686-linux-gnu";
const std::string linux64 = "x86_64-linux-gnu";

TEST(Printf, SaysWhatEachConversionReads) {
    check({
        {linux32, "printf", "%d %d", "int", "right wrong", "stack +8"},
        {linux64, "printf", "%d %d", "int", "right wrong", "rdx"},
        {linux64, "printf", "%d", "int, int, int", "right", "surplus"},
        {linux64, "printf", "%d", "double", "wrong", "Write %f."},
        {"win64", "printf", "%d", "double", "wrong", "bytes 0-3 of arg2"},
        {"win64", "printf", "%-8ld", "size_t", "wrong", "Write %-8zu."},
        {"win64", "printf", "%lx", "uint64_t", "wrong", "PRIx64"},
        {"arm-linux-gnueabihf", "printf", "%lld", "int", "wrong", "r2, r3"},
        {linux32, "printf", "%d %s", "long long, char *", "wrong wrong", "out of step"},
        {linux64, "printf", "%s", "std::string", "wrong", "temporary"},
        {linux64, "printf", "%s", "struct Big", "wrong", "rsi and gets garbage"},
        {linux32, "printf", "%s", "struct Big", "lucky", linux64},
        {linux32, "printf", "%s", "int", "wrong", "as if it were an address"},
        {linux64, "printf", "%*d", "size_t, int", "wrong right", "Cast the argument to int."},
        {linux64, "printf", "%n", "short *", "wrong", "Write %hn."},
        {linux64, "printf", "%x %c %f %p %hhu", "int, char, float, int *, bool", "right right right right right"},
        {linux64, "printf", "100%", "", "wrong", "write %%"},
        {linux64, "printf", "%y %s", "int, char *", "wrong right"},
        {linux64, "printf", "%1$d %d", "int, int", "right wrong", "mixed"},
        {linux64, "printf", "%1$d %1$f", "int", "right wrong"},
        {linux64, "printf", "100%% %m", "", ""},
    });
}

TEST(Printf, TellsLuckFromRight) {
    const auto breaks_on = [](const char* format, const char* arguments, const char* target) {
        const FormatReport report = check_format({"", format, arguments}, *find_target(target));
        EXPECT_TRUE(report.diff.is_compatible());
        EXPECT_EQ(report.conversions.back().fit == Fit::lucky, !report.conversions.back().breaks_on.empty());
        return report.conversions.back().breaks_on;
    };
    EXPECT_THAT(breaks_on("%lu", "size_t", "x86_64-linux-gnu"),
                ElementsAre("x86_64-windows-msvc", "x86_64-windows-gnu", "aarch64-windows-msvc"));
    EXPECT_THAT(breaks_on("%lld", "long", "x86_64-linux-gnu"),
                ::testing::AllOf(Contains(linux32), Not(Contains("aarch64-linux-gnu"))));
    EXPECT_THAT(breaks_on("%x", "void *", "i686-linux-gnu"), Contains(linux64));
    EXPECT_THAT(breaks_on("%Lf", "double", "x86_64-windows-msvc"), Contains("x86_64-windows-gnu"));
    EXPECT_THAT(breaks_on("%zu", "size_t", "x86_64-linux-gnu"), ElementsAre());
    EXPECT_THAT(breaks_on("%lld %u", "long, uint32_t", "x86_64-linux-gnu"), ElementsAre());
}

TEST(Printf, KnowsEachLibrarysDialect) {
    check({
        {"win64", "printf", "%I64d %Iu %ws", "long long, size_t, wchar_t *", "right right right", "not standard"},
        {linux64, "printf", "%I64d", "long long", "wrong", "Write %lld."},
        {"arm64-apple-macos", "printf", "%I64d", "long long", "wrong"},
        {"win32", "printf", "%lu %u", "DWORD, SIZE_T", "right lucky", "x86_64-windows-msvc"},
        {"win64", "printf", "%n", "int *", "wrong", "invalid parameter"},
        {"win64", "printf", "%1$d", "int", "wrong", "_printf_p"},
        {"win64", "_printf_p", "%2$s %1$d", "int, char *", "right right"},
        {"x86_64-windows-gnu", "printf", "%1$d", "int", "wrong"},
        {"win64", "wprintf", "%s %S %hs %ls", "wchar_t *, char *, char *, wchar_t *", "right right right right"},
        {"win64", "wprintf", "%s", "char *", "wrong", "Write %hs."},
        {linux64, "wprintf", "%s", "wchar_t *", "wrong", "Write %ls."},
        {"cortex-m4", "printf", "%f", "float", "right", "_printf_float"},
        {"cortex-m4", "printf", "%zu %a %ls", "size_t, double, wchar_t *", "undecided undecided undecided", "C99"},
        {"cortex-m4", "printf", "%zu", "double", "wrong"},
        {"cortex-m4", "printf", "%m", "", "wrong"},
        {"macos-arm64", "printf", "%m", "", "wrong", "only syslog"},
        {"macos-arm64", "syslog", "%m %d", "int", "right"},
        {"win64", "printf", "%Z %wZ", "char *, wchar_t *", "wrong wrong", "UNICODE_STRING"},
        {"win64", "printf", "%hZ %wZ %lZ", "struct Narrow *, struct Wide *, struct Wide *", "right right right"},
        {"win64", "printf", "%Z %Z", "struct Wide *, struct Narrow *", "right wrong", "Write %hZ."},
        {"win32", "wprintf", "%Z %wZ", "struct Narrow *, struct Narrow *", "right wrong"},
        {"x86_64-w64-mingw32", "printf", "%Lf", "long double", "right"},
        {"x86_64-w64-mingw32", "printf_s", "%Lf", "long double", "wrong"},
        {"x86_64-w64-mingw32ucrt", "printf", "%Lf", "long double", "wrong", "Convert it to a double."},
        {"x86_64-w64-mingw32ucrt", "printf", "%zu %m", "size_t", "right wrong"},
        {"i686-pc-windows-gnullvm", "scanf", "%Lf", "long double *", "wrong"},
    });
}

TEST(Printf, MinGwsMacrosChooseItsLibrary) {
    const auto library = [](const char* target, const char* macro) {
        return name_of(check_format({.format = "x", .types = {.compiler_flags = {"-D", macro}}}, *match_target(target))
                           .dialect.library);
    };
    EXPECT_EQ(library("mingw64", "_UCRT"), "Microsoft's C library");
    EXPECT_EQ(library("x86_64-w64-mingw32ucrt", "__USE_MINGW_ANSI_STDIO=1"), "MinGW's C library");
    expect_refusal({"printf", "%d", "-t", "mingw32", "-D__USE_MINGW_ANSI_STDIO=0"}, "msvcrt.dll");
}

TEST(Printf, ChecksWhatScanfWrites) {
    check({
        {linux64, "scanf", "%d %lf %31s %*d %2[^]%] %p %ms", "int *, double *, char[32], char *, void **, char **",
         "right right right right right right"},
        {linux64, "scanf", "%d", "int", "wrong", "with &"},
        {linux64, "sscanf", "%f", "double *", "wrong", "Write %lf."},
        {linux64, "fscanf", "%d", "short *", "wrong", "Write %hd."},
        {linux64, "scanf", "%d", "const int *", "wrong", "const"},
        {linux64, "scanf", "%s", "char *", "right", "overflows"},
        {"win64", "scanf", "%d", "long *", "lucky", linux64},
        {"win64", "scanf_s", "%s", "char *", "right wrong", "buffer's size"},
        {"win64", "scanf_s", "%s %d", "char *, unsigned, int *", "right right right"},
    });
}

TEST(Printf, TakesFormatsAsPeoplePasteThem) {
    const auto format_of = [](const char* typed) {
        return check_format({"", typed, ""}, *find_target(linux64)).format;
    };
    EXPECT_EQ(format_of("%d\n"), R"(%d\n)");
    EXPECT_EQ(format_of(R"("%d \"x\"" "\n",)"), R"(%d \"x\"\n)");
    EXPECT_EQ(format_of("\u201C%d\u201D"), "%d");
    EXPECT_EQ(format_of(R"("%08" PRIx64 "\x25s")"), "%08lx%s");
    EXPECT_EQ(format_of(R"("%s" is missing)"), R"("%s" is missing)");
    EXPECT_EQ(check_format({"", R"(L"x")", ""}, *find_target(linux64)).function, "wprintf");
}

TEST(Printf, NamesTheStructWhoseMemberIsMisread) {
    check({{linux32, "printf", "%d %n", "struct Mixed", "lucky wrong", "where arg2 (struct Mixed) points"}});
}

TEST(Printf, PictureOfLuckThatHoldsEverywhereNamesNoTarget) {
    const Outcome outcome = run_convoke({"printf", "%p", "--args", "uintptr_t", "--format", "svg"});
    EXPECT_THAT(outcome.out, ::testing::AllOf(HasSubstr("C leaves it undefined"), Not(HasSubstr("It breaks on"))));
}

TEST(Printf, FindsASkippedNumber) {
    EXPECT_THAT(Answer({"printf", "%2$d", "--args", "int, int"}).column("mismatches", "value"), ElementsAre("%1$"));
}

TEST(Printf, RefusesBadInput) {
    expect_refusal({"printf", "%d", "--args", "Unheard"}, "--args:1:1: error: unknown type name 'Unheard'");
    expect_refusal({"printf", "%d", "--function", "puts"}, "not of the printf or scanf family");
    expect_refusal({"printf", "%d", "--function", "scanf_s", "--target", linux64}, "Microsoft's");
    expect_refusal({"printf", "%99999999999$d"}, "limit");
}

TEST(Printf, TextUnderlinesTheConversionWithinAHundredColumns) {
    const Outcome outcome =
        run_convoke({"printf", std::string(200, 'x') + "%5s" + std::string(200, 'y'), "--args", "int"});
    EXPECT_THAT(outcome.out, HasSubstr("  | ..." + std::string(40, 'x') + "%5syyy"));
    EXPECT_THAT(outcome.out, HasSubstr("  | " + std::string(43, ' ') + "^^^\n"));
    std::istringstream lines(outcome.out);
    for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 100U) << line;
}

}  // namespace
}  // namespace convoke::testing::printf_test
