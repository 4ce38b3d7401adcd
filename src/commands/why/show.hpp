#pragma once

#include "commands/why/why.hpp"
#include "report/answer.hpp"

namespace convoke {

Answer answer_why(std::string_view log, const WhyRequest& request, const OutputForm& form);

}  // namespace convoke
