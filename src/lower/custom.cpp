#include "lower/custom.hpp"

#include "lower/placing.hpp"
#include "lower/register_names.hpp"

namespace convoke {
namespace {

constexpr RegisterSet link_register(Architecture architecture) {
    if (is_x86(architecture)) return {};
    if (architecture == Architecture::riscv64) return {.integer = 1U << 1};
    return {.integer = architecture == Architecture::arm32 ? 1U << 14 : 1U << 30};
}

/// What a linker's veneer or a PLT entry may change on the way to any function.
constexpr RegisterSet veneer_registers(Architecture architecture) {
    if (is_x86(architecture)) return {};
    if (architecture == Architecture::riscv64) return {.integer = register_range(5, 7) | 1U << 28};
    return {.integer = architecture == Architecture::arm32 ? 1U << 12 : register_range(16, 17)};
}

/// The registers that the arguments, or else the result, have taken.
class Taken {
public:
    /// False if some of `reg` was taken before.
    bool take(Register reg, Architecture architecture) {
        set_ = set_ | set_of(reg, architecture);
        // Arm's `s` registers are halves of the set's, and MMX shares the registers of the x87.
        const bool is_halved = architecture == Architecture::arm32 && reg.bank == Bank::vector;
        const unsigned length = is_halved ? reg.width / 4U : 1;
        const std::uint64_t run = std::uint64_t{(1U << length) - 1} << (reg.number * length);
        std::uint64_t& parts = parts_[static_cast<std::size_t>(std::min(reg.bank, Bank::x87)) - 1];
        const bool is_free = (parts & run) == 0;
        parts |= run;
        return is_free;
    }

    [[nodiscard]] RegisterSet set() const { return set_; }

private:
    RegisterSet set_;
    std::array<std::uint64_t, 3> parts_{};
};

/// Turns the Plan of a C function without parameters into the custom one. Each step returns why it
/// refuses, or no rule.
class Lowering {
public:
    Lowering(const Signature& signature, const Target& target, Plan& plan)
        : signature_(signature),
          target_(target),
          plan_(plan),
          architecture_(target.architecture),
          usable_(plan.facts.preserved | plan.facts.scratch) {}

    Rule place_result(CustomPlace place) {
        Value& value = plan_.result;
        if (place.low) {
            if (value.type->kind == Kind::void_type) return Rule::custom_void_result;
            if (!is_trivial_for_calls(*value.type, target_)) return Rule::custom_object_in_register;
            if (place.low.bank == Bank::x87 && place.low.number != 0) return Rule::custom_x87;
            value.mode = Mode::direct;
            value.piece_count = 0;
            plan_.returned_pointer = {};
            const Extension widened = is_x86(architecture_) ? Extension::none : extension(*value.type);
            return place_in_registers(value, value.type->size, place, widened, results_);
        }
        if (result_pointer_follows_this(signature_, target_)) return Rule::custom_method_result;
        keep_result();
        return Rule::none;
    }

    /// Leaves the result where the base has put it.
    void keep_result() {
        const Value& value = plan_.result;
        for (const Piece& piece : value.pieces()) {
            if (piece.reg) (value.is_indirect() ? arguments_ : results_).take(piece.reg, architecture_);
        }
        if (plan_.returned_pointer) results_.take(plan_.returned_pointer, architecture_);
    }

    Rule place_argument(Value& value, CustomPlace place) {
        const Type& type = *value.type;
        const auto passing = class_argument(type, target_);
        decide(value, passing ? passing->mode : Mode::direct, passing ? passing->rule : Rule::custom_stack);
        const std::uint32_t word = target_.pointer_size();
        const std::uint32_t size = value.is_indirect() ? word : type.size;
        if (place.low) {
            if (value.mode == Mode::in_place) return Rule::custom_object_in_register;
            const bool is_this = signature_.kind != FunctionKind::plain && &value == plan_.params.data();
            if ((value.is_indirect() || is_this) && (place.low.bank != Bank::integer || place.high)) {
                return Rule::custom_address;
            }
            return place_in_registers(value, size, place, extension(type), arguments_);
        }
        if (size == 0) {
            decide(value, Mode::ignored, Rule::no_bytes);
        } else if (is_packed(value)) {
            push(plan_, value, 0, size, size, size);
        } else {
            push(plan_, value, 0, size, value.is_indirect() ? word : slot_align(type), word, extension(type));
        }
        return Rule::none;
    }

    Rule settle_registers(const std::optional<RegisterSet>& spoiled) {
        ConventionFacts& facts = plan_.facts;
        if (!spoiled) {
            facts.scratch = facts.scratch | results_.set();
            facts.preserved = facts.preserved - facts.scratch - arguments_.set();
            return Rule::none;
        }
        if (*spoiled - usable_ != RegisterSet{}) return Rule::custom_reserved_register;
        facts.scratch = *spoiled | results_.set() | link_register(architecture_) | veneer_registers(architecture_);
        // The list that this one replaces has no vector registers, so leaving one out promises nothing.
        const std::uint32_t vectors = facts.preserved.vector & ~arguments_.set().vector;
        facts.preserved = RegisterSet{usable_.integer, vectors} - facts.scratch;
        if (is_x86(architecture_)) facts.preserved_vector_bytes = 16;
        return Rule::none;
    }

private:
    [[nodiscard]] Extension extension(const Type& type) const {
        if (plan_.facts.extends_arguments != Side::caller) return Extension::none;
        const bool is_riscv_word = architecture_ == Architecture::riscv64 && type.is_integer() && type.size == 4;
        return is_riscv_word ? Extension::sign : extension_of(type);
    }

    /// Apple gives a named scalar a slot of its own size.
    [[nodiscard]] bool is_packed(const Value& value) const {
        return architecture_ == Architecture::arm64 && target_.system == System::apple &&
               (value.type->is_integer() || value.type->kind == Kind::floating) &&
               &value < plan_.params.data() + signature_.named_count;
    }

    [[nodiscard]] std::uint32_t slot_align(const Type& type) const {
        const bool is_windows = target_.system == System::windows;
        if (architecture_ == Architecture::x86_32) return type.kind == Kind::vector && !is_windows ? type.align : 4;
        if (architecture_ == Architecture::x86_64) return is_windows ? 8 : type.align;
        return std::min<std::uint32_t>(type.align, plan_.facts.stack_align);
    }

    Rule place_in_registers(Value& value, std::uint32_t size, CustomPlace place, Extension widened, Taken& taken) {
        if (!value.is_indirect()) value.rule = place.high ? Rule::custom_pair : Rule::custom_register;
        const bool is_x87 = place.low.bank == Bank::x87 || place.high.bank == Bank::x87;
        const FloatFormat format = value.type->format;
        if (is_x87 && (place.high || format < FloatFormat::binary32 || format > FloatFormat::x87)) {
            return Rule::custom_x87;
        }
        std::uint32_t offset = 0;
        for (Register reg : {place.low, place.high}) {
            if (!reg) break;
            if (reg.width == 0) return Rule::custom_high_byte;
            const RegisterSet set = set_of(reg, architecture_);
            if (set - usable_ != RegisterSet{}) return Rule::custom_reserved_register;
            if (set - link_register(architecture_) != set) return Rule::custom_link_register;
            if (!taken.take(reg, architecture_)) return Rule::custom_register_twice;
            if (offset == size) return Rule::custom_too_small;
            const std::uint32_t part = is_x87 ? size : std::min<std::uint32_t>(size - offset, reg.width);
            const bool is_widened = reg.bank == Bank::integer && reg.width >= 4 && !place.high;
            if (reg.bank == Bank::integer) reg.width = static_cast<std::uint8_t>(target_.pointer_size());
            if (reg.bank == Bank::vector && architecture_ == Architecture::arm64) reg.width = 16;
            value.add_register(offset, part, reg, is_widened ? widened : Extension::none);
            offset += part;
        }
        return offset < size ? Rule::custom_too_large : Rule::none;
    }

    const Signature& signature_;
    const Target& target_;
    Plan& plan_;
    Architecture architecture_;
    RegisterSet usable_;
    Taken arguments_;
    Taken results_;
};

std::optional<Refusal> lower_spoiling(const Signature& signature, const Target& target, Plan& plan, Lowerer* base) {
    if (const auto refusal = base(signature, target, plan)) return refusal;
    Lowering lowering(signature, target, plan);
    lowering.keep_result();
    const Rule rule = lowering.settle_registers(signature.custom->spoiled);
    return rule == Rule::none ? std::nullopt : std::optional(Refusal{rule});
}

}  // namespace

std::optional<Refusal> lower_custom(const Signature& signature, const Target& target, Plan& plan, Lowerer* base) {
    if (!is_custom(signature.convention)) return lower_spoiling(signature, target, plan, base);
    const bool is_purged = signature.convention == Convention::userpurge;
    if (is_purged && !is_x86(target.architecture)) return Refusal{Rule::custom_purge_unavailable};
    if (is_purged && signature.is_variadic) return Refusal{Rule::custom_purge_variadic};
    if (const auto refusal = start_plan(signature, target, plan)) return refusal;
    static constexpr CustomPlaces no_places;
    const CustomPlaces& places = signature.custom != nullptr ? *signature.custom : no_places;

    // A result that has a place of its own must not get C's, which may be a hidden pointer.
    constexpr Type nothing{};
    const std::span<Value> params = plan.params;
    const Type* result = plan.result.type;
    plan.params = {};
    const auto refusal = base({.result = places.result.low ? &nothing : result}, target, plan);
    plan.params = params;
    plan.result.type = result;
    if (refusal) return refusal;

    Lowering lowering(signature, target, plan);
    if (const Rule rule = lowering.place_result(places.result); rule != Rule::none) return Refusal{rule, result};
    for (std::size_t index = 0; index < params.size(); ++index) {
        const CustomPlace place = index < places.params.size() ? places.params[index] : CustomPlace{};
        if (const Rule rule = lowering.place_argument(params[index], place); rule != Rule::none) {
            return Refusal{rule, params[index].type};
        }
    }
    if (const Rule rule = lowering.settle_registers(places.spoiled); rule != Rule::none) return Refusal{rule};

    plan.convention = signature.convention;
    plan.convention_rule = Rule::custom_convention;
    if (plan.callee_pops == 0) plan.pop_rule = Rule::custom_caller_pops;
    if (is_purged) {
        plan.facts.pops = Side::callee;
        plan.callee_pops = plan.stack_bytes > plan.facts.shadow_space ? plan.stack_bytes : 0;
        plan.pop_rule = Rule::custom_callee_pops;
    }
    return std::nullopt;
}

}  // namespace convoke
