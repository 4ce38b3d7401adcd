#pragma once

#include "commands/check/report.hpp"

namespace convoke {

/// `is_verbose` lists each undecided declaration with its reason.
std::string check_text(const CheckReport& report, bool is_verbose, bool use_colour);

std::string check_json(const CheckReport& report);

/// SARIF 2.1.0. Accepted findings are left out.
std::string check_sarif(const CheckReport& report, std::string_view version);

}  // namespace convoke
