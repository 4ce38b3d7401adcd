#pragma once

#include "commands/check/report.hpp"
#include "report/text.hpp"

namespace convoke {

/// `is_verbose` lists each undecided declaration with its reason.
void write_check_text(TextWriter& out, const CheckReport& report, bool is_verbose);

std::string check_json(const CheckReport& report);

/// SARIF 2.1.0. Accepted findings are left out.
std::string check_sarif(const CheckReport& report, std::string_view version);

}  // namespace convoke
