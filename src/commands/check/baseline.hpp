#pragma once

#include "commands/check/report.hpp"

namespace convoke {

/// What stands for a finding on one target in a baseline. No line number or wording is part of it.
std::string baseline_entry(const Finding& finding, std::string_view target);

std::string write_baseline(const CheckReport& report);

/// Marks the findings that the baseline lists. Throws InputError for a line that is no entry.
void accept_baseline(CheckReport& report, std::string_view baseline, std::string_view path);

}  // namespace convoke
