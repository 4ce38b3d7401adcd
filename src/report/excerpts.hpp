#pragma once

#include <string>
#include <vector>

#include "report/steps.hpp"

namespace convoke {

/// One of `emit`'s listings, as the page shows it beside the steps.
struct Excerpt {
    struct Part {
        std::string comment;
        std::string code;
        /// 0 for none.
        std::size_t step;
    };

    std::string title;
    /// How to get the whole listing, or why there is none.
    std::string hint{};
    std::vector<Part> parts{};
};

/// The caller and the callee.
std::vector<Excerpt> excerpts_of(const Call& call, const Timeline& timeline);

}  // namespace convoke
