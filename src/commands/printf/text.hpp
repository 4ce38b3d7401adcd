#pragma once

#include "commands/printf/printf.hpp"

namespace convoke {

std::string printf_text(const FormatReport& report, bool use_colour);

}  // namespace convoke
