// Programs that were built for the system's libffi, running on ours.

#include <gmock/gmock.h>

#include <csignal>
#include <regex>
#include <set>
#include <sstream>

#include "support/process.hpp"

namespace convoke::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

const std::string ours = build_folder() / "lib/convoke/libffi.so.8";
const std::string programs = source_folder() / "tests/libffi/programs/";
const std::string recent = source_folder() / "build/toolchains/libffi/";
const std::string systems = "/usr/lib/x86_64-linux-gnu/libffi.so.8";
/// Debian's own, which has the test suite and cffi.
const std::string python = "/usr/bin/python3";

Outcome run_on_ours(Words command, const RunOptions& options = {}) {
    command.insert(command.begin(), {"run", "--"});
    return run_convoke(command, options);
}

void expect_only_ours(const std::string& maps) {
    EXPECT_THAT(maps, HasSubstr(ours));
    EXPECT_THAT(maps, Not(HasSubstr(systems)));
}

TEST(Clients, CtypesPassesItsSuiteAsOnTheSystemsLibffi) {
    const ScratchFolder folder;
    const Words suite{python, "-c",
                      "import unittest\n"
                      "r = unittest.main('test.test_ctypes', exit=False).result\n"
                      "print('counts', r.testsRun, len(r.failures), len(r.errors), len(r.skipped))\n"
                      "print(open('/proc/self/maps').read())"};
    const auto counts = [](const Outcome& outcome) {
        std::smatch found;
        return std::regex_search(outcome.out, found, std::regex("counts .*")) ? found.str() : outcome.err;
    };
    const Outcome reference = run(suite, {.folder = folder.path()});
    const Outcome outcome = run_on_ours(suite, {.folder = folder.path()});
    EXPECT_THAT(reference.out, HasSubstr(systems));
    EXPECT_THAT(counts(reference), ::testing::MatchesRegex("counts [0-9]{3,} 0 0 [0-9]+"));
    EXPECT_EQ(counts(outcome), counts(reference)) << outcome.err;
    expect_only_ours(outcome.out);
}

TEST(Clients, CffiRubyGuileAndGjsGetTheRightAnswers) {
    for (const Words& command : {Words{python, programs + "with_cffi.py"}, Words{"ruby", programs + "with_ruby.rb"},
                                 Words{"guile-3.0", "--no-auto-compile", programs + "with_guile.scm"},
                                 Words{"gjs", programs + "with_gjs.js"}}) {
        SCOPED_TRACE(command.back());
        const Outcome outcome = run_on_ours(command);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(outcome.out, ::testing::StartsWith("2997\n1.5 -7\nsorted\n"));
        expect_only_ours(outcome.out);
    }
}

std::set<std::string> exports_of(const std::string& library) {
    const Outcome listing = run({"nm", "--dynamic", "--defined-only", "--format=just-symbols", library});
    EXPECT_EQ(listing.status, 0) << listing.err;
    std::istringstream names(listing.out);
    return {std::istream_iterator<std::string>(names), {}};
}

TEST(Abi, ExportsEachSymbolWithItsVersionAndNoOther) {
    std::set<std::string> expected = exports_of(recent + "lib/libffi.so.8");
    expected.merge(exports_of(systems));
    expected.insert({"ffi_call_plan_size@LIBFFI_CALL_PLAN_8.4", "ffi_call_plan_size@@LIBFFI_CALL_PLAN_8.5",
                     "LIBFFI_CALL_PLAN_8.5", "CONVOKE_LIBFFI_0", "convoke_libffi_stay_interpreted@@CONVOKE_LIBFFI_0"});
    EXPECT_EQ(exports_of(ours), expected);
}

TEST(Abi, AProgramBuiltForARecentLibffiSeesTheSame) {
    const ScratchFolder folder;
    Words command{"cc", "-o", folder / "survey", "-I", recent + "include", "-L", recent + "lib"};
    for (const auto& file : std::filesystem::directory_iterator(programs + "survey")) {
        if (file.path().extension() == ".c") command.push_back(file.path());
    }
    command.emplace_back("-lffi");
    const Outcome built = run(command);
    ASSERT_EQ(built.status, 0) << built.err;
    const Outcome expected = run({folder / "survey"}, {.environment = {"LD_LIBRARY_PATH=" + recent + "lib"}});
    ASSERT_THAT(expected.err, HasSubstr(recent));
    ASSERT_THAT(expected.out, ::testing::EndsWith("complete\n"));
    const Outcome found = run_on_ours({folder / "survey"});
    EXPECT_THAT(found.err, HasSubstr(ours));
    EXPECT_EQ(found.out, expected.out);
}

TEST(Run, OverridesAnRpath) {
    const ScratchFolder folder;
    const std::string source = folder.write(
        "version.c", "#include <ffi.h>\n#include <stdio.h>\nint main(void) { puts(ffi_get_version()); }\n");
    ASSERT_EQ(run({"cc", source, "-o", folder / "version", "-I", recent + "include", "-L", recent + "lib", "-lffi",
                   "-Wl,--disable-new-dtags,-rpath," + recent + "lib"})
                  .status,
              0);
    EXPECT_THAT(run({folder / "version"}).out, ::testing::StartsWith("3.7"));
    EXPECT_EQ(run_on_ours({folder / "version"}).out, "3.8.0\n");
}

TEST(Run, LeavesTheProgramItsArgumentsStatusAndSignals) {
    EXPECT_EQ(run_on_ours({"printf", "%s|", "a b", "", "--help", "--", "$HOME", "[x,y]"}).out,
              "a b||--help|--|$HOME|[x,y]|");
    EXPECT_EQ(run_on_ours({"cat"}, {.input = "text"}).out, "text");
    EXPECT_EQ(run_on_ours({"sh", "-c", "exit 41"}).status, 41);
    EXPECT_EQ(run_on_ours({"sh", "-c", "kill -USR1 $$"}).status, 128 + SIGUSR1);
    const Words signals{"grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"};
    EXPECT_EQ(run_on_ours(signals).out, run(signals).out);
    EXPECT_THAT(run_on_ours({"printenv", "LD_LIBRARY_PATH"}, {.environment = {"LD_LIBRARY_PATH=/mine"}}).out,
                ::testing::EndsWith("convoke:/mine\n"));

    const Outcome missing = run_on_ours({"no-such-program"});
    EXPECT_EQ(missing.status, 2);
    EXPECT_THAT(missing.err, HasSubstr("cannot run 'no-such-program'"));
}

}  // namespace
}  // namespace convoke::testing
