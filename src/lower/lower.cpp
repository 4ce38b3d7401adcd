#include "lower/lower.hpp"

#include "lower/custom.hpp"

namespace convoke {

std::optional<Refusal> lower(const Signature& signature, const Target& target, Plan& plan) {
    using enum Architecture;
    static constexpr std::array lowerers{lower_on<x86_32>, lower_on<x86_64>, lower_on<arm32>, lower_on<arm64>,
                                         lower_on<riscv64>};
    Lowerer* base = lowerers[static_cast<std::size_t>(target.architecture)];
    return needs_lower_custom(signature) ? lower_custom(signature, target, plan, base) : base(signature, target, plan);
}

}  // namespace convoke
