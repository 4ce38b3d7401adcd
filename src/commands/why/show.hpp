#pragma once

#include "commands/why/why.hpp"

namespace convoke {

std::string why_text(const WhyReport& report, bool use_colour);
std::string why_json(const WhyReport& report);

}  // namespace convoke
