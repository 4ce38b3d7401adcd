#pragma once

#include <gmock/gmock.h>

#include "common/input_error.hpp"
#include "declaration/call.hpp"
#include "import/source.hpp"
#include "import/target_names.hpp"
#include "support/process.hpp"

namespace convoke::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

inline std::vector<Declaration> import_all(const std::string& text, std::string_view target = "linux64",
                                           const Selection& selection = {}) {
    return import_source({.text = text}, selection, *match_target(target));
}

/// The last function that the text declares.
inline Declaration import_last(const std::string& text, std::string_view target = "linux64",
                               const Selection& selection = {}) {
    return import_all(text, target, selection).back();
}

inline std::vector<std::string> names_of(const std::vector<Declaration>& functions) {
    std::vector<std::string> names;
    names.reserve(functions.size());
    for (const Declaration& function : functions) names.push_back(function.name);
    return names;
}

/// The parameters' sizes, as `4 8 1`.
inline std::string sizes_of(const Declaration& function) {
    std::string sizes = function.error;
    for (const Type* type : function.signature.params) sizes += (sizes.empty() ? "" : " ") + std::to_string(type->size);
    return sizes;
}

}  // namespace convoke::testing
