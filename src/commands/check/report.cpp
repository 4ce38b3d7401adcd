#include "commands/check/report.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <functional>
#include <numeric>

namespace convoke {

std::string sentence_of(std::span<const std::string> clauses) {
    constexpr std::size_t shown = 3;
    const std::string text = llvm::join(clauses.first(std::min(clauses.size(), shown)), "; ");
    return clauses.size() <= shown ? text : fmt::format("{}; and {} more", text, clauses.size() - shown);
}

std::size_t CheckReport::total(std::size_t Tally::* count) const {
    return std::transform_reduce(tallies.begin(), tallies.end(), std::size_t{0}, std::plus(), std::mem_fn(count));
}

std::size_t CheckReport::accepted() const {
    return static_cast<std::size_t>(std::ranges::count_if(findings, &Finding::is_accepted));
}

}  // namespace convoke
