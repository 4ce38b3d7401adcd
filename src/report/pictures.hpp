#pragma once

#include <span>
#include <string>
#include <string_view>

#include "commands/printf/printf.hpp"
#include "report/explain_text.hpp"

namespace convoke {

struct PictureOptions {
    /// `svg` or `html`.
    std::string_view format;
    /// `light`, `dark`, or `auto` for the viewer's choice.
    std::string_view theme = "auto";
};

/// Each returns a whole, self-contained file.
std::string draw(std::span<const CallGroup> functions, const PictureOptions& options);
std::string draw(const DiffReport& report, const PictureOptions& options);
std::string draw(const FormatReport& report, const PictureOptions& options);

}  // namespace convoke
