#include "commands/check/described.hpp"

#include <fmt/format.h>

#include "compare/layout.hpp"
#include "declaration/prototype.hpp"
#include "import/symbol.hpp"
#include "lower/conventions.hpp"

namespace convoke::check {
namespace {

/// Nothing when no convention makes the signature fit the code.
std::optional<Declaration> with_fitting_convention(Declaration function, const Call& declared, Sighting sighting) {
    sighting.must_match_name = true;
    std::vector<Convention> conventions{function.signature.convention};
    if (conventions[0] == Convention::unspecified) {
        conventions = {declared.plan.convention};
        std::ranges::copy(conventions_of(function.target), std::back_inserter(conventions));
        function.signature.regparm = declared.function.signature.regparm;
    }
    for (const Convention convention : conventions) {
        const bool is_default =
            convention == conventions_of(function.target).front() &&
            (function.target.architecture != Architecture::x86_32 || function.signature.kind == FunctionKind::plain);
        function.signature.convention = is_default ? Convention::unspecified : convention;
        function.declaration = write_prototype(function);
        const Call call = plan_call(function);
        if (call.is_lowered() && call.plan.facts.is_native && contradictions(call, sighting).empty()) return function;
        function.signature.regparm = 0;
    }
    return std::nullopt;
}

/// DWARF omits packing and unnamed bit-fields, which bear on how a struct travels. Where the declared struct has
/// the same members, it is the better account.
Declaration function_of(Declaration function, const Declaration& bound, const Target& target) {
    const auto better = [](const Type* recorded, const Type* declared) {
        const bool is_same = recorded->is_record() && declared->is_record() && recorded->size == declared->size &&
                             match_layouts(*recorded, *declared).agrees();
        return is_same ? declared : recorded;
    };
    function.name = bound.name;
    function.target = target;
    for (std::size_t index = 0; index < std::min(function.params.size(), bound.params.size()); ++index)
        function.set_param_type(index, better(function.signature.params[index], bound.signature.params[index]));
    function.signature.result = better(function.signature.result, bound.signature.result);
    return function;
}

/// An Itanium name has no result, and does not say whether there is a `this`.
std::vector<Declaration> readings_of(const Declaration& named, const Declaration& bound) {
    std::vector<Declaration> readings{named};
    if (named.signature.kind == FunctionKind::method) {
        Declaration& plain = readings.emplace_back(named);
        plain.signature.kind = FunctionKind::plain;
        plain.erase_params(0, 1);
    }
    for (Declaration& reading : readings) {
        reading.signature.result = bound.signature.result;
        reading.result_type = bound.result_type;
    }
    // The binding may spell a hidden result pointer out.
    for (std::size_t index = 0, count = readings.size(); index < count; ++index) {
        if (bound.params.size() != readings[index].params.size() + 1) continue;
        readings.push_back(readings[index]);
        readings.back().signature.result = &unknown_struct;
    }
    return readings;
}

}  // namespace

Described describe_function(const Import& declared, const Sighting& sighting, const std::optional<Declaration>& debug,
                            const Target& built_for) {
    const Declaration& bound = declared.call.function;
    Described described;
    std::vector<Declaration> readings;
    if (debug && debug->error.empty()) {
        described.source = fmt::format("The debug information of {} has", sighting.binary.path());
        readings = {function_of(*debug, bound, built_for)};
    } else if (!declared.binding.lookup().is_by_compiler) {
        const SymbolReport report = explain_symbol(sighting.symbol.name, built_for, true);
        if (!report.call || report.target.architecture != built_for.architecture) return {};
        described.source = fmt::format("The name {} stands for", sighting.symbol.name);
        if (report.target.cxx_abi == CxxAbi::microsoft) {
            if (!report.is_decided()) return {};
            described.candidates = {report.call->function};
            // The name gives a class result no layout, so the binding's own stands in.
            Signature& signature = described.candidates[0].signature;
            if (signature.result->is_record() && bound.signature.result->is_record())
                signature.result = bound.signature.result;
            return described;
        }
        readings = readings_of(report.call->function, bound);
    }
    for (const Declaration& reading : readings) {
        std::optional<Declaration> fitting = with_fitting_convention(reading, declared.call, sighting);
        if (!fitting) continue;
        if (!debug || !debug->error.empty()) fitting->declaration = reading.declaration;
        described.candidates.push_back(std::move(*fitting));
    }
    return described;
}

}  // namespace convoke::check
