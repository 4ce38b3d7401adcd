#pragma once

#include "lower/lower.hpp"
#include "model/custom.hpp"

namespace convoke {

using Lowerer = std::optional<Refusal>(const Signature& signature, const Target& target, Plan& plan);

constexpr bool is_custom(Convention convention) {
    return convention == Convention::usercall || convention == Convention::userpurge;
}

/// Any convention may have its own list of spoiled registers.
constexpr bool needs_lower_custom(const Signature& signature) {
    return is_custom(signature.convention) || signature.custom != nullptr;
}

/// As `lower`, for a signature that needs it. `base` is the target's `lower_on`, which has the last
/// word on all that the signature's CustomPlaces leave open.
///
/// A register on which the declaration is silent is in neither of the Plan's sets: a caller does
/// not count on it, and a callee keeps it all the same. So a caller saves what is not `preserved`,
/// and what it loads; a callee saves what is not `scratch`.
[[nodiscard]] std::optional<Refusal> lower_custom(const Signature& signature, const Target& target, Plan& plan,
                                                  Lowerer* base);

}  // namespace convoke
