#include "common/suggest.hpp"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace convoke {

std::string nearest_name(std::string_view misspelt, std::span<const std::string> known) {
    const auto reach = static_cast<unsigned>(std::clamp<std::size_t>((misspelt.size() + 2) / 3, 1, 6));
    unsigned nearest = reach + 1;
    std::string suggestion;
    for (const std::string& name : known) {
        unsigned distance = llvm::StringRef(misspelt).edit_distance_insensitive(name, true, std::max(reach, 2U));
        // Two letters that changed places are one slip.
        if (distance == 2 && std::ranges::is_permutation(misspelt, name)) distance = 1;
        if (distance >= nearest) continue;
        nearest = distance;
        suggestion = name;
    }
    return suggestion;
}

std::string did_you_mean(std::string_view misspelt, std::span<const std::string> known) {
    const std::string name = nearest_name(misspelt, known);
    return name.empty() ? "" : " Did you mean '" + name + "'?";
}

}  // namespace convoke
