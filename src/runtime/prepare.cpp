// From a signature to a plan: lower it, and keep only the moves.

#include "runtime/prepare.hpp"

#include <new>

#include "lower/rules.hpp"
#include "runtime/plan.hpp"
#include "runtime/scratch.hpp"

namespace convoke {
namespace {

convoke_status status_of(const Refusal& refusal, const Signature& signature) {
    if (refusal.reason == Rule::too_many_bytes || refusal.reason == Rule::too_many_members)
        return CONVOKE_LIMIT_EXCEEDED;
    if (signature.custom != nullptr) return CONVOKE_BAD_PLACE;
    return refusal.type != nullptr ? CONVOKE_UNSUPPORTED_TYPE : CONVOKE_UNSUPPORTED_CONVENTION;
}

bool is_object(const Value& value) {
    return value.mode == Mode::in_place || value.mode == Mode::indirect_object || value.destroyed_by != Side::nobody ||
           value.type->traits.nontrivial_copy || value.type->traits.nontrivial_move;
}

convoke_status list_objects(const Plan& plan, const Preparation& preparation, const Recipe& recipe, Object* out) {
    for (const Move& move : recipe.arguments) {
        const Value& value = plan.params[move.argument];
        if (!move.starts_value || !is_object(value)) continue;
        const ClassTraits traits = value.type->traits;
        const auto lifetime = preparation.lifetimes.empty() ? convoke_lifetime{} : preparation.lifetimes[move.argument];
        if (lifetime.copy == nullptr && !traits.has_trivial_copy) return CONVOKE_BAD_CLASS;
        if (lifetime.destroy == nullptr && traits.nontrivial_destructor) return CONVOKE_BAD_CLASS;
        *out++ = {&move, lifetime, value.destroyed_by == Side::callee};
    }
    return CONVOKE_OK;
}

/// Only a custom convention can name a register that the gates do not reach.
bool is_reachable(const Recipe& recipe) {
    const auto is_loaded = [](const Move& move) {
        return move.reg.bank != Bank::x87 &&
               (move.reg.bank != Bank::mmx || (CONVOKE_WORD == 4 && move.reg.number < 3)) &&
               (move.reg.bank != Bank::vector || (CONVOKE_PACKS_VECTORS ? move.reg.number * move.reg.width / 8
                                                                        : move.reg.number) < CONVOKE_VECTORS_PRESENT);
    };
    const auto is_stored = [&](const Move& move) {
        return move.reg.bank == Bank::x87 ? move.reg.number < recipe.result.x87_count : is_loaded(move);
    };
    return ((recipe.integers_in | recipe.integers_out) & CONVOKE_UNLOADED_REGISTERS) == 0 &&
           std::ranges::all_of(recipe.arguments, is_loaded) && std::ranges::all_of(recipe.result.moves(), is_stored);
}

convoke_status fill(convoke_plan& made, const Plan& plan, std::size_t move_count, const Preparation& preparation) {
    auto* objects = const_cast<Object*>(made.objects.data());
    auto* moves = reinterpret_cast<Move*>(objects + made.objects.size());
    Recipe& recipe = made.recipe;
    if (const convoke_status status = make_recipe_here(plan, {moves, move_count}, recipe)) return status;
    if (is_custom(plan.convention) && !is_reachable(recipe)) return CONVOKE_BAD_PLACE;
    recipe.client = preparation.client;
    if (!leaves_free(recipe, CONVOKE_QUICK_REGISTERS)) recipe.client.enters_quickly = false;
    recipe.dispatch = preparation.dispatch;
    if (made.returns_this) *objects++ = {moves, {}, true};
    return made.objects.empty() ? CONVOKE_OK : list_objects(plan, preparation, recipe, objects);
}

}  // namespace

std::optional<Refusal> lower_here(const Signature& signature, const Target& target, Plan& plan) {
    constexpr Lowerer* base = lower_on<host_target.architecture>;
    return needs_lower_custom(signature) ? lower_custom(signature, target, plan, base) : base(signature, target, plan);
}

convoke_status make_recipe_here(const Plan& plan, std::span<Move> storage, Recipe& recipe) {
    if (!make_recipe(plan, CONVOKE_WORD, storage, recipe)) return CONVOKE_LIMIT_EXCEEDED;
    if (recipe.preserved.vector != 0 && !isa::has_vectors_of(recipe.preserved_vector_bytes))
        return CONVOKE_UNSUPPORTED_CONVENTION;
    return isa::has_vectors_of(recipe.vector_width) ? CONVOKE_OK : CONVOKE_UNSUPPORTED_TYPE;
}

convoke_status prepare(const Signature& signature, const Target& target, convoke_plan** out,
                       const Preparation& preparation) {
    *out = nullptr;
    if (target.architecture != host_target.architecture) return CONVOKE_UNSUPPORTED_CONVENTION;
    if (signature.params.size() > limits::parameters) return CONVOKE_LIMIT_EXCEEDED;
    const Scratch<Value> values(signature.params.size());
    if (!values) return CONVOKE_OUT_OF_MEMORY;
    Plan plan{.params = values.items()};
    if (const auto refusal = preparation.lower(signature, target, plan)) return status_of(*refusal, signature);
    if (!plan.facts.is_native) return CONVOKE_UNSUPPORTED_CONVENTION;

    const std::size_t move_count = count_moves(plan);
    const bool returns_this = signature.result->kind == Kind::void_type && plan.result.type->kind != Kind::void_type;
    const auto object_count =
        static_cast<std::size_t>(std::ranges::count_if(plan.params, is_object) + (returns_this ? 1 : 0));
    void* memory = os::allocate(size_of_plan(move_count, object_count));
    if (memory == nullptr) return CONVOKE_OUT_OF_MEMORY;
    auto* made = new (memory) convoke_plan;
    made->returns_this = returns_this;
    made->objects = {reinterpret_cast<Object*>(made + 1), object_count};
    if (const convoke_status status = fill(*made, plan, move_count, preparation)) {
        os::release(memory);
        return status;
    }
    if (signature.is_variadic) made->varargs = va_start_after(target, plan);
    start(*made);
    *out = made;
    return CONVOKE_OK;
}

}  // namespace convoke
