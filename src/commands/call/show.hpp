#pragma once

#include "commands/call/arguments.hpp"

namespace convoke::calling {

/// A value as C would write it, and as JSON.
struct Shown {
    std::string text{};
    std::string json{};
};

/// Text that the result points to is shown, and so is a struct.
Shown show_result(std::byte* bytes, const Type& type, std::string_view written_type);

Shown show_output(const Output& output);

}  // namespace convoke::calling
