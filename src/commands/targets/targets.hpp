#pragma once

#include "report/answer.hpp"

namespace convoke {

Answer answer_targets(const OutputForm& form);

}  // namespace convoke
