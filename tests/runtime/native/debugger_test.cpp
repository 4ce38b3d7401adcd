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

}  // namespace
}  // namespace convoke::testing
