#include "lower/placing.hpp"
#include "lower/records.hpp"

namespace convoke {
namespace {

constexpr std::uint32_t core_registers = 4;
constexpr std::uint32_t single_registers = 16;

constexpr Register core_register(std::uint32_t number) { return {Bank::integer, static_cast<std::uint8_t>(number), 4}; }

constexpr ConventionFacts facts_of(Convention convention, const Target& target) {
    // Cortex-M has 16 double registers at most. A soft-float target may have none.
    const std::uint32_t upper_bank = target.system == System::bare_metal ? 0 : register_range(16, 31);
    const bool has_vfp = target.float_abi == FloatAbi::hard || convention == Convention::aapcs_vfp;
    return {
        .preserved = {register_range(4, 11), has_vfp ? register_range(8, 15) : 0},
        .scratch = {register_range(0, 3) | 1U << 12 | 1U << 14, has_vfp ? register_range(0, 7) | upper_bank : 0},
        .preserved_vector_bytes = static_cast<std::uint8_t>(has_vfp ? 8 : 0),
        .stack_align = 8,
        .extends_arguments = Side::caller,
        .extension_rule = Rule::aapcs_extension,
    };
}

std::optional<Refusal> choose_convention(const Signature& signature, const Target& target, Plan& plan) {
    using enum Convention;
    const Convention own = target.float_abi == FloatAbi::hard ? aapcs_vfp : aapcs;
    if (signature.convention == aapcs || signature.convention == aapcs_vfp) {
        plan.convention = signature.convention;
        plan.convention_rule = Rule::declared_convention;
    } else if (const auto refusal = use_only_convention(own, signature, plan)) {
        return refusal;
    }
    if (!signature.is_variadic || plan.convention == aapcs) return std::nullopt;
    if (signature.convention == aapcs_vfp) {
        if (target.compiler == Compiler::gcc) return Refusal{Rule::convention_not_variadic};
        plan.keyword_ignored = true;
    }
    plan.convention = aapcs;
    plan.convention_rule = Rule::aapcs_variadic;
    return std::nullopt;
}

/// Clang takes apart a vector that fits no register of the processor, and widens its elements.
std::optional<Refusal> refuse_broken_vectors(const Signature& signature, const Target& target, const Plan& plan) {
    if (target.compiler == Compiler::gcc) return std::nullopt;
    const Type& result = *signature.result;
    if (result.kind == Kind::vector && result.size < 8) return Refusal{Rule::vector_without_abi, &result};
    const std::uint32_t widest = target.system == System::bare_metal ? 4 : 16;
    return refuse_any(signature, Rule::vector_without_abi, [&](const Type& type) {
        const auto vectors =
            plan.convention == Convention::aapcs_vfp ? homogeneous_aggregate(type, target) : std::nullopt;
        const Type& part = vectors ? *vectors->member : type;
        return part.kind == Kind::vector && part.size > widest;
    });
}

/// Stages A to C of AAPCS32's "Parameter Passing".
class Lowering {
public:
    Lowering(const Signature& signature, const Target& target, Plan& plan)
        : signature_(signature), target_(target), plan_(plan) {}

    void run() {
        place_result(plan_.result);
        if (plan_.result.is_indirect()) place_in_core(plan_.result, 4, 4);
        for (Value& value : plan_.params) place_argument(value);
    }

private:
    /// AAPCS32's "co-processor register candidate".
    [[nodiscard]] std::optional<Homogeneous> vfp_candidate(const Type& type) const {
        if (plan_.convention != Convention::aapcs_vfp) return std::nullopt;
        return type.kind == Kind::floating ? Homogeneous{&type, 1} : homogeneous_aggregate(type, target_);
    }

    [[nodiscard]] bool is_ignored(Value& value) const {
        if (value.type->size == 0) {
            decide(value, Mode::ignored, Rule::no_bytes);
        } else if (target_.compiler != Compiler::gcc && is_empty_for_clang(*value.type)) {
            decide(value, Mode::ignored, Rule::clang_ignores_empty);
        } else {
            return false;
        }
        return true;
    }

    /// GCC holds a struct that is aligned to its own size as an integer, and then keeps it in one register.
    [[nodiscard]] bool packs_halves(const Type& type, Homogeneous vectors, std::uint32_t single) const {
        return target_.compiler == Compiler::gcc && vectors.member->size == 2 && vectors.count > 1 &&
               machine_mode(type, Architecture::arm32).kind == MachineMode::integer && type.align >= type.size &&
               single * 4 % type.size == 0;
    }

    /// `single` counts in `s` registers, whatever the width of the members.
    void spread_over_vfp(Value& value, Homogeneous vectors, std::uint32_t single) const {
        if (packs_halves(*value.type, vectors, single)) {
            vectors.member = value.type;
            value.rule = Rule::aapcs_gcc_packed_halves;
        }
        const std::uint32_t width = std::max(vectors.member->size, 4U);
        const Register first{Bank::vector, static_cast<std::uint8_t>(single * 4 / width),
                             static_cast<std::uint8_t>(width)};
        spread(value, value.type->size, vectors.member->size, first);
    }

    void place_result(Value& value) const {
        const Type& type = *value.type;
        if (type.kind == Kind::void_type) return;
        if (const auto passing = class_result(signature_, target_)) return decide(value, passing->mode, passing->rule);
        if (is_ignored(value)) return;
        if (const auto vectors = vfp_candidate(type)) {
            decide(value, Mode::direct, Rule::aapcs_vfp_result);
            return spread_over_vfp(value, *vectors, 0);
        }
        const bool is_composite = type.is_record() || type.kind == Kind::complex;
        if (type.size > (is_composite ? 4 : 16)) return decide(value, Mode::indirect_copy, Rule::aapcs_memory_result);
        const Rule scalar_rule = type.kind == Kind::floating ? Rule::aapcs_soft_float_result : Rule::aapcs_result;
        decide(value, Mode::direct, is_composite ? Rule::aapcs_small_result : scalar_rule);
        spread(value, type.size, 4, core_register(0), extension_of(type));
    }

    void place_argument(Value& value) {
        const Type& type = *value.type;
        if (const auto passing = class_argument(type, target_)) {
            place_in_core(value, 4, 4);
            return decide(value, passing->mode, passing->rule);
        }
        const std::uint32_t align = natural_alignment(type, target_) >= 8 ? 8 : 4;
        // GCC moves on to an even register, or an aligned slot, even for a value that has no bytes.
        if (type.size == 0 && align == 8 && target_.compiler == Compiler::gcc) {
            next_core_ = align_up(next_core_, 2);
            if (next_core_ == core_registers) plan_.stack_bytes = align_up(plan_.stack_bytes, 8);
        }
        if (is_ignored(value)) return;
        value.mode = Mode::direct;
        if (const auto vectors = vfp_candidate(type)) return place_in_vfp(value, *vectors, align);
        value.rule = place_in_core(value, type.size, align);
    }

    /// The lowest run of free registers will do, even one in a gap that a double has left.
    void place_in_vfp(Value& value, Homogeneous vectors, std::uint32_t align) {
        const std::uint32_t step = std::max(vectors.member->size / 4, 1U);
        const std::uint32_t length = step * vectors.count;
        for (std::uint32_t first = 0; first + length <= single_registers; first += step) {
            const std::uint32_t run = register_range(first, first + length - 1);
            if ((used_singles_ & run) != 0) continue;
            const Rule rule = value.type == vectors.member ? Rule::aapcs_vfp : Rule::aapcs_vfp_aggregate;
            value.rule = used_singles_ > run ? Rule::aapcs_back_fill : rule;
            used_singles_ |= run;
            return spread_over_vfp(value, vectors, first);
        }
        used_singles_ = ~0U;
        value.rule = Rule::aapcs_vfp_used_up;
        // Clang aligns by the members' type, even in a packed struct.
        if (target_.compiler != Compiler::gcc && step > 1) align = 8;
        push(plan_, value, 0, value.type->size, align, 4);
    }

    Rule place_in_core(Value& value, std::uint32_t size, std::uint32_t align) {
        const Type& type = *value.type;
        const bool skips_register = align == 8 && next_core_ % 2 == 1;
        if (skips_register) ++next_core_;
        const std::uint32_t room = (core_registers - next_core_) * 4;
        if (size <= room) {
            spread(value, size, 4, core_register(next_core_), extension_of(type));
            next_core_ += align_up(size, 4) / 4;
            if (skips_register) return Rule::aapcs_even_pair;
            if (type.kind == Kind::floating) return Rule::aapcs_soft_float;
            return type.is_integer() || type.kind == Kind::pointer ? Rule::aapcs_core : Rule::aapcs_composite;
        }
        const std::uint32_t head = plan_.stack_bytes == 0 ? room : 0;
        spread(value, head, 4, core_register(next_core_));
        next_core_ = core_registers;
        push(plan_, value, head, size - head, align, 4, extension_of(type));
        if (head > 0) return Rule::aapcs_split;
        if (room > 0) return Rule::aapcs_no_split;
        return align == 8 ? Rule::aapcs_aligned_stack : Rule::aapcs_stack;
    }

    const Signature& signature_;
    const Target& target_;
    Plan& plan_;
    std::uint32_t next_core_ = 0;
    std::uint32_t used_singles_ = 0;
};

}  // namespace

template <>
std::optional<Refusal> lower_on<Architecture::arm32>(const Signature& signature, const Target& target, Plan& plan) {
    if (const auto refusal = start_plan(signature, target, plan)) return refusal;
    if (const auto refusal = choose_convention(signature, target, plan)) return refusal;
    if (const auto refusal = refuse_broken_vectors(signature, target, plan)) return refusal;
    set_facts(plan, facts_of(plan.convention, target));
    Lowering(signature, target, plan).run();
    if (plan.result.type != signature.result) plan.result.rule = Rule::returns_this;
    return std::nullopt;
}

}  // namespace convoke
