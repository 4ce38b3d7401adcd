#pragma once

#include <gmock/gmock.h>

#include "support/process.hpp"

namespace convoke::testing {

/// Runs scripts in a scratch folder, with $BUILD, $SOURCE and an empty $PREFIX.
class InShell : public ::testing::Test {
protected:
    std::string shell(const std::string& script) const {  // NOLINT(modernize-use-nodiscard)
        const Outcome outcome = run({"bash", "-eo", "pipefail", "-c", script},
                                    {.environment = {"BUILD=" + build_folder().string(),
                                                     "SOURCE=" + source_folder().string(), "PREFIX=" + prefix},
                                     .folder = folder.path()});
        EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
        return outcome.out;
    }

    ScratchFolder folder;
    std::string prefix = folder / "prefix";
};

}  // namespace convoke::testing
