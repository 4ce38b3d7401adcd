#pragma once

#include <set>
#include <string>

#include "declaration/call.hpp"
#include "moves/recipe.hpp"

namespace convoke::listing {

enum class Role : std::uint8_t { caller, callee, adapter };

constexpr std::string_view name_of(Role role) {
    return std::to_array<std::string_view>({"caller", "callee", "adapter"})[static_cast<std::size_t>(role)];
}

/// A listing defines one function, which calls another. A caller defines, and a callee calls, a C
/// function of `(result, args)`.
struct Bridge {
    Role role;
    Call defined;
    Call called;
    Dispatch dispatch{};
    /// The symbol that `defined` would have had, if that was taken.
    std::string clashing_symbol{};

    [[nodiscard]] const Target& target() const { return defined.function.target; }
    /// The function that the listing is about.
    [[nodiscard]] const Call& subject() const { return role == Role::callee ? defined : called; }
};

/// Names the functions that the listings of one file add, so that no symbol stands for two things.
class Namer {
public:
    /// `chosen` is the user's name for the one function that is added, or empty.
    explicit Namer(std::string chosen = {}) : chosen_(std::move(chosen)) {}

    void reserve(const std::string& symbol) { taken_.insert(symbol); }
    [[nodiscard]] bool keeps(const std::string& symbol) const { return chosen_.empty() && !taken_.contains(symbol); }
    /// The function under C linkage and a free name: `wanted`, or that with a number.
    Call name(Declaration function, const std::string& wanted);

private:
    std::string chosen_;
    std::set<std::string> taken_;
};

/// These throw InputError, which says why there can be no such listing.
Bridge caller_of(const Call& call, Namer& namer);
Bridge callee_of(const Call& call, Namer& namer);

/// The call, if it has a native entry point. A function that is only a type goes by its name.
Call native_call(const Call& call);
/// For an argument that must be constructed in its stack slot.
void refuse_construction(const Call& call);

Dispatch dispatch_to(const Declaration& function);

/// Letters, digits and underscores: `K_m` for `K::m`.
std::string identifier_for(std::string_view name);

}  // namespace convoke::listing
