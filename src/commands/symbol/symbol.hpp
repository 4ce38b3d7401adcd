#pragma once

#include "model/target.hpp"
#include "report/answer.hpp"

namespace convoke {

/// Unless the target `is_chosen`, each name's form may suggest another.
Answer answer_symbol(std::span<const std::string> names, const Target& target, bool is_chosen, const OutputForm& form);

}  // namespace convoke
