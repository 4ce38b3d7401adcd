#include "declaration/custom.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/input_error.hpp"
#include "declaration/places.hpp"
#include "lower/custom.hpp"
#include "lower/register_names.hpp"
#include "lower/rules.hpp"

namespace convoke {
namespace {

/// Custom places are taken in order, so the last value that has a rule is the one at fault.
std::string misplaced_value(const Call& call) {
    for (std::size_t index = call.plan.params.size(); index-- > 0;) {
        if (call.plan.params[index].rule == Rule::none) continue;
        const std::string& name = call.function.params[index].name;
        return name.empty() ? fmt::format("parameter {}, ", index + 1) : fmt::format("parameter '{}', ", name);
    }
    return "the result, ";
}

}  // namespace

void add_custom_advice(Call& call, const Refusal& refusal) {
    if (refusal.type == nullptr || !describe(refusal.reason).id.starts_with("custom_")) return;
    std::string& error = call.function.error;
    error.insert(0, misplaced_value(call));
    if (refusal.reason == Rule::custom_too_large && refusal.type->kind == Kind::pointer &&
        call.function.target.architecture == Architecture::x86_64) {
        error += ". For 32-bit code add " + setting_name(Setting::target, "win32") + " or linux32.";
    }
}

void note_unstated_registers(Call& call) {
    if (!is_custom(call.plan.convention)) return;
    const ConventionFacts& facts = call.plan.facts;
    const Architecture architecture = call.function.target.architecture;
    RegisterSet unstated;
    for (const Value& value : call.plan.params) {
        for (const Piece& piece : value.pieces()) unstated = unstated | set_of(piece.reg, architecture);
    }
    unstated = unstated - facts.preserved - facts.scratch;
    if (unstated == RegisterSet{}) return;
    call.function.notes.push_back(
        fmt::format("Nothing says whether the callee keeps {}: a caller should not count on it, and a replacement "
                    "should keep it.",
                    fmt::join(register_names(unstated, architecture), ", ")));
}

}  // namespace convoke
