#pragma once

#include "commands/printf/printf.hpp"
#include "report/answer.hpp"

namespace convoke {

Answer answer_printf(const FormatCall& call, const Target& target, const OutputForm& form);

std::string printf_text(const FormatReport& report, bool use_colour);

inline bool has_verdict(const FormatReport& report, FormatVerdict verdict) {
    return std::ranges::count(report.conversions, verdict, &ConversionReport::verdict) != 0;
}

}  // namespace convoke
