#pragma once

#include "commands/printf/printf.hpp"

namespace convoke {

std::string diff_json(const DiffReport& report);
std::string printf_json(const FormatReport& report);

}  // namespace convoke
