#pragma once

#include <optional>
#include <string_view>

#include "model/plan.hpp"
#include "model/target.hpp"

namespace convoke {

/// What a target and a convention add to a C or Itanium name: `@` + `f` + `@` + `8`.
struct Decoration {
    std::string_view prefix{};
    /// Stands between the name and `argument_bytes`.
    std::string_view separator{};
    std::optional<std::uint32_t> argument_bytes{};
    bool upper_case = false;
    /// False where there is no native entry point to name.
    bool has_symbol = true;
};

Decoration decoration_of(const Signature& signature, const Target& target, const Plan& plan);

/// False where Clang has no letter for the convention in a Microsoft C++ name, and would write cdecl's.
bool has_known_microsoft_name(Convention convention);

}  // namespace convoke
