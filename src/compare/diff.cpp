#include "compare/diff.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "common/input_error.hpp"
#include "compare/fixes.hpp"
#include "compare/pairing.hpp"
#include "compare/pointees.hpp"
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

/// A parameter of `side` as it arrives where no prototype gives its type.
std::pair<Parameter, const Type*> promoted_param(const Declaration& side, std::size_t index) {
    static constexpr Type promoted_integer = scalar_type(Kind::signed_integer, 4, 4);
    static constexpr Type promoted_float = scalar_type(Kind::floating, 8, 8, FloatFormat::binary64);
    const Type* type = side.signature.params[index];
    Parameter parameter{.name = side.params[index].name, .type = side.params[index].type};
    const bool is_small_integer = type->is_integer() && type->size < promoted_integer.size;
    if (is_small_integer || (type->kind == Kind::floating && type->format == FloatFormat::binary32)) {
        type = is_small_integer ? &promoted_integer : &promoted_float;
        parameter.promoted_from = std::exchange(parameter.type, is_small_integer ? "int" : "double");
    }
    return {std::move(parameter), type};
}

/// Gives a variadic callee whose reads nobody stated the caller's further arguments.
bool assume_variadic_reads(const Declaration& caller, Declaration& callee) {
    const Signature& signature = callee.signature;
    if (!signature.is_variadic || signature.params.size() > signature.named_count) return false;
    for (std::size_t index = signature.named_count; index < caller.params.size(); ++index) {
        auto [parameter, type] = promoted_param(caller, index);
        callee.add_vararg(std::move(parameter), type);
        if (index == signature.named_count) callee.borrow_types(caller);
    }
    return caller.params.size() > signature.named_count;
}

bool is_open(const Declaration& function) { return !function.has_prototype && function.params.empty(); }

/// A caller without a prototype is taken to pass what the callee takes, as far as it can.
void assume_arguments(Declaration& caller, const Declaration& callee) {
    caller.borrow_types(callee);
    for (std::size_t index = 0; index < callee.params.size(); ++index) {
        auto [parameter, type] = promoted_param(callee, index);
        caller.add_param(std::move(parameter), type);
    }
}

/// The declaration of a callee may lack a prototype that its definition has.
void assume_parameters(const Declaration& caller, Declaration& callee) {
    callee.borrow_types(caller);
    for (std::size_t index = 0; index < caller.params.size(); ++index)
        callee.add_param(caller.params[index], caller.signature.params[index]);
}

}  // namespace

Diff diff_places(Declaration caller, Declaration callee, bool are_reads_known) {
    const bool can_lower = caller.error.empty() && callee.error.empty();
    const bool has_open_side = can_lower && (is_open(caller) || is_open(callee));
    if (has_open_side) is_open(caller) ? assume_arguments(caller, callee) : assume_parameters(caller, callee);
    const bool are_reads_assumed = can_lower && !are_reads_known && assume_variadic_reads(caller, callee);
    Diff diff{plan_call(std::move(caller)), plan_call(std::move(callee))};
    if (diff.failed_side() != nullptr) return diff;
    diff.comparison = compare_calls(diff.caller, diff.callee);
    for (const Difference& difference : diff.comparison.differences) diff.add(put_into_words(diff, difference));
    note_crossed_names(diff);
    note_symbols(diff);
    if (has_open_side) {
        diff.add({.value = "arguments",
                  .message = "in C, `()` leaves the parameters open",
                  .why = fmt::format(
                      "They are taken to be the other side's. Write `(void)` for none, or give a call's with {}.",
                      setting_name(Setting::varargs)),
                  .harm = Harm::unknown});
    }
    if (are_reads_assumed) {
        diff.add({"...", "the callee is taken to read the caller's other arguments with va_arg",
                  fmt::format("Say what it reads with {}.", setting_name(Setting::callee_varargs))});
    }
    return diff;
}

Diff diff_declarations(Declaration caller, Declaration callee, SoundPairs& sound, bool are_reads_known) {
    Diff diff = diff_places(std::move(caller), std::move(callee), are_reads_known);
    if (diff.failed_side() != nullptr) return diff;
    compare_pointees(diff, sound);
    std::ranges::stable_sort(diff.mismatches, {}, &Difference::moment);
    if (!diff.is_compatible()) diff.fixes = find_fixes(diff);
    return diff;
}

bool has_shifted(const Diff& diff) {
    const auto is_of_places = [](const Difference& difference) {
        return !difference.is_harmless() && difference.fault != Fault::layout &&
               difference.fault != Fault::leading_members;
    };
    return diff.caller.plan.params.size() != diff.callee.plan.params.size() &&
           std::ranges::any_of(diff.comparison.differences, is_of_places);
}

DiffReport diff_functions(std::vector<Declaration> callers, std::vector<Declaration> callees, bool are_reads_known) {
    const auto partners = find_partners(callers, callees);
    std::vector<bool> is_paired(callees.size());
    DiffReport report;
    SoundPairs sound;
    for (std::size_t index = 0; index < callers.size(); ++index) {
        if (!partners[index]) {
            report.only_caller.push_back(callers[index].name);
            continue;
        }
        is_paired[*partners[index]] = true;
        Diff diff =
            diff_declarations(std::move(callers[index]), std::move(callees[*partners[index]]), sound, are_reads_known);
        if (const Call* failed = diff.failed_side()) {
            report.failed.push_back(failed->function);
        } else {
            report.pairs.push_back(std::move(diff));
        }
    }
    for (std::size_t index = 0; index < callees.size(); ++index) {
        if (!is_paired[index]) report.only_callee.push_back(callees[index].name);
    }
    if (report.pairs.empty() && report.failed.empty()) {
        throw InputError(fmt::format(
            "the two sides have no function of the same name: the caller has '{}' and the callee '{}'. Leave one "
            "function on each side, or pick them with {} and {}.",
            callers.at(0).name, callees.at(0).name, setting_name(Setting::function),
            setting_name(Setting::callee_function)));
    }
    return report;
}

}  // namespace convoke
