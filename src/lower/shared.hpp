#pragma once

#include <algorithm>
#include <optional>

#include "lower/cxx.hpp"
#include "lower/lower.hpp"
#include "lower/rules.hpp"

namespace convoke {

/// What every `lower_on` does first: refuses what no target can pass, and fills in each value's
/// `type` and `destroyed_by`. A void result is complete after this. Where a constructor or a
/// destructor hands back `this`, the result's type is a pointer.
[[nodiscard]] inline std::optional<Refusal> start_plan(const Signature& signature, const Target& target, Plan& plan) {
    if (signature.params.size() > limits::parameters) return Refusal{Rule::too_many_parameters};
    const Type* result = returns_this(signature, target) ? signature.params[0] : signature.result;
    if (result->kind == Kind::array) return Refusal{Rule::array_by_value, result};
    if (result->size > limits::bytes) return Refusal{Rule::too_many_bytes, result};
    plan.result.type = result;
    plan.result.rule = Rule::no_result;
    plan.pop_rule = Rule::caller_pops;

    // With alignment counted too, no stack offset can overflow 32 bits.
    std::uint64_t bytes = 0;
    std::uint64_t padding = 0;
    // Each argument is walked anew, so this bounds the time that lowering takes.
    std::uint32_t members = 0;
    Value* value = plan.params.data();
    for (const Type* type : signature.params) {
        if (type->kind == Kind::void_type) return Refusal{Rule::void_parameter, type};
        if (type->kind == Kind::array) return Refusal{Rule::array_by_value, type};
        bytes += type->size;
        padding += type->align;
        if (bytes > limits::bytes || padding > limits::bytes) return Refusal{Rule::too_many_bytes, type};
        members += type->members;
        if (members > 4 * limits::members) return Refusal{Rule::too_many_members, type};
        value->type = type;
        if (type->traits.nontrivial_destructor) value->destroyed_by = destroyer(*type, target);
        ++value;
    }
    return std::nullopt;
}

/// How an integer narrower than `bytes` is widened to them.
constexpr Extension extension_of(const Type& type, std::uint32_t bytes = 4) {
    if (!type.is_integer() || type.size >= bytes) return Extension::none;
    return type.kind == Kind::signed_integer ? Extension::sign : Extension::zero;
}

/// Whether a struct or union ends in `[]`, itself or through a member.
constexpr bool has_flexible_array(const Type& type) {
    return std::ranges::any_of(type.fields, [](const Field& field) {
        return field.type->is_flexible || (!field.is_base && has_flexible_array(*field.type));
    });
}

/// Managed code has no machine places, on any processor.
inline void lower_clrcall(Plan& plan) {
    plan.facts = {.pops = Side::callee, .push_order = PushOrder::left_to_right, .is_native = false};
    plan.pop_rule = Rule::clr_evaluation_stack;
    for (Value& value : plan.params) {
        value.mode = Mode::direct;
        value.rule = Rule::clr_evaluation_stack;
    }
    if (plan.result.type->kind == Kind::void_type) return;
    plan.result.mode = Mode::direct;
    plan.result.rule = Rule::clr_result;
}

}  // namespace convoke
