// The cases in which Clang cannot judge for Microsoft's compiler. tests/lower/microsoft_test.cpp has their sources.
#include "harness/rows/family.hpp"

namespace convoke::harness {
namespace {

bool has_same_places(const Value& a, const Value& b) {
    const auto is_same = [](const Piece& x, const Piece& y) { return x.reg == y.reg && x.stack == y.stack; };
    return a.mode == b.mode && std::ranges::equal(a.pieces(), b.pieces(), is_same);
}

/// Whether a part lies in the tail of a base that one of its own bases or members has over-aligned.
bool fills_aligned_base(const Type& type) {
    const auto is_over_aligned = [](const Field& part) {
        return part.own_align > 1 || (part.is_base && part.type->required_align > 1);
    };
    return std::ranges::any_of(type.fields, [&](const Field& base) {
        const auto lies_inside = [&](const Field& part) {
            return &part > &base && part.offset() < base.offset() + base.type->size;
        };
        return base.is_base && std::ranges::any_of(base.type->fields, is_over_aligned) &&
               std::ranges::any_of(type.fields, lies_inside);
    });
}

const char* difference_in_result(const Value& result) {
    if (result.rule == Rule::microsoft_method_vector) return "MSVC's methods return a vector through a pointer";
    if (result.rule == Rule::win64_aggregate_result || result.rule == Rule::x86_vectorcall_result ||
        (result.is_indirect() && !result.type->traits.no_copy)) {
        return "MSVC's vectorcall returns a class of vectors as it does a struct";
    }
    return result.type->traits.no_copy ? "MSVC returns a class without a copy constructor as it does a struct"
                                       : nullptr;
}

}  // namespace

const char* excuse_stand_in(const Call& call) {
    const Target& target = call.function.target;
    if (target.compiler != Compiler::msvc || !call.is_lowered()) return nullptr;
    if (target.architecture == Architecture::arm64 && contains(call, fills_aligned_base))
        return "MSVC fills the padding of an over-aligned base";
    Declaration function = call.function;
    function.target = target.with(Compiler::clang);
    const Call clangs = plan_call(function);
    if (clangs.is_lowered() && !has_same_places(call.plan.result, clangs.plan.result))
        return difference_in_result(call.plan.result);
    const bool agrees =
        clangs.is_lowered() && std::ranges::equal(call.plan.params, clangs.plan.params, has_same_places);
    return agrees ? nullptr : "Clang departs from Microsoft's document";
}

}  // namespace convoke::harness
