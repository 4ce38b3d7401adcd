#include "lower/records.hpp"
#include "lower/x86_64.hpp"

namespace convoke::x86_64 {
namespace {

using namespace x86;

constexpr RegisterSet preserved{.integer = mask_of({bx, bp, si, di, r12, r13, r14, r15}), .vector = 0xffc0};

constexpr ConventionFacts facts{
    .preserved = preserved,
    .scratch = scratch_beside(preserved),
    .preserved_vector_bytes = 16,
    .stack_align = 16,
    .shadow_space = 32,
    .extension_rule = Rule::win64_extension,
};

constexpr std::array argument_integers{cx, dx, r8, r9};
constexpr std::uint32_t vectorcall_vectors = 6;

constexpr bool fits_register(const Type& type) { return type.size <= 8 && std::has_single_bit(type.size); }

constexpr bool is_aggregate(const Type& type) { return type.is_record() || type.kind == Kind::complex; }

/// Every argument has one position: a register for the first four, and 8 bytes of stack for each.
class Lowering {
public:
    Lowering(const Signature& signature, const Target& target, Plan& plan)
        : signature_(signature),
          target_(target),
          plan_(plan),
          is_gcc_(target.compiler == Compiler::gcc),
          is_vectorcall_(plan.convention == Convention::x86_vectorcall) {}

    void run() {
        set_facts(plan_, facts);
        place_result(plan_.result);
        if (is_vectorcall_) choose_aggregates();
        place_in_order(
            signature_, target_, plan_, [&](Value& result) { place_integer(result, 8); },
            [&](Value& value, bool is_named) { place_argument(value, is_named); });
        if (is_vectorcall_) place_aggregates();
        plan_.stack_bytes = std::max<std::uint32_t>(position_ * 8, facts.shadow_space);
    }

private:
    /// Clang takes a vector of one element for that element.
    [[nodiscard]] const Type& unwrapped(const Type& type) const {
        return !is_gcc_ && type.kind == Kind::vector && type.count == 1 ? *type.element : type;
    }

    /// GCC treats `_Float16` as an integer.
    [[nodiscard]] bool is_float(const Type& type) const {
        return type.kind == Kind::floating && type.size <= 8 && (type.size > 2 || !is_gcc_);
    }

    /// Why a value that fits a register stays out of one, or no rule.
    [[nodiscard]] Rule kept_in_memory(const Type& type) const {
        if (type.kind == Kind::vector && (!is_gcc_ || is_lone_float(type))) {
            return Rule::win64_small_vector;
        }
        return !is_gcc_ && has_flexible_array(type) ? Rule::win64_flexible : Rule::none;
    }

    [[nodiscard]] std::optional<Homogeneous> vector_aggregate(const Type& type) const {
        return is_vectorcall_ && is_aggregate(type) ? homogeneous_aggregate(type, target_) : std::nullopt;
    }

    void place_result(Value& value) const {
        const Type& type = unwrapped(*value.type);
        if (type.kind == Kind::void_type) return;
        const auto give = [&](Register reg, Rule rule) {
            decide(value, Mode::direct, rule);
            value.add_register(0, type.size, reg);
        };
        const bool is_vector = type.kind == Kind::vector && (!is_gcc_ || (type.size == 16 && !is_lone_float(type)));
        if (const auto aggregate = vector_aggregate(type); aggregate && may_return_in_vectors(signature_, target_)) {
            if (aggregate->count == 4 && aggregate->member->size == 2) {
                return decide(value, Mode::indirect_copy, Rule::win64_four_halves);
            }
            decide(value, Mode::direct, Rule::win64_aggregate_result);
            spread(value, type.size, aggregate->member->size, vector_register(0, aggregate->member->size));
        } else if (const auto passing = class_result(signature_, target_)) {
            decide(value, passing->mode, passing->rule);
        } else if (is_gcc_ && holds_no_data(type)) {
            value.rule = Rule::win64_empty;
        } else if (is_float(type) || is_vector || (!is_gcc_ && type.format == FloatFormat::binary128)) {
            give(vector_register(0, type.size), Rule::win64_vector_result);
        } else if (type.is_integer() && type.size == 16) {
            give(vector_register(0), Rule::win64_wide_integer_result);
        } else if (type.format == FloatFormat::x87 && !is_gcc_ && target_.system != System::windows) {
            give(x87_register(0), Rule::win64_x87_result);
        } else if (!fits_register(type)) {
            decide(value, Mode::indirect_copy, Rule::win64_memory_result);
        } else if (!is_gcc_ && has_flexible_array(type)) {
            decide(value, Mode::indirect_copy, Rule::win64_flexible);
        } else {
            give(integer_register(ax), Rule::win64_integer_result);
        }
    }

    void place_argument(Value& value, bool is_named) {
        const Type& type = unwrapped(*value.type);
        const bool in_register = position_ < argument_integers.size();
        if (value.rule == Rule::win64_aggregate) {
            if (position_ < vectorcall_vectors) ++position_;
        } else if (const auto passing = class_argument(type, target_)) {
            place_address(value, passing->mode, passing->rule);
        } else if (vector_aggregate(type)) {
            place_address(value, Mode::indirect_copy, Rule::win64_aggregate_by_address);
        } else if (is_vectorcall_ && position_ < vectorcall_vectors && takes_vector_register(type)) {
            place_vector(value, Rule::win64_vectorcall);
        } else if (!fits_register(type)) {
            place_address(value, Mode::indirect_copy, Rule::win64_by_address);
        } else if (const Rule rule = kept_in_memory(type); rule != Rule::none) {
            place_address(value, Mode::indirect_copy, rule);
        } else if (is_float(type) && in_register) {
            // GCC sends a named float once, and its callees read that copy.
            // Only Microsoft's compiler allows for a variadic callee where there is no prototype.
            const bool is_doubled = signature_.has_prototype ? signature_.is_variadic && !(is_named && is_gcc_)
                                                             : target_.compiler == Compiler::msvc;
            place_vector(value, is_doubled ? Rule::win64_variadic_float : Rule::win64_float);
            if (is_doubled) value.add_register(0, type.size, integer_register(argument_integers[position_ - 1]));
        } else if (is_gcc_ && !in_register && holds_no_data(type)) {
            decide(value, Mode::ignored, Rule::win64_empty);
        } else {
            const Rule rule = is_word(type) ? Rule::win64_integer : Rule::win64_small_aggregate;
            decide(value, Mode::direct, in_register ? rule : Rule::win64_stack);
            place_integer(value, type.size);
        }
    }

    static bool takes_vector_register(const Type& type) {
        return type.kind == Kind::vector || (type.kind == Kind::floating && type.format != FloatFormat::x87);
    }

    void place_address(Value& value, Mode mode, Rule rule) {
        decide(value, mode, rule);
        place_integer(value, 8);
    }

    void place_integer(Value& value, std::uint32_t size) {
        if (position_ < argument_integers.size()) {
            value.add_register(0, size, integer_register(argument_integers[position_]));
        } else {
            value.add_stack(0, size, position_ * 8);
        }
        ++position_;
    }

    void place_vector(Value& value, Rule rule) {
        decide(value, Mode::direct, rule);
        taken_vectors_ |= 1U << position_;
        value.add_register(0, value.type->size, vector_register(position_++, value.type->size));
    }

    /// vectorcall serves plain floats and vectors first. Each aggregate of them then gets registers
    /// if enough are left for all its members.
    void choose_aggregates() {
        std::uint32_t left = vectorcall_vectors;
        const std::size_t first = plan_.result.is_indirect() ? 1 : 0;
        for (std::size_t index = 0; index < plan_.params.size() && index < vectorcall_vectors; ++index) {
            const Type& type = unwrapped(*plan_.params[index].type);
            // Clang also counts one that a hidden pointer pushes out of the registers, unless it is a small vector.
            const bool is_small_vector = type.kind == Kind::vector && type.size < 16;
            if (takes_vector_register(type) && (first + index < vectorcall_vectors || !is_small_vector)) --left;
        }
        for (Value& value : plan_.params) {
            const auto aggregate = vector_aggregate(*value.type);
            if (!aggregate || aggregate->count > left) continue;
            left -= aggregate->count;
            decide(value, Mode::direct, Rule::win64_aggregate);
        }
    }

    void place_aggregates() {
        for (Value& value : plan_.params) {
            if (value.rule != Rule::win64_aggregate) continue;
            const std::uint32_t size = vector_aggregate(*value.type)->member->size;
            for (std::uint32_t offset = 0; offset < value.type->size; offset += size) {
                const auto number = static_cast<std::uint32_t>(std::countr_one(taken_vectors_));
                taken_vectors_ |= 1U << number;
                value.add_register(offset, size, vector_register(number, size));
            }
        }
    }

    const Signature& signature_;
    const Target& target_;
    Plan& plan_;
    bool is_gcc_;
    bool is_vectorcall_;
    std::uint32_t position_ = 0;
    std::uint32_t taken_vectors_ = 0;
};

}  // namespace

std::optional<Refusal> lower_win64(const Signature& signature, const Target& target, Plan& plan) {
    if (target.compiler != Compiler::gcc) {
        if (const auto refusal = refuse_any(signature, Rule::x86_64_split_vector, is_split_by_clang)) return refusal;
    }
    const auto is_quad = [](const Type* type) { return type->format == FloatFormat::binary128; };
    if (const auto quad = std::ranges::find_if(signature.params, is_quad);
        quad != signature.params.end() && target.compiler != Compiler::gcc) {
        return Refusal{Rule::win64_clang_quad, *quad};
    }
    Lowering(signature, target, plan).run();
    return std::nullopt;
}

}  // namespace convoke::x86_64
