#pragma once

#include "cli/command.hpp"

namespace convoke::cli {

/// `--format` and `-o`.
struct OutputOptions {
    std::string format = "text";
    std::string path;
    std::string theme = "auto";

    void add_to(std::vector<Option>& options, std::vector<std::string> formats = {"text", "json"});
    /// Whether the result goes to a terminal, and `NO_COLOR` is not set.
    [[nodiscard]] bool wants_colour() const;
    /// Writes the whole result. Throws InputError when it cannot, or when the file is an input.
    void write(std::string_view result) const;
};

}  // namespace convoke::cli
