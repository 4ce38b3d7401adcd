#include <gmock/gmock.h>

#include "support/process.hpp"

namespace convoke::testing {
namespace {

using ::testing::ContainsRegex;

TEST(Process, GdbWalksThroughCallsAndCallbacks) {
    const Outcome gdb = run({"gdb", "-nx", "-batch", "-ex", "break innermost", "-ex", "run", "-ex", "backtrace", "-ex",
                             "continue", "-ex", "backtrace", build_folder() / "tests/runtime/backtrace_subject"});
    const std::string line = "[^\n]*\n#[^\n]*";
    EXPECT_THAT(gdb.out, ContainsRegex("convoke_callback_gate" + line + "convoke_call_gate(" + line + ")*outermost" +
                                       line + "main"))
        << gdb.err;
    EXPECT_THAT(gdb.out, ContainsRegex("convoke_generated_code" + line + "convoke_generated_code(" + line +
                                       ")*outermost" + line + "main"));
}

TEST(Process, GdbWalksThroughRelays) {
    const Outcome gdb = run({"gdb", "-nx", "-batch", "-ex", "break innermost", "-ex", "run", "-ex", "continue", "-ex",
                             "backtrace", build_folder() / "tests/runtime/backtrace_outside"},
                            {.environment = {"CODE_OUTSIDE=1"}});
    const std::string line = "[^\n]*\n#[^\n]*";
    EXPECT_THAT(gdb.out,
                ContainsRegex("convoke_relay" + line + "convoke_relay(" + line + ")*outermost" + line + "main"))
        << gdb.err;
}

}  // namespace
}  // namespace convoke::testing
