#pragma once

#include <array>

#include "cli/command.hpp"

namespace convoke::cli {

inline constexpr std::array text_formats = {"text", "json"};
inline constexpr std::array picture_formats = {"text", "json", "svg", "html"};

/// A command that has `--format` and `-o`.
class AnsweringCommand : public Command {
public:
    ExitStatus run() final;

protected:
    virtual Answer answer(const OutputForm& form) = 0;

    /// The command's own options, then those of each group, and last those of the output.
    std::vector<Option> listed(std::span<const char* const> formats, std::vector<Option> own, auto&... groups) {
        (groups.add_to(own), ...);
        add_output(own, formats);
        return own;
    }

private:
    void add_output(std::vector<Option>& options, std::span<const char* const> formats);

    OutputForm form_;
    std::string path_;
};

}  // namespace convoke::cli
