#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <sstream>

#include "support/process.hpp"

namespace convoke::testing {
namespace {

using ::testing::HasSubstr;

/// A key's name, `click LABEL`, `type TEXT` or `look`; and what driver.js must then see.
struct Action {
    std::string action;
    std::vector<std::string> seen{};
};

std::string page_of(std::vector<std::string> command) {
    command.insert(command.end(), {"--format", "html"});
    const Outcome outcome = run_convoke(command);
    EXPECT_THAT(outcome.out, HasSubstr("</html>")) << outcome.err;
    return outcome.out;
}

Outcome browse(const std::string& page, int width, const std::vector<Action>& actions,
               const std::string& fragment = "") {
    const ScratchFolder folder;
    for (const char* name : {"driver.html", "driver.js"})
        folder.write(name, read_file(source_folder() / "tests/browser" / name));
    folder.write("page.html", page);
    std::string list;
    for (const Action& action : actions) list += fmt::format("'{}', ", action.action);
    folder.write("actions.js",
                 fmt::format("const address = 'page.html{}', width = {}, actions = [{}];", fragment, width, list));

    std::vector<std::string> command = {"chromium",
                                        "--headless",
                                        "--disable-gpu",
                                        "--disable-quic",
                                        "--no-first-run",
                                        "--disable-background-networking",
                                        "--disable-component-update",
                                        "--disable-sync",
                                        "--allow-file-access-from-files",
                                        "--enable-logging=stderr",
                                        "--user-data-dir=" + folder / "profile",
                                        "--dump-dom",
                                        "file://" + folder / "driver.html"};
    // Chromium refuses to start its sandbox as root.
    if (geteuid() == 0) command.emplace_back("--no-sandbox");
    return run(command, {.timeout_seconds = 120});
}

void expect_to_see(const std::string& page, int width, const std::vector<Action>& actions,
                   const std::string& fragment = "") {
    const Outcome outcome = browse(page, width, actions, fragment);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, ::testing::Not(HasSubstr("CONSOLE")));
    std::istringstream lines(outcome.out);
    for (const auto& [action, expected] : actions) {
        std::string line;
        while (!line.starts_with("seen:")) ASSERT_TRUE(std::getline(lines, line)) << "nothing seen after " << action;
        for (const std::string& fact : expected) EXPECT_THAT(line, HasSubstr("|" + fact + "|")) << "after " << action;
        EXPECT_THAT(line, HasSubstr("|scrolls sideways=false|foreign elements=0|requests=0|")) << "after " << action;
    }
}

TEST(Page, StepsThroughACallByKeyboard) {
    expect_to_see(
        page_of({"explain", "int f(int a, int b)", "-t", "win32"}), 1280,
        {
            {"look", {"heading=int f(int a, int b)", "held=b; a; result", "matches="}},
            {"ArrowRight", {"step=Push b: stack +4", "held=b", "pointers=ebp▸an older saved ebp, esp▸b"}},
            {"ArrowRight", {"step=Push a: stack +0", "held=b; a"}},
            {"ArrowRight", {"code=call _f", "pointers=ebp▸an older saved ebp, esp▸return address", "chain=0"}},
            {"ArrowRight", {"code=push ebp mov ebp, esp", "pointers=esp▸ebp▸saved ebp", "chain=1"}},
            {"End", {"code=add esp, 8", "held=result", "pointers=ebp▸an older saved ebp, esp▸the caller's locals"}},
            {"ArrowRight", {"code=add esp, 8"}},
            {"ArrowLeft", {"code=ret", "held=b; a; result"}},
            {"click Back", {"step=Epilogue", "chain=0"}},
            {"Home", {"step=The whole call"}},
        });
}

TEST(Page, MarksEachStepInTheListings) {
    expect_to_see(page_of({"explain", "int __fastcall f(int a, int b, int c)", "-t", "win32"}), 1400,
                  {
                      {"look", {"listed="}},
                      {"click Call", {"listed=call \"@f@12\""}},
                      {"click Epilogue", {"listed=leave"}},
                      {"ArrowRight", {"listed=ret 4"}},
                  });
}

TEST(Page, SearchesAHeader) {
    std::string header = "int reopen(void); int open_at(int fd); int open(char c); int close(void);";
    for (int number = 0; number < 500; ++number) header += fmt::format("int f{}(void);", number);
    expect_to_see(page_of({"explain", header}), 1280,
                  {
                      {"look", {"heading=int close(void)"}},
                      {"/", {"focus=search"}},
                      {"type OPEN", {"matches=open; open_at; reopen", "heading=int open(char c)"}},
                      {"ArrowDown", {"heading=int open_at(int fd)"}},
                      {"ArrowRight", {"step=The whole call"}},
                      {"type nothing", {"matches=", "heading=int open_at(int fd)"}},
                      {"type f499", {"heading=int f499(void)"}},
                      {"Enter", {"focus=story"}},
                      {"ArrowRight", {"step=Call"}},
                  },
                  "#close");
}

TEST(Page, ShowsWhereTwoBeliefsPartOnANarrowScreen) {
    expect_to_see(page_of({"diff", "int __stdcall reset(void *h, int level)", "int reset(void *h, int level)",
                           "--target", "win32"}),
                  340,
                  {
                      {"click Epilogue", {"faults="}},
                      {"ArrowRight", {"step=Return", "code=ret"}},
                      {"End", {"pointers=ebp▸an older saved ebp, esp▸h"}},
                  });
    const std::string page = page_of({"printf", "%d", "--args", "double", "--target", "x86_64-linux-gnu"});
    EXPECT_THAT(browse(page, 340, {{"click xmm0"}}).out, HasSubstr("|faults=The two beliefs part here.; %d reads"));
}

TEST(Page, ComparesTargetsOnANarrowScreen) {
    const std::string source =
        "struct S { long a, b, c; }; int f(struct S " + std::string(90, 's') + "); int g(int a);";
    expect_to_see(page_of({"explain", source, "-t", "arm64-apple-macos", "-t", "aarch64-linux-gnu"}), 340,
                  {
                      {"click aarch64", {"subtitle=aapcs64 on aarch64-linux-gnu (gcc)"}},
                      {"click Prologue", {"code=stp x29, x30, [sp, #-16]! mov x29, sp", "pointers=sp▸x29▸saved x29"}},
                  });
}

TEST(Page, KeepsNamesAsText) {
    const std::string source = R"(int f(int a) __asm__("</script><!--<marquee>{style}");)";
    expect_to_see(page_of({"explain", source, "-t", "x86_64-linux-gnu"}), 1280,
                  {{"click Call", {"code=call &lt;/script&gt;&lt;!--&lt;marquee&gt;{style}"}}});
}

TEST(Page, ScriptErrorsReachTheLogThatTheseTestsRead) {
    EXPECT_THAT(browse("<script>missing();</script>", 340, {}).err, HasSubstr("CONSOLE"));
}

}  // namespace
}  // namespace convoke::testing
