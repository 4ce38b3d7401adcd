#pragma once

#include "commands/check/check.hpp"
#include "report/text.hpp"

namespace convoke {

/// `is_verbose` lists each undecided declaration with its reason.
void write_check_text(TextWriter& out, const CheckReport& report, bool is_verbose);

std::string check_json(const CheckReport& report);

/// SARIF 2.1.0. Accepted findings are there too, as suppressed.
std::string check_sarif(const CheckReport& report, std::string_view version);

/// The corrected declaration, or the advice where there is none.
inline const std::string& fix_of(const Problem& problem) {
    return problem.corrected.empty() ? problem.advice : problem.corrected;
}

}  // namespace convoke
