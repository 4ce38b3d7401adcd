#include "lower/lower.hpp"

#include "lower/custom.hpp"

namespace convoke {
namespace {

Lowerer* lowerer_for(Architecture architecture) {
    using enum Architecture;
    switch (architecture) {
    case x86_32: return lower_on<x86_32>;
    case x86_64: return lower_on<x86_64>;
    case arm32: return lower_on<arm32>;
    case arm64: return lower_on<arm64>;
    case riscv64: break;
    }
    return lower_on<riscv64>;
}

}  // namespace

std::optional<Refusal> lower(const Signature& signature, const Target& target, Plan& plan) {
    Lowerer* base = lowerer_for(target.architecture);
    return needs_lower_custom(signature) ? lower_custom(signature, target, plan, base) : base(signature, target, plan);
}

}  // namespace convoke
