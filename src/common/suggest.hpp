#pragma once

#include <span>
#include <string>
#include <string_view>

namespace convoke {

/// The known name that is nearest to a misspelt one. Empty when none is near.
std::string nearest_name(std::string_view misspelt, std::span<const std::string> known);

/// The same as " Did you mean 'x'?".
std::string did_you_mean(std::string_view misspelt, std::span<const std::string> known);

}  // namespace convoke
