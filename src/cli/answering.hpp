#pragma once

#include <cstdio>

#include "cli/output.hpp"

namespace convoke::cli {

/// A command that has `--format` and `-o`.
class AnsweringCommand : public Command {
public:
    ExitStatus run() final {
        const Answer given = answer({output_.format, output_.theme, output_.wants_colour(), output_.path.empty()});
        if (given.result) output_.write(*given.result);
        std::fputs(given.messages.c_str(), stderr);
        return given.status;
    }

protected:
    virtual Answer answer(const OutputForm& form) = 0;

    OutputOptions output_;
};

}  // namespace convoke::cli
