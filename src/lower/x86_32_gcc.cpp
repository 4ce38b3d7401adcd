#include "lower/records.hpp"
#include "lower/x86_32.hpp"

namespace convoke::x86_32 {
namespace {

constexpr Register mmx_register(std::uint32_t number) { return {Bank::mmx, static_cast<std::uint8_t>(number), 8}; }

/// Only a vector or a `__float128` earns a slot more than 4-byte alignment; `alignas` does not.
bool holds_aligned_value(const Type& type) {
    if (type.align < 16) return false;
    if (type.kind == Kind::array) return holds_aligned_value(*type.element);
    if (!type.is_record()) return type.format != FloatFormat::x87;
    return std::ranges::any_of(type.fields, [](const Field& field) { return holds_aligned_value(*field.type); });
}

bool holds_float_pair(const Type& type) {
    if (type.kind == Kind::vector) return type.size == 8 && type.element->kind == Kind::floating;
    if (type.kind == Kind::array) return type.count > 0 && holds_float_pair(*type.element);
    return std::ranges::any_of(type.fields, [](const Field& field) { return holds_float_pair(*field.type); });
}

/// As a member, an 8-byte vector of floats has a mode only on processors with 3DNow!.
MachineMode mode_of(const Type& type) {
    return type.is_record() && holds_float_pair(type) ? MachineMode{} : machine_mode(type, Architecture::x86_32);
}

/// GCC goes by a value's machine mode. Each word of an integer or a block uses up a register,
/// whether or not it travels in one.
class Lowering {
public:
    explicit Lowering(const Call& call) : call_(call), plan_(call.plan) {}

    void run() {
        place_result(plan_.result);
        if (plan_.result.is_indirect()) place_address(plan_.result);
        for (Value& value : plan_.params) place_argument(value);
    }

private:
    /// fastcall and thiscall, as against regparm.
    [[nodiscard]] bool takes_only_words() const { return !call_.registers.empty() && call_.registers[0] == x86::cx; }

    void place_result(Value& value) const {
        const Type& type = *value.type;
        if (type.kind == Kind::void_type) return;
        if (const auto passing = class_result(call_.signature, call_.target)) {
            return decide(value, passing->mode, passing->rule);
        }
        const MachineMode mode = mode_of(type);
        if (returns_in_memory(type, mode)) {
            decide(value, Mode::indirect_copy, memory_result_rule(type, call_.target));
        } else if (mode.kind == MachineMode::floating) {
            return_as_float(value, *mode.of);
        } else if (mode.kind == MachineMode::complex && mode.of->element->format == FloatFormat::binary16) {
            return_in(value, vector_register(0), Rule::x86_half_result);
        } else if (mode.kind == MachineMode::vector && type.size == 8) {
            return_in(value, mmx_register(0), Rule::x86_mmx_result);
        } else if (mode.kind == MachineMode::vector && type.size > 8) {
            return_in(value, vector_register(0, type.size), Rule::x86_vector_result);
        } else {
            return_as_integer(value);
        }
    }

    [[nodiscard]] bool returns_in_memory(const Type& type, MachineMode mode) const {
        if (mode.kind == MachineMode::block) return true;
        if (type.is_record() && call_.target.system != System::windows) return true;
        return mode.kind != MachineMode::vector && type.size > 12;
    }

    void place_argument(Value& value) {
        const Type& type = *value.type;
        if (const auto passing = class_argument(type, call_.target)) {
            decide(value, passing->mode, passing->rule);
            return place_address(value);
        }
        if (type.size == 0) {
            // Elsewhere it passes for a value that fits the registers; here it gets an aligned slot of no bytes.
            if (takes_only_words() && holds_aligned_value(type))
                plan_.stack_bytes = align_up(plan_.stack_bytes, type.align);
            return decide(value, Mode::ignored, Rule::no_bytes);
        }
        value.mode = Mode::direct;
        const MachineMode::Class mode = mode_of(type).kind;
        if (mode == MachineMode::integer || mode == MachineMode::block) {
            place_words(value);
        } else if (type.kind == Kind::vector && type.size >= 8) {
            place_vector(value);
        } else {
            place_on_stack(value, call_.registers.empty() ? Rule::x86_stack : Rule::x86_float_skips_registers);
        }
    }

    void place_address(Value& value) {
        if (used_ < call_.registers.size()) return value.add_register(0, 4, integer_register(call_.registers[used_++]));
        push(plan_, value, 0, 4, 4, 4);
    }

    void place_words(Value& value) {
        const Type& type = *value.type;
        const std::size_t first = used_;
        used_ += align_up(type.size, 4) / 4;
        if (first >= call_.registers.size()) return place_on_stack(value, call_.stack_rule());
        if (used_ > call_.registers.size() || (takes_only_words() && !is_word(type))) {
            return place_on_stack(value, Rule::x86_gcc_wastes_registers);
        }
        value.rule = call_.register_rule;
        for (std::uint32_t offset = 0; offset < type.size; offset += 4) {
            const Register reg = integer_register(call_.registers[first + offset / 4]);
            value.add_register(offset, std::min(4U, type.size - offset), reg, extension_of(type));
        }
    }

    void place_vector(Value& value) {
        const std::uint32_t size = value.type->size;
        std::uint32_t& used = size == 8 ? used_mmx_ : used_sse_;
        if (call_.signature.is_variadic) return place_on_stack(value, Rule::x86_variadic_vector);
        if (used == 3) return place_on_stack(value, Rule::x86_vectors_used_up);
        value.rule = size == 8 ? Rule::x86_mmx : Rule::x86_vector;
        value.add_register(0, size, size == 8 ? mmx_register(used) : vector_register(used, size));
        ++used;
    }

    void place_on_stack(Value& value, Rule rule) {
        const Type& type = *value.type;
        const bool is_aligned = holds_aligned_value(type);
        value.rule = is_aligned && rule == Rule::x86_stack ? Rule::x86_aligned_stack : rule;
        push(plan_, value, 0, type.size, is_aligned ? type.align : 4, 4, extension_of(type));
    }

    const Call& call_;
    Plan& plan_;
    std::size_t used_ = 0;
    std::uint32_t used_sse_ = 0;
    std::uint32_t used_mmx_ = 0;
};

}  // namespace

void lower_as_gcc(const Call& call) { Lowering(call).run(); }

}  // namespace convoke::x86_32
