#include "compare/fixes.hpp"

#include <fmt/format.h>

#include "compare/pairing.hpp"
#include "declaration/keywords.hpp"

namespace convoke {
namespace {

using fmt::format;

bool is_cured(const Diff& diff, Declaration changed) {
    const Call caller = plan_call(std::move(changed));
    return caller.is_lowered() && compare_calls(caller, diff.callee).is_compatible();
}

std::optional<std::string> change_of_convention(const Diff& diff) {
    const Declaration& callee = diff.callee.function;
    const Convention convention = diff.callee.plan.convention;
    Declaration caller = diff.caller.function;
    const std::string_view keyword = keyword_of(convention, caller.target);
    // With regparm beside another keyword, no one keyword would do.
    if (keyword.empty() || (callee.signature.regparm != 0 && callee.signature.convention != Convention::unspecified)) {
        return std::nullopt;
    }
    caller.signature.convention = convention;
    caller.signature.regparm = 0;
    if (!is_cured(diff, caller)) return std::nullopt;
    const std::string_view dotnet = caller.target.system == System::windows ? keywords_of(convention).dotnet : "";
    return format("Declare the caller's side {}, as the callee is{}.", keyword,
                  dotnet.empty() ? "" : format(" (in C#, CallingConvention.{})", dotnet));
}

std::optional<std::string> change_of_toolchain(const Diff& diff) {
    const Target& caller = diff.caller.function.target;
    const Target& callee = diff.callee.function.target;
    if (caller == callee) return std::nullopt;
    if (caller.name == callee.name) {
        return format("Build both sides with one compiler: {} and {} disagree on this call.", name_of(caller.compiler),
                      name_of(callee.compiler));
    }
    if (caller.float_abi != callee.float_abi && caller.architecture == callee.architecture) {
        return format("Build both sides with one -mfloat-abi: the callee's is {}.",
                      callee.float_abi == FloatAbi::hard ? "hard" : "soft or softfp");
    }
    return format("Build both sides for one target: the callee's is {}.", callee.name);
}

bool has(const Diff& diff, Fault fault) {
    return std::ranges::any_of(diff.comparison.differences, [&](const Difference& difference) {
        return difference.fault == fault && !difference.is_harmless();
    });
}

/// For a binding, which cannot copy a C++ declaration.
std::optional<std::string> explicit_result_pointer(const Diff& diff) {
    const Plan& callee = diff.callee.plan;
    if (!has(diff, Fault::result_pointer) || !callee.result.is_indirect() || diff.caller.plan.result.is_indirect()) {
        return std::nullopt;
    }
    const Declaration& bound = diff.caller.function;
    const Type pointer = scalar_type(Kind::pointer, bound.target.pointer_size(), bound.target.pointer_size());
    for (std::size_t place = 0; place <= std::min(1U, bound.signature.named_count); ++place) {
        Declaration caller = bound;
        caller.insert_param(place, {}, &pointer);
        caller.signature.result = &pointer;
        const Call call = plan_call(std::move(caller));
        if (bound.signature.kind != FunctionKind::plain || !call.is_lowered()) break;
        const Comparison comparison = compare_calls(call, diff.callee);
        if (!comparison.is_compatible() || comparison.result_pointer->counterpart != parameter_id(place)) continue;
        return format(
            "In a binding, spell out the hidden pointer: take '{0} *result' as the {1} parameter, and "
            "return '{0} *'.",
            diff.callee.function.result_type, place == 0 ? "first" : "second");
    }
    return std::nullopt;
}

}  // namespace

std::vector<std::string> find_fixes(const Diff& diff) {
    const Declaration& caller = diff.caller.function;
    const Declaration& callee = diff.callee.function;
    std::vector<std::string> fixes;
    if (auto fix = change_of_toolchain(diff)) fixes.push_back(std::move(*fix));
    // No keyword gives a soft-float program the registers of a hard-float one.
    if (auto fix = change_of_convention(diff); fix && caller.target.float_abi == callee.target.float_abi) {
        fixes.insert(fixes.begin(), std::move(*fix));
        if (std::ranges::all_of(diff.mismatches, &std::string::empty, &Difference::path)) return fixes;
    }
    if (auto fix = explicit_result_pointer(diff)) fixes.push_back(std::move(*fix));
    if (has(diff, Fault::different_architecture)) return fixes;

    if (caller.declaration != callee.declaration) {
        fixes.push_back(format("Make the two declarations agree. The callee's is: {}", callee.declaration));
    } else if (caller.target == callee.target) {
        const bool is_variadic =
            caller.signature.is_variadic && callee.signature.is_variadic && !diff.comparison.is_compatible();
        const bool are_named_intact =
            !diff.comparison.params.empty() &&
            std::ranges::all_of(std::span(diff.comparison.params).first(callee.signature.named_count),
                                &Reading::is_intact);
        fixes.emplace_back(is_variadic && are_named_intact
                               ? "Pass the types that the callee reads with va_arg: cast each variadic argument."
                               : "The prototypes read alike, so their types differ: build both sides from one header, "
                                 "in one language and with the same options.");
    }
    return fixes;
}

}  // namespace convoke
