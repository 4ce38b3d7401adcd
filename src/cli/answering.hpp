#pragma once

#include <array>
#include <cstdio>

#include "cli/output.hpp"

namespace convoke::cli {

inline constexpr std::array text_formats = {"text", "json"};
inline constexpr std::array picture_formats = {"text", "json", "svg", "html"};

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

    /// The command's own options, then those of each group, and last those of the output.
    std::vector<Option> listed(std::span<const char* const> formats, std::vector<Option> own, auto&... groups) {
        (groups.add_to(own), ...);
        output_.add_to(own, {formats.begin(), formats.end()});
        return own;
    }

private:
    OutputOptions output_;
};

}  // namespace convoke::cli
