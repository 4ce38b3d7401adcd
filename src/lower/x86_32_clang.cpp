#include "lower/x86_32_llvm.hpp"

namespace convoke::x86_32 {
namespace {

/// To Clang a pointer to a method is one too, even where it is a single word.
bool is_aggregate(const Type& type) {
    return type.is_record() || type.kind == Kind::complex || (type.kind == Kind::pointer && type.traits.member_pointer);
}

/// The bytes in a record's members if all are scalars of 4 or 8 bytes; otherwise more than 16.
std::uint32_t scalar_bytes(const Type& type) {
    constexpr std::uint32_t too_many = 17;
    std::uint32_t bytes = 0;
    for (const Field& field : type.fields) {
        const Type& scalar = field.type->kind == Kind::complex ? *field.type->element : *field.type;
        const bool is_scalar = scalar.is_integer() || scalar.kind == Kind::pointer || scalar.kind == Kind::floating;
        if (field.is_base) {
            bytes += scalar_bytes(scalar);
        } else if (is_scalar && !field.is_bit_field && !scalar.traits.member_pointer &&
                   (scalar.size == 4 || scalar.size == 8)) {
            bytes += field.type->size;
        } else {
            return too_many;
        }
    }
    return std::min(bytes, too_many);
}

bool is_c_like(const ClassTraits& traits) {
    return !traits.has_bases && !traits.non_public_fields && !traits.user_constructor &&
           !traits.nontrivial_default_constructor && !traits.nontrivial_destructor;
}

/// The first of them, if several are as large.
const Type& largest_member(const Type& type) {
    return *std::ranges::max(type.fields, {}, [](const Field& field) { return field.type->size; }).type;
}

/// Clang then stores all stack arguments as the members of one struct.
bool builds_in_place(const Call& call) {
    return std::ranges::any_of(call.signature.params, [&](const Type* type) {
        const auto passing = class_argument(*type, call.target);
        return passing && passing->mode == Mode::in_place;
    });
}

/// Clang's half of the work. It keeps a count of free registers, which is not always LLVM's.
class Lowering {
public:
    explicit Lowering(const Call& call)
        : call_(call),
          plan_(call.plan),
          parts_(call),
          is_microsoft_(call.target.cxx_abi == CxxAbi::microsoft),
          is_fast_(plan_.convention == Convention::x86_fastcall || call_.is_vectorcall()),
          builds_in_place_(builds_in_place(call)),
          free_integers_(plan_.convention == Convention::x86_thiscall ? call.signature.regparm : call.registers.size()),
          free_vectors_(call_.is_vectorcall() ? 6
                        : call.has_regparm    ? 0
                                              : 3) {}

    std::optional<Refusal> run() {
        place_result_as_clang(call_);
        std::span<Value> rest = plan_.params;
        if (plan_.result.is_indirect()) {
            const bool is_marked = result_pointer_wants_register() && claim(4);
            if (result_pointer_follows_this(call_.signature, call_.target)) {
                place_argument(rest.front());
                rest = rest.subspan(1);
            }
            place_result_pointer(is_marked);
        }
        if (call_.is_vectorcall()) reserve_vectors();
        for (Value& value : rest) place_argument(value);
        if (is_fast_ || builds_in_place_) leave_widening_to_callee();
        return place_homogeneous_aggregates();
    }

private:
    [[nodiscard]] std::optional<Homogeneous> as_vectors(const Type& type) const {
        return vectorcall_members(type, call_);
    }

    /// fastcall keeps the pointer on the stack, unless it is the C++ ABI that asks for it.
    [[nodiscard]] bool result_pointer_wants_register() const {
        if (plan_.result.rule == Rule::x86_clang_quad_result) return false;
        return !is_fast_ || class_result(call_.signature, call_.target);
    }

    /// Only MinGW's thiscall gives `ecx` to the pointer, as GCC does.
    void place_result_pointer(bool is_marked) {
        const bool is_mingw = call_.target.system == System::windows && !is_microsoft_;
        if (is_mingw || (is_marked && plan_.convention != Convention::x86_thiscall))
            return parts_.word(plan_.result, 0, 4, is_marked);
        push(plan_, plan_.result, 0, 4, 4, 4);
    }

    /// Counts registers off. A value that finds too few uses up the rest.
    bool claim(std::uint32_t bytes) {
        const std::size_t words = align_up(bytes, 4) / 4;
        const bool fits = words <= free_integers_;
        free_integers_ = fits ? free_integers_ - words : 0;
        return fits;
    }

    bool claim_unless_float(const Type& type) {
        const Type* only = type.is_record() ? single_element_for_clang(type) : &type;
        const bool is_float = only != nullptr && only->kind == Kind::floating && (only->size == 4 || only->size == 8);
        return !is_float && claim(type.size);
    }

    /// vectorcall serves plain floats and vectors before any struct of them.
    void reserve_vectors() {
        for (Value& value : plan_.params) {
            if (free_vectors_ == 0 || is_aggregate(*value.type) || !as_vectors(*value.type)) continue;
            value.rule = Rule::x86_vectorcall_register;
            --free_vectors_;
        }
    }

    void place_argument(Value& value) {
        const Type& type = *value.type;
        if (const auto passing = class_argument(type, call_.target)) {
            if (passing->mode != Mode::in_place) return place_address(value, passing->mode, passing->rule);
            decide(value, passing->mode, passing->rule);
            return push(plan_, value, 0, type.size, 4, 4);
        }
        value.mode = Mode::direct;
        const auto vectors = as_vectors(type);
        if (value.rule == Rule::x86_vectorcall_register) {
            if (type.kind == Kind::vector) return parts_.vector(value);
            place_scalar(value, type, true);
        } else if (vectors && type.kind != Kind::floating) {
            if (vectors->count > free_vectors_) {
                return place_address(value, Mode::indirect_copy, Rule::x86_vector_by_address);
            }
            free_vectors_ -= vectors->count;
            value.rule = Rule::x86_vectorcall_aggregate;
        } else if (call_.target.compiler == Compiler::msvc && is_word(type)) {
            // Microsoft documents no exception for pointers to members.
            place_scalar(value, type, claim(4));
        } else if (is_aggregate(type)) {
            place_aggregate(value);
        } else if (type.kind == Kind::vector) {
            place_vector(value);
        } else if (is_fast_ && type.traits.null_pointer) {
            place_scalar(value, type, false);
            value.rule = Rule::clang_null_pointer;
        } else {
            const bool is_plain_word = is_word(type) && !type.traits.member_pointer;
            place_scalar(value, type, (is_plain_word || !is_fast_) && claim_unless_float(type));
        }
    }

    void place_address(Value& value, Mode mode, Rule rule) {
        decide(value, mode, rule);
        parts_.word(value, 0, 4, claim(4));
    }

    void place_scalar(Value& value, const Type& type, bool is_marked) {
        if (type.kind == Kind::floating && type.format != FloatFormat::binary128) {
            parts_.real(value, 0, type.size, is_marked);
        } else if (type.size <= 4) {
            parts_.word(value, 0, type.size, is_marked, extension_of(*value.type));
        } else {
            parts_.words(value, 0, type.size, is_marked);
        }
        explain(value);
    }

    void place_vector(Value& value) {
        const Type& type = *value.type;
        if (is_microsoft_) {
            if (free_vectors_ == 0) return place_address(value, Mode::indirect_copy, Rule::x86_vector_by_address);
            --free_vectors_;
        }
        if (type.count == 1) return place_scalar(value, *type.element, is_microsoft_);
        if (!is_microsoft_ && type.size == 8 && type.element->is_integer()) {
            parts_.words(value, 0, 8, false);
            value.rule = Rule::x86_clang_mmx;
            return;
        }
        value.rule = call_.is_vectorcall() ? Rule::x86_vectorcall_register : Rule::x86_vector;
        parts_.vector(value);
    }

    void place_aggregate(Value& value) {
        const Type& type = *value.type;
        if (has_flexible_array(type)) return place_block(value);
        if (type.size == 0 && is_empty_for_clang(type)) return decide(value, Mode::ignored, Rule::no_bytes);
        if (type.size == 0) return place_block(value);
        if (is_microsoft_) {
            if (is_named(value) && type.required_align > 4) {
                return place_address(value, Mode::indirect_copy, Rule::x86_overaligned_by_address);
            }
        } else if (is_empty_for_clang(type)) {
            return decide(value, Mode::ignored, Rule::clang_ignores_empty);
        } else if (claim_unless_float(type)) {
            if (!is_fast_) {
                parts_.words(value, 0, type.size, true);
                return explain(value);
            }
            // To match GCC, a struct of one word wastes its register.
            if (type.size == 4 && free_integers_ > 0 && is_expanded(type)) {
                parts_.take_integer(true);
                value.rule = Rule::x86_clang_wastes_register;
                return place_members(value, type, 0);
            }
        }
        // va_arg steps over a whole union, even where Clang's caller has sent less.
        if (!is_expanded(type) || !is_named(value)) return place_block(value);
        place_members(value, type, 0);
        explain(value);
        if (type.kind == Kind::union_type && largest_member(type).size < type.size)
            value.rule = Rule::x86_clang_short_union;
    }

    [[nodiscard]] bool is_named(const Value& value) const {
        return &value < plan_.params.data() + call_.signature.named_count;
    }

    void place_block(Value& value) {
        parts_.block(value);
        if (value.is_indirect()) return;
        explain(value);
        if (value.type->size == 0) value.rule = Rule::clang_slot_for_nothing;
    }

    /// Clang hands LLVM a small struct of scalars member by member. It adds up the members of a union
    /// too. Under vectorcall, Microsoft documents that the struct stays on the stack.
    [[nodiscard]] bool is_expanded(const Type& type) const {
        if (call_.is_vectorcall() && (call_.target.compiler == Compiler::msvc || builds_in_place_)) return false;
        if (!type.is_record() || type.traits.member_pointer || type.size > 16) return false;
        return (is_microsoft_ || is_c_like(type.traits)) && scalar_bytes(type) == type.size;
    }

    void place_members(Value& value, const Type& type, std::uint32_t offset) {
        if (type.kind == Kind::union_type) {
            place_members(value, largest_member(type), offset);
        } else if (type.is_record()) {
            for (const Field& field : type.fields) place_members(value, *field.type, offset + field.offset());
        } else if (type.kind == Kind::complex) {
            place_members(value, *type.element, offset);
            place_members(value, *type.element, offset + type.element->size);
        } else if (type.kind == Kind::floating) {
            parts_.real(value, offset, type.size, false);
        } else {
            parts_.words(value, offset, type.size, false);
        }
    }

    /// Names the rule from where the parts have landed.
    void explain(Value& value) const {
        const Type& type = *value.type;
        const auto uses = [&](Bank bank) {
            return std::ranges::any_of(value.pieces(), [&](const Piece& piece) { return piece.reg.bank == bank; });
        };
        if (uses(Bank::vector)) {
            const Rule scalar_rule =
                call_.is_vectorcall() ? Rule::x86_vectorcall_register : Rule::x86_clang_marked_float;
            value.rule = type.is_record() ? Rule::x86_clang_vectorcall_members : scalar_rule;
        } else if (uses(Bank::integer)) {
            value.rule = uses(Bank::none) ? Rule::x86_clang_thiscall_split : call_.register_rule;
            if (type.kind == Kind::vector) value.rule = Rule::x86_clang_mmx;
        } else if ((is_word(type) && !type.traits.member_pointer) || call_.registers.empty()) {
            value.rule = call_.stack_rule();
        } else if (type.kind == Kind::floating) {
            value.rule = call_.is_vectorcall() ? Rule::x86_vectors_used_up : Rule::x86_float_skips_registers;
        } else if (is_microsoft_ && is_aggregate(type)) {
            value.rule = Rule::x86_struct_skips_registers;
        } else {
            value.rule = is_fast_ ? Rule::x86_fastcall_words_only : Rule::x86_registers_used_up;
        }
    }

    /// fastcall fills only `cl` or `cx` for a small integer. Beside an object that is built in place,
    /// stack arguments are stored as a struct's members are.
    void leave_widening_to_callee() {
        if (is_fast_) {
            plan_.facts.extends_arguments = Side::callee;
            plan_.facts.extension_rule = Rule::x86_fastcall_extension;
        }
        for (Value& value : plan_.params) {
            Piece& piece = value.piece_storage[0];
            if (!piece.reg || (is_fast_ && piece.reg.number != x86::ax)) piece.extension = Extension::none;
        }
    }

    /// They take the vector registers that all else has left.
    std::optional<Refusal> place_homogeneous_aggregates() {
        for (Value& value : plan_.params) {
            if (value.rule != Rule::x86_vectorcall_aggregate) continue;
            const Homogeneous vectors = *as_vectors(*value.type);
            if (vectors.count > parts_.vectors_left()) return Refusal{Rule::x86_clang_overbooks_vectors, value.type};
            const std::uint32_t size = vectors.member->size;
            for (std::uint32_t i = 0; i < vectors.count; ++i)
                value.add_register(i * size, size, parts_.take_vector(size));
        }
        return std::nullopt;
    }

    const Call& call_;
    Plan& plan_;
    Parts parts_;
    bool is_microsoft_;
    bool is_fast_;
    bool builds_in_place_;
    std::size_t free_integers_;
    std::uint32_t free_vectors_;
};

}  // namespace

std::optional<Refusal> lower_as_clang(const Call& call) {
    const auto is_huge = [](const Type& type) { return type.kind == Kind::vector && type.size > 64; };
    if (const auto refusal = refuse_any(call.signature, Rule::vector_without_abi, is_huge)) return refusal;
    if (call.plan.convention == Convention::x86_vectorcall) {
        const auto is_wide_float = [&](const Type& type) {
            const auto floats = homogeneous_aggregate(type, call.target);
            const Type& part = floats ? *floats->member : type;
            return part.kind == Kind::floating && part.size > 8;
        };
        if (const auto refusal = refuse_any(call.signature, Rule::x86_vectorcall_wide_float, is_wide_float))
            return refusal;
    }
    if (call.target.compiler == Compiler::clang && builds_in_place(call)) {
        for (const Type* type : call.signature.params) {
            if (is_undersized_union(*type)) return Refusal{Rule::x86_clang_misaligns_slots, type};
        }
    }
    return Lowering(call).run();
}

}  // namespace convoke::x86_32
