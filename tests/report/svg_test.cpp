#include "report/explain.hpp"

namespace convoke::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// What an XML parser finds in a command's picture. It fails on one that is not well formed.
std::string query(Arguments command, const std::string& xpath) {
    command.insert(command.end(), {"--format", "svg"});
    const Outcome drawn = run_convoke(command);
    const Outcome parsed = run({"xmllint", "--nonet", "--xpath", xpath, "-"}, {.input = drawn.out});
    EXPECT_EQ(parsed.status, 0) << drawn.err << parsed.err;
    return parsed.out;
}

std::string words_in(const Arguments& command) { return query(command, "//*[local-name()='text']/text()"); }

TEST(Svg, ColoursByArgumentWithFieldsPaddingAndArrows) {
    const Arguments command = {"explain", "struct P { double x; int n; }; void f(struct P p, float k)",
                               "-t",      "x86_64-linux-gnu",
                               "-t",      "win64"};
    EXPECT_THAT(words_in(command),
                AllOf(HasSubstr("xmm0\np.x\nrdi\np.n\npadding\nxmm1\nk\n"), HasSubstr("rcx\n&amp;p\n")));
    EXPECT_EQ(query(command, "count(//*[@class='value c1'])"), "4\n");
    EXPECT_EQ(query(command, "count(//*[@class='value c2'])"), "2\n");
    EXPECT_EQ(query(command, "count(//*[@class='arrow c1'])"), "1\n");
}

TEST(Svg, ShowsBothBeliefs) {
    const Arguments command = {"diff",
                               "int __fastcall f(long long a, int b, int c)",
                               "--target",
                               "win32",
                               "--callee-target",
                               "i686-windows-gnu"};
    EXPECT_THAT(words_in(command),
                AllOf(HasSubstr("Incompatible"), HasSubstr("ecx\nb\nnot read\n"),
                      HasSubstr("+8\nthe caller's own data\nb\n"), HasSubstr("pops 8: ret 8\npops 16: ret 16\n")));
    EXPECT_THAT(words_in({"diff", "void f(double d)", "void f(int a, int b)", "--target", "win32"}),
                HasSubstr("+4\nd (continued)\nb\n"));
    EXPECT_THAT(words_in({"diff", "int f(int a)", "--target", "win32", "--callee-target", "aarch64-linux-gnu"}),
                AllOf(HasSubstr("Incompatible"), Not(HasSubstr("Stack"))));
    EXPECT_THAT(words_in({"diff", "int f(int a)"}), HasSubstr("Compatible"));
    EXPECT_THAT(words_in({"printf", "%d", "--args", "double", "--target", "x86_64-linux-gnu"}),
                AllOf(HasSubstr("Wrong here"), HasSubstr("rsi\nnot set\n%d\n")));
    EXPECT_THAT(words_in({"printf", "%ld", "--args", "long long", "--target", "x86_64-linux-gnu"}),
                HasSubstr("by luck"));
}

TEST(Svg, KeepsNamesAsText) {
    const Arguments labelled = {"explain", R"(int f(int a) __asm__("<b x='1'>&amp;]]></b>");)", "-t",
                                "x86_64-linux-gnu"};
    EXPECT_THAT(query(labelled, "string(/)"), HasSubstr("<b x='1'>&amp;]]></b>"));
    EXPECT_EQ(query(labelled, "count(//*[local-name()='b'])"), "0\n");
    EXPECT_THAT(
        query({"explain", "template <class T> struct V { T t; }; bool operator<(V<int> &a, V<char> b);"}, "string(/)"),
        HasSubstr("V<char> b"));
    EXPECT_THAT(query({"printf", "<i>\x01%d</i>", "--args", "int"}, "string(/)"), HasSubstr("%d</i>"));
}

TEST(Svg, StaysSmallForHugeCalls) {
    const auto size = [](const std::string& source, const std::string& side) {
        return std::stoi(query({"explain", source, "-t", "win32"}, "string(/*/@" + side + ")"));
    };
    EXPECT_LT(size(with_parameters(4000), "height"), 1400);
    EXPECT_LT(size("struct S { struct { char c; int n; } a[100000]; }; void f(struct S s)", "height"), 600);
    EXPECT_LT(size(with_parameters(3, "int", std::string(500, 'n')), "width"), 1000);
}

TEST(Svg, FollowsTheViewerUnlessAThemeIsNamed) {
    const std::string dark_paper = "#12161d";
    const auto style = [](const std::string& theme) { return explain({"int f(void)", "--theme", theme}, "svg").out; };
    EXPECT_THAT(style("auto"), AllOf(HasSubstr("prefers-color-scheme"), HasSubstr(dark_paper)));
    EXPECT_THAT(style("dark"), AllOf(Not(HasSubstr("prefers-color-scheme")), HasSubstr(dark_paper)));
    EXPECT_THAT(style("light"), AllOf(HasSubstr("<svg"), Not(HasSubstr(dark_paper))));
}

TEST(Svg, TheReadmesPictureIsTheToolsOwn) {
    const std::string source =
        "struct Hit { double t; int id; }; struct Ray { double x, y, z; }; "
        "struct Ray trace(struct Hit hit, struct Ray ray, float k)";
    EXPECT_EQ(read_file(source_folder() / "docs/call.svg"),
              explain({source, "--target", "x86_64-linux-gnu"}, "svg").out)
        << "docs/explain.md has the command that draws it again";
}

}  // namespace
}  // namespace convoke::testing
