#pragma once

#include <convoke/convoke.h>

#include "lower/custom.hpp"
#include "lower/lower.hpp"
#include "moves/recipe.hpp"
#include "runtime/host.hpp"
#include "runtime/trampolines.hpp"

namespace convoke {

/// As `lower`, for a target that has the host's architecture.
std::optional<Refusal> lower_here(const Signature& signature, const Target& target, Plan& plan);

/// As `make_recipe`, if this processor has the registers.
convoke_status make_recipe_here(const Plan& plan, std::span<Move> storage, Recipe& recipe);

/// What a plan needs beyond a Signature.
struct Preparation {
    /// The C and C++ APIs' by default.
    Client client{.record = {offsetof(Slot, handler), offsetof(Slot, user)},
                  .enters_quickly = CONVOKE_QUICK_ENTRY != 0};
    /// One for each parameter, or none. Only those of C++ classes are read.
    std::span<const convoke_lifetime> lifetimes{};
    Dispatch dispatch{};
    Lowerer* lower = lower_here;
};

/// Makes a callable plan from the model's own types. `target` has the host's architecture.
convoke_status prepare(const Signature& signature, const Target& target, convoke_plan** out,
                       const Preparation& preparation = {});

}  // namespace convoke
