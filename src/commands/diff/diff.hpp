#pragma once

#include "compare/diff.hpp"
#include "import/sides.hpp"
#include "report/answer.hpp"

namespace convoke {

Answer answer_diff(const Sides& sides, const OutputForm& form);

std::string diff_text(const DiffReport& report, bool use_colour);

}  // namespace convoke
