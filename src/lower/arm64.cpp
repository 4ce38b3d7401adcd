#include "lower/placing.hpp"
#include "lower/records.hpp"

namespace convoke {
namespace {

constexpr std::uint32_t argument_registers = 8;

constexpr Register integer_register(std::uint32_t number) {
    return {Bank::integer, static_cast<std::uint8_t>(number), 8};
}
constexpr Register vector_register(std::uint32_t number) {
    return {Bank::vector, static_cast<std::uint8_t>(number), 16};
}

constexpr ConventionFacts facts_of(const Target& target) {
    // Apple and Windows keep x18 for themselves, so that it is in neither set.
    const std::uint32_t last_scratch = target.system == System::gnu_linux ? 18 : 17;
    ConventionFacts facts{
        .preserved = {register_range(19, 29), register_range(8, 15)},
        .scratch = {register_range(0, last_scratch) | 1U << 30, ~register_range(8, 15)},
        .preserved_vector_bytes = 8,
        .stack_align = 16,
        .extension_rule = Rule::aapcs64_extension,
    };
    if (target.system == System::windows) facts.red_zone = 16;
    if (target.system == System::apple) {
        facts.red_zone = 128;
        facts.extends_arguments = Side::caller;
        facts.extension_rule = Rule::apple_extension;
    }
    return facts;
}

constexpr bool is_scalar(const Type& type) { return type.is_integer() || type.kind == Kind::pointer; }

/// Stages A to C of AAPCS64's "Parameter Passing", with what Apple and Microsoft change in them.
class Lowering {
public:
    Lowering(const Signature& signature, const Target& target, Plan& plan)
        : signature_(signature),
          target_(target),
          plan_(plan),
          is_apple_(target.system == System::apple),
          is_windows_variadic_(signature.is_variadic && target.system == System::windows) {}

    void run() {
        std::span<Value> rest = plan_.params;
        if (const auto passing = class_passing_of_result()) {
            decide(plan_.result, passing->mode, passing->rule);
        } else {
            place_result(plan_.result);
        }
        if (plan_.result.is_indirect()) rest = place_result_pointer(rest);
        const Value* unnamed = plan_.params.data() + signature_.named_count;
        for (Value& value : rest) place_argument(value, &value < unnamed);
    }

private:
    [[nodiscard]] std::optional<Homogeneous> as_vectors(const Type& type) const {
        if (target_.compiler == Compiler::gcc && type.is_record()) {
            // A struct that a complex number or a vector fills is passed as that, whatever empty members it has.
            const MachineMode mode = machine_mode(type, Architecture::arm64);
            if (mode.kind == MachineMode::complex || mode.kind == MachineMode::vector) return as_vectors(*mode.of);
        }
        return homogeneous_aggregate(type, target_);
    }

    /// Microsoft lets a plain function return a class of vectors in registers, constructors or not.
    [[nodiscard]] std::optional<ClassPassing> class_passing_of_result() const {
        const Type& type = *signature_.result;
        if (target_.cxx_abi == CxxAbi::microsoft && signature_.kind == FunctionKind::plain &&
            is_trivial_for_calls(type, target_)) {
            const auto vectors = as_vectors(type);
            if (vectors && vectors->member->kind == Kind::vector) return std::nullopt;
        }
        return class_result(signature_, target_);
    }

    [[nodiscard]] Extension extension(const Type& type) const {
        return is_apple_ ? extension_of(type) : Extension::none;
    }

    void place_result(Value& value) const {
        const Type& type = *value.type;
        if (type.kind == Kind::void_type) return;
        if (type.size == 0) return decide(value, Mode::ignored, Rule::no_bytes);
        if (target_.compiler != Compiler::gcc && is_empty_for_clang(type)) {
            return decide(value, Mode::ignored, Rule::clang_ignores_empty);
        }
        // A class that MSVC returns though it cannot be copied takes integer registers.
        if (const auto vectors = as_vectors(type); vectors && is_trivial_for_calls(type, target_)) {
            decide(value, Mode::direct, Rule::aapcs64_vector_result);
            return spread(value, type.size, vectors->member->size, vector_register(0));
        }
        if (type.size > 16) return decide(value, Mode::indirect_copy, Rule::aapcs64_memory_result);
        decide(value, Mode::direct, Rule::aapcs64_result);
        spread(value, type.size, 8, integer_register(0), extension(type));
    }

    /// In `x8`, unless Microsoft's C++ ABI makes it an argument. Returns the arguments still to place.
    std::span<Value> place_result_pointer(std::span<Value> params) {
        if (target_.cxx_abi != CxxAbi::microsoft || plan_.result.rule == Rule::aapcs64_memory_result) {
            plan_.result.add_register(0, 8, integer_register(8));
            return params;
        }
        if (result_pointer_follows_this(signature_, target_)) {
            place_argument(params.front(), true);
            params = params.subspan(1);
        }
        place_integers(plan_.result, 8, 8);
        plan_.returned_pointer = integer_register(0);
        return params;
    }

    void place_argument(Value& value, bool is_named) {
        const Type& type = *value.type;
        if (is_apple_ && !is_named) next_integer_ = next_vector_ = argument_registers;
        const auto place_address = [&](Mode mode, Rule rule) {
            decide(value, mode, rule);
            place_integers(value, 8, 8);
        };
        if (const auto passing = class_argument(type, target_)) return place_address(passing->mode, passing->rule);
        if (type.size == 0) return place_nothing(value);
        if (target_.compiler != Compiler::gcc && is_empty_for_clang(type)) {
            if (is_apple_ || !type.traits.is_cxx) return decide(value, Mode::ignored, Rule::clang_ignores_empty);
            // Whatever its size, it is passed as one byte.
            value.mode = Mode::direct;
            value.rule = place_integers(value, 1, 8);
            return;
        }
        value.mode = Mode::direct;
        // Microsoft's document has no exception for vectors, but Clang makes one where the callee can find them.
        const bool keeps_vector = target_.compiler == Compiler::clang && is_named && type.kind == Kind::vector;
        if (const auto vectors = is_windows_variadic_ && !keeps_vector ? std::nullopt : as_vectors(type)) {
            value.rule = place_vectors(value, *vectors, is_named);
        } else if (type.size > 16) {
            return place_address(Mode::indirect_copy, Rule::aapcs64_by_address);
        } else if (is_apple_ && is_named && next_integer_ == argument_registers && !type.is_record() &&
                   type.kind != Kind::complex) {
            value.rule = Rule::apple_packed_stack;
            const std::uint32_t slot = type.kind == Kind::vector ? 4 : type.size;
            push(plan_, value, 0, type.size, slot, slot);
        } else {
            const bool is_standard = target_.system == System::gnu_linux;
            const std::uint32_t align =
                is_standard || !type.is_record() ? natural_alignment(type, target_) : type.align;
            value.rule = place_integers(value, type.size, align >= 16 ? 16 : 8);
        }
        if (is_apple_ && !is_named) value.rule = Rule::apple_variadic;
    }

    void place_nothing(Value& value) {
        const Type& type = *value.type;
        if (target_.compiler == Compiler::gcc || is_apple_ || !type.traits.is_cxx || is_empty_for_clang(type)) {
            return decide(value, Mode::ignored, Rule::no_bytes);
        }
        decide(value, Mode::ignored, Rule::clang_slot_for_nothing);
        Value slot{.type = &type};
        place_integers(slot, 1, 8);
    }

    Rule place_vectors(Value& value, Homogeneous vectors, bool is_named) {
        const Type& type = *value.type;
        const std::uint32_t member = vectors.member->size;
        if (next_vector_ + vectors.count <= argument_registers) {
            spread(value, type.size, member, vector_register(next_vector_));
            next_vector_ += vectors.count;
            return &type == vectors.member ? Rule::aapcs64_vector : Rule::aapcs64_homogeneous;
        }
        next_vector_ = argument_registers;
        if (is_apple_ && is_named) {
            push(plan_, value, 0, type.size, member, member);
            return Rule::apple_packed_stack;
        }
        std::uint32_t align = target_.system == System::gnu_linux ? natural_alignment(type, target_) : member;
        // Apple's `va_arg` goes by the type's alignment, and its callers give every aggregate 8.
        if (is_apple_ && type.align != member) align = 8;
        push(plan_, value, 0, type.size, std::min(align, 16U), 8);
        return Rule::aapcs64_vectors_used_up;
    }

    Rule place_integers(Value& value, std::uint32_t size, std::uint32_t align) {
        const Type& type = *value.type;
        // Microsoft's layout makes a struct of empty arrays smaller than its alignment.
        const std::uint32_t unit = target_.system == System::windows ? align : 8;
        const std::uint32_t slot = align_up(size, unit);
        const bool skips_register = slot > 8 && align == 16 && next_integer_ % 2 == 1 && !is_apple_;
        if (skips_register) ++next_integer_;
        const std::uint32_t room = (argument_registers - next_integer_) * 8;
        if (slot <= room) {
            spread(value, size, 8, integer_register(next_integer_), extension(type));
            next_integer_ += slot / 8;
            if (skips_register) return Rule::aapcs64_even_pair;
            if (is_scalar(type)) return Rule::aapcs64_integer;
            return is_windows_variadic_ ? Rule::windows_arm64_variadic : Rule::aapcs64_composite;
        }
        const bool is_named = &value < plan_.params.data() + signature_.named_count;
        const std::uint32_t head =
            is_windows_variadic_ && !(is_named && target_.compiler == Compiler::clang) ? room : 0;
        spread(value, head, 8, integer_register(next_integer_));
        next_integer_ = argument_registers;
        push(plan_, value, head, size - head, align, unit);
        return head > 0 ? Rule::windows_arm64_split : Rule::aapcs64_stack;
    }

    const Signature& signature_;
    const Target& target_;
    Plan& plan_;
    bool is_apple_;
    bool is_windows_variadic_;
    std::uint32_t next_integer_ = 0;
    std::uint32_t next_vector_ = 0;
};

}  // namespace

template <>
std::optional<Refusal> lower_on<Architecture::arm64>(const Signature& signature, const Target& target, Plan& plan) {
    if (const auto refusal = start_plan(signature, target, plan)) return refusal;
    if (signature.convention == Convention::clrcall && target.cxx_abi == CxxAbi::microsoft) {
        plan.convention = Convention::clrcall;
        plan.convention_rule = Rule::declared_convention;
        lower_clrcall(plan);
        return std::nullopt;
    }
    if (const auto refusal = use_only_convention(Convention::aapcs64, signature, plan)) return refusal;
    if (target.compiler != Compiler::gcc) {
        if (signature.convention == Convention::win64 && target.system != System::windows) {
            return Refusal{Rule::aapcs64_ms_abi};
        }
        // Clang widens each element of such a result, which no list of pieces can say.
        const Type& result = *signature.result;
        if (result.kind == Kind::vector && result.size < 8) return Refusal{Rule::vector_without_abi, &result};
    }
    if (target.system == System::apple) {
        for (const Type* type : signature.params.subspan(signature.named_count)) {
            if (type->kind == Kind::floating && type->size == 2) return Refusal{Rule::apple_variadic_half, type};
        }
    }
    set_facts(plan, facts_of(target));
    Lowering(signature, target, plan).run();
    if (plan.result.type != signature.result) plan.result.rule = Rule::returns_this;
    return std::nullopt;
}

}  // namespace convoke
