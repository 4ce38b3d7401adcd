#include "compare/pairing.hpp"

#include <llvm/ADT/StringMap.h>

namespace convoke {
namespace {

/// `unused`, `_`, `dummy1`, or `edx`, as hooks call the register that they must skip.
bool is_named_unused(llvm::StringRef name) {
    const std::string word = name.ltrim('_').rtrim("_0123456789").lower();
    constexpr auto words =
        std::to_array<std::string_view>({"unused", "notused", "not_used", "dummy", "ignored", "junk", "edx"});
    return name == "_" || word.starts_with("unused") || word.ends_with("_unused") || word.ends_with("_edx") ||
           std::ranges::find(words, word) != words.end();
}

Pairing by_position(const Call& caller, const Call& callee) {
    Pairing pairing = pair_by_position(caller.plan, callee.plan);
    for (std::size_t index = 0; index < pairing.params.size(); ++index) {
        // A name that both sides use says nothing about the callee.
        const ValueId counterpart = pairing.params[index].counterpart;
        const std::string& name = callee.function.params[index].name;
        const bool is_shared =
            counterpart.role == ValueId::Role::parameter && caller.function.params[counterpart.index].name == name;
        pairing.params[index].is_unused = !is_shared && is_named_unused(name);
    }
    return pairing;
}

/// Pairs equal names. What is left of the shorter list may only be an object pointer at its start.
std::optional<Pairing> by_name(const Call& caller, const Call& callee, Pairing pairing) {
    llvm::StringMap<std::size_t> places;
    for (std::size_t index = 0; index < caller.function.params.size(); ++index) {
        const std::string& name = caller.function.params[index].name;
        if (!name.empty()) places[name] = index;
    }
    std::size_t paired = 0;
    bool is_first_taken = false;
    for (std::size_t index = 0; index < pairing.params.size(); ++index) {
        const auto found = places.find(callee.function.params[index].name);
        Pairing::Intent& intent = pairing.params[index];
        if (intent.counterpart != result_pointer_id) intent.counterpart = {};
        if (found == places.end()) continue;
        intent = {parameter_id(found->second)};
        is_first_taken = is_first_taken || found->second == 0;
        ++paired;
    }
    if (paired == 0) return std::nullopt;
    const auto is_method = [](const Call& call) { return call.function.signature.kind != FunctionKind::plain; };
    if ((is_method(caller) || is_method(callee)) && !is_first_taken && !pairing.params[0].counterpart) {
        pairing.params[0].counterpart = parameter_id(0);
        ++paired;
    }
    if (paired < std::min(caller.plan.params.size(), callee.plan.params.size())) return std::nullopt;
    return pairing;
}

/// Marks the callee's parameters that only use up a register which the caller's convention leaves
/// free, so that the next parameter is read from the right place. A fastcall hook of a method has one.
void mark_spacers(const Call& caller, const Call& callee, Pairing& pairing) {
    if (caller.plan.convention == callee.plan.convention) return;
    const auto is_in_register = [](const Value& value) {
        return value.piece_count == 1 && value.pieces()[0].reg.bank == Bank::integer;
    };
    for (std::size_t index = 1; index + 1 < pairing.params.size(); ++index) {
        const std::span<const Value> params = callee.plan.params;
        const bool is_spacer = !pairing.params[index].counterpart && is_in_register(params[index]) &&
                               is_in_register(params[index - 1]) && !is_in_register(params[index + 1]);
        if (is_spacer) pairing.params[index].is_unused = true;
    }
}

/// By position, but the callee's parameter at `skipped` has no counterpart.
Pairing skipping(std::size_t skipped, Pairing pairing) {
    for (std::size_t index = pairing.params.size() - 1; index > skipped; --index) {
        pairing.params[index].counterpart = pairing.params[index - 1].counterpart;
    }
    pairing.params[skipped].counterpart = {};
    return pairing;
}

/// A `char` that a variadic call promotes loses nothing when it is read as a `char` again.
void forgive_promotions(const Call& caller, const Call& callee, Comparison& comparison) {
    for (Difference& difference : comparison.differences) {
        if (difference.fault != Fault::narrower || difference.moment != Moment::arguments) continue;
        const std::uint32_t index = difference.callee_value.index;
        if (caller.function.params[difference.caller_value.index].promoted_from != callee.function.params[index].type)
            continue;
        difference.harm = Harm::none;
        comparison.params[index].is_intact = true;
    }
}

/// The likeliest first.
std::vector<Pairing> pairings_of(const Call& caller, const Call& callee) {
    const Pairing positional = by_position(caller, callee);
    const std::optional<Pairing> named = by_name(caller, callee, positional);
    const std::size_t sent = caller.plan.params.size();
    const std::size_t read = callee.plan.params.size();
    // Names are no part of a call. Between lists of one length they decide only with the types on their side.
    const auto is_pointer = [](const Value& value) { return value.type->kind == Kind::pointer; };
    const bool are_alike = std::ranges::equal(caller.plan.params, callee.plan.params, {}, is_pointer, is_pointer);
    if (named) return are_alike ? std::vector{positional, *named} : std::vector{*named};

    std::vector pairings{positional};
    if (read > sent && read > 2) {
        const auto unused = std::ranges::find_if(positional.params, &Pairing::Intent::is_unused);
        const auto index = static_cast<std::size_t>(unused - positional.params.begin());
        pairings.push_back(skipping(index < read ? index : 1, positional));
    }
    return pairings;
}

}  // namespace

Comparison compare_calls(const Call& caller, const Call& callee) {
    std::optional<Comparison> likeliest;
    for (Pairing& pairing : pairings_of(caller, callee)) {
        mark_spacers(caller, callee, pairing);
        Comparison comparison = compare(caller, callee, pairing);
        forgive_promotions(caller, callee, comparison);
        if (comparison.is_compatible()) return comparison;
        if (!likeliest) likeliest = std::move(comparison);
    }
    return std::move(*likeliest);
}

}  // namespace convoke
