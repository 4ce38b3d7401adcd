#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace convoke {

/// How a command is to write its result.
struct OutputForm {
    /// `text`, `json`, `svg` or `html`.
    std::string format = "text";
    /// Of a picture: `light`, `dark`, or `auto` for the viewer's choice.
    std::string theme = "auto";
    bool use_colour = false;
    bool is_standard_output = true;
};

enum class ExitStatus : std::uint8_t { all_is_well = 0, found_something = 1, bad_input = 2 };

/// All that a command has to say.
struct Answer {
    /// None where there is nothing to write, not even an empty file.
    std::optional<std::string> result{};
    ExitStatus status = ExitStatus::all_is_well;
    /// Lines for standard error, which is read even when the result goes to a file.
    std::string messages{};

    void say(std::string_view message);
    /// Says what has no answer, which is bad input.
    void fail(std::string_view message);
    /// The same for failures that the result lists too: only the first is said, if there is any.
    void fail_briefly(std::span<const std::string> failures);
};

constexpr ExitStatus status_of(bool is_well) { return is_well ? ExitStatus::all_is_well : ExitStatus::found_something; }

}  // namespace convoke
