#include "compare/diff.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "common/input_error.hpp"
#include "compare/fixes.hpp"
#include "compare/pairing.hpp"
#include "compare/remarks.hpp"

namespace convoke {
namespace {

void note_symbols(Diff& diff) {
    const std::string& wanted = diff.caller.symbol;
    const std::string& defined = diff.callee.symbol;
    if (wanted == defined || wanted.empty() || defined.empty()) return;
    diff.notes.push_back({"symbol", fmt::format("the caller refers to {}, and the callee defines {}", wanted, defined),
                          "A linker would not join them; a function pointer or a look-up by name would.",
                          Moment::link});
}

/// A call can work and still hand the width to `height`.
void note_crossed_names(Diff& diff) {
    const std::vector<Parameter>& sent = diff.caller.function.params;
    for (const Reading& reading : diff.comparison.params) {
        if (!reading.is_intact || reading.counterpart.role != ValueId::Role::parameter) continue;
        const std::string& name = diff.callee.function.params[reading.reader.index].name;
        const std::string& given = sent[reading.counterpart.index].name;
        if (name.empty() || name == given || std::ranges::find(sent, name, &Parameter::name) == sent.end()) continue;
        diff.notes.push_back({name,
                              fmt::format("'{}' receives the caller's '{}', though the caller has a '{}' too", name,
                                          label_of(diff.caller, reading.counterpart), name),
                              "Check the order of the parameters.", Moment::arguments, reading.counterpart,
                              reading.reader});
    }
}

/// What tells overloads apart.
std::vector<std::string> parameter_types(const Declaration& function) {
    std::vector<std::string> types;
    types.reserve(function.params.size());
    for (const Parameter& parameter : function.params) types.push_back(parameter.type);
    return types;
}

/// For each caller, its callee. Overloads pair by declaration, then by parameters, then in order.
std::vector<std::optional<std::size_t>> find_partners(const std::vector<Declaration>& callers,
                                                      const std::vector<Declaration>& callees) {
    if (callers.size() == 1 && callees.size() == 1) return {0};
    std::multimap<std::string_view, std::size_t> free;
    for (std::size_t index = 0; index < callees.size(); ++index) free.emplace(callees[index].name, index);

    std::vector<std::optional<std::size_t>> partners(callers.size());
    const auto pair_where = [&](auto is_partner) {
        for (std::size_t index = 0; index < callers.size(); ++index) {
            if (partners[index]) continue;
            const auto [first, last] = free.equal_range(callers[index].name);
            const auto found = std::find_if(
                first, last, [&](const auto& entry) { return is_partner(callers[index], callees[entry.second]); });
            if (found == last) continue;
            partners[index] = found->second;
            free.erase(found);
        }
    };
    pair_where([](const Declaration& a, const Declaration& b) { return a.declaration == b.declaration; });
    pair_where([](const Declaration& a, const Declaration& b) { return parameter_types(a) == parameter_types(b); });
    pair_where([](const Declaration&, const Declaration&) { return true; });
    return partners;
}

/// Gives a variadic callee whose reads nobody stated the caller's further arguments, promoted.
bool assume_variadic_reads(const Declaration& caller, Declaration& callee) {
    const Signature& signature = callee.signature;
    if (!caller.error.empty() || !callee.error.empty() || !signature.is_variadic) return false;
    if (signature.params.size() > signature.named_count || caller.params.size() <= signature.named_count) return false;

    static constexpr Type promoted_integer = scalar_type(Kind::signed_integer, 4, 4);
    static constexpr Type promoted_float = scalar_type(Kind::floating, 8, 8, FloatFormat::binary64);
    callee.borrow_types(caller);
    for (std::size_t index = signature.named_count; index < caller.params.size(); ++index) {
        const Type* type = caller.signature.params[index];
        Parameter parameter{.name = caller.params[index].name, .type = caller.params[index].type};
        const bool is_small_integer = type->is_integer() && type->size < promoted_integer.size;
        if (is_small_integer || (type->kind == Kind::floating && type->format == FloatFormat::binary32)) {
            type = is_small_integer ? &promoted_integer : &promoted_float;
            parameter.promoted_from = std::exchange(parameter.type, is_small_integer ? "int" : "double");
        }
        callee.add_vararg(std::move(parameter), type);
    }
    return true;
}

}  // namespace

Diff diff_calls(Call caller, Call callee) {
    Diff diff{std::move(caller), std::move(callee)};
    diff.comparison = compare_calls(diff.caller, diff.callee);
    for (const Finding& finding : diff.comparison.findings) {
        (finding.is_harmless ? diff.notes : diff.mismatches).push_back(word_finding(diff, finding));
    }
    note_crossed_names(diff);
    note_symbols(diff);
    if (!diff.is_compatible()) diff.fixes = find_fixes(diff);
    return diff;
}

DiffReport diff_functions(std::vector<Declaration> callers, std::vector<Declaration> callees, bool are_reads_known) {
    const auto partners = find_partners(callers, callees);
    std::vector<bool> is_paired(callees.size());
    DiffReport report;
    for (std::size_t index = 0; index < callers.size(); ++index) {
        if (!partners[index]) {
            report.only_caller.push_back(callers[index].name);
            continue;
        }
        is_paired[*partners[index]] = true;
        Declaration& partner = callees[*partners[index]];
        const bool is_assumed = !are_reads_known && assume_variadic_reads(callers[index], partner);
        Call caller = plan_call(std::move(callers[index]));
        Call callee = plan_call(std::move(partner));
        if (!caller.is_lowered() || !callee.is_lowered()) {
            report.failed.push_back(std::move((caller.is_lowered() ? callee : caller).function));
            continue;
        }
        Diff& diff = report.pairs.emplace_back(diff_calls(std::move(caller), std::move(callee)));
        if (is_assumed) {
            diff.notes.push_back({"...", "the callee is taken to read the caller's other arguments with va_arg",
                                  "Say what it reads with --callee-varargs."});
        }
    }
    for (std::size_t index = 0; index < callees.size(); ++index) {
        if (!is_paired[index]) report.only_callee.push_back(callees[index].name);
    }
    if (report.pairs.empty() && report.failed.empty()) {
        throw InputError(fmt::format(
            "the two sides have no function of the same name: the caller has '{}' and the callee '{}'. Leave one "
            "function on each side, or pick them with --function and --callee-function.",
            callers.at(0).name, callees.at(0).name));
    }
    return report;
}

}  // namespace convoke
