#pragma once

#include "import/source.hpp"
#include "report/answer.hpp"

namespace convoke {

struct ExplainRequest {
    std::vector<Target> targets;
    Source source;
    Selection selection;
};

Answer answer_explain(const ExplainRequest& request, const OutputForm& form);

}  // namespace convoke
