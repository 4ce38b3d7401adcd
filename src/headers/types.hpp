#pragma once

#include "declaration/declaration.hpp"
#include "declaration/special_members.hpp"

namespace convoke::headers {

inline bool is_reference(const Type& type) { return type.origin->spelling.ends_with('&'); }
inline bool is_rvalue_reference(const Type& type) { return type.origin->spelling.ends_with("&&"); }

/// libstdc++'s `std::string`, which is this program's too.
inline bool is_string(const Type& type) {
    return type.origin->special_members != nullptr && type.origin->special_members->is_string;
}

}  // namespace convoke::headers
