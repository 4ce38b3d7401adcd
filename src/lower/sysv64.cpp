#include <algorithm>

#include "lower/sysv64_classes.hpp"

namespace convoke::x86_64 {
namespace {

using namespace x86;

constexpr RegisterSet preserved{.integer = mask_of({bx, bp, r12, r13, r14, r15})};

constexpr ConventionFacts facts{
    .preserved = preserved,
    .scratch = scratch_beside(preserved),
    .stack_align = 16,
    .red_zone = 128,
    .extends_arguments = Side::caller,
    .extension_rule = Rule::sysv_extension,
};

constexpr std::array argument_integers{di, si, dx, cx, r8, r9};
constexpr std::array result_integers{ax, dx};
constexpr std::uint32_t argument_vectors = 8;

struct Counts {
    std::uint32_t integers = 0;
    std::uint32_t vectors = 0;
};

/// Calls `place(class, offset, size)` for each register's worth of a value.
void for_each_part(const Type& type, const Classes& classes, auto place) {
    for (std::uint32_t index = 0; index * 8 < type.size;) {
        const Class kind = classes.eightbytes[index];
        const std::uint32_t offset = index * 8;
        do {
            ++index;
        } while (index * 8 < type.size &&
                 (classes.eightbytes[index] == Class::sse_up || classes.eightbytes[index] == Class::x87_up));
        if (kind != Class::none) place(kind, offset, std::min(index * 8, type.size) - offset);
    }
}

Rule register_rule(const Type& type, Class first, bool is_result) {
    if (type.is_record() || type.kind == Kind::complex) {
        return is_result ? Rule::sysv_eightbytes_result : Rule::sysv_eightbytes;
    }
    if (first == Class::sse) return is_result ? Rule::sysv_sse_result : Rule::sysv_sse;
    if (type.kind == Kind::vector) return Rule::sysv_small_vector;
    return is_result ? Rule::sysv_integer_result : Rule::sysv_wide_integer;
}

bool is_small_float(const Type& type) { return type.kind == Kind::floating && type.size <= 8; }

class Lowering {
public:
    Lowering(const Signature& signature, const Target& target, Plan& plan)
        : signature_(signature), target_(target), plan_(plan) {}

    void run() {
        set_facts(plan_, facts);
        place_result(plan_.result);
        place_in_order(
            signature_, target_, plan_, [&](Value& result) { place_result_pointer(result); },
            [&](Value& value, bool is_named) { place_argument(value, is_named); });
        if (may_reach_variadic_callee()) {
            plan_.constant = {
                {Bank::integer, ax, 1}, static_cast<std::uint8_t>(used_.vectors), Rule::sysv_vector_count};
        }
    }

private:
    [[nodiscard]] bool is_gcc() const { return target_.compiler == Compiler::gcc; }

    /// Clang takes a wide vector for proof that a callee without a prototype is not variadic.
    [[nodiscard]] bool may_reach_variadic_callee() const {
        if (signature_.has_prototype) return signature_.is_variadic;
        return is_gcc() || std::ranges::none_of(plan_.params, [](const Value& value) {
                   return value.type->size > 16 && !value.pieces().empty() && value.pieces()[0].reg;
               });
    }

    void place_result(Value& value) const {
        const Type& type = *value.type;
        if (type.kind == Kind::void_type) return;
        value.mode = Mode::direct;
        if (is_word(type)) {
            value.rule = Rule::sysv_integer_result;
            // Clang's callers on Apple's systems rely on the callee to widen.
            const bool widens = target_.system == System::apple && type.kind != Kind::boolean;
            value.add_register(0, type.size, integer_register(ax), widens ? extension_of(type) : Extension::none);
        } else if (is_small_float(type) ||
                   (!is_gcc() && type.kind == Kind::vector && type.size == 8 && is_lone_float(type))) {
            value.rule = Rule::sysv_sse_result;
            value.add_register(0, type.size, vector_register(0));
        } else if (const auto passing = class_result(signature_, target_)) {
            decide(value, passing->mode, passing->rule);
        } else {
            place_classified_result(value);
        }
    }

    void place_classified_result(Value& value) const {
        const Type& type = *value.type;
        const Classes classes = classify(type, target_);
        const bool is_empty = is_gcc() && holds_no_data(type);
        if (classes.in_memory() && !is_empty) return decide(value, Mode::indirect_copy, classes.memory);
        if (classes.eightbytes[0] == Class::x87 && !is_gcc() && target_.system == System::windows) {
            return decide(value, Mode::indirect_copy, Rule::sysv_windows_x87_result);
        }
        value.rule = register_rule(type, classes.eightbytes[0], true);
        Counts used;
        const auto place = [&](Class kind, std::uint32_t offset, std::uint32_t size) {
            if (kind == Class::integer) {
                value.add_register(offset, size, integer_register(result_integers[used.integers++]));
            } else if (kind == Class::sse) {
                value.add_register(offset, size, vector_register(used.vectors++, size));
            } else {
                value.add_register(offset, size, x87_register(value.piece_count));
                value.rule = Rule::sysv_x87_result;
            }
        };
        if (!is_empty) for_each_part(type, classes, place);
        if (value.piece_count == 0) ignore(value);
    }

    void place_result_pointer(Value& value) {
        place_integer(value, 0, 8);
        // Only Clang's back end knows of this one.
        if (value.rule == Rule::sysv_windows_x87_result) --counted_.integers;
    }

    void place_argument(Value& value, bool is_named) {
        const Type& type = *value.type;
        value.mode = Mode::direct;
        if (is_word(type)) {
            value.rule =
                place_integer(value, 0, type.size, extension_of(type)) ? Rule::sysv_integer : Rule::sysv_exhausted;
        } else if (is_small_float(type)) {
            value.rule = place_vector(value, 0, type.size) ? Rule::sysv_sse : Rule::sysv_exhausted;
        } else if (const auto passing = class_argument(type, target_)) {
            decide(value, passing->mode, passing->rule);
            place_integer(value, 0, 8);
        } else {
            place_classified_argument(value, is_named);
        }
    }

    void place_classified_argument(Value& value, bool is_named) {
        const Type& type = *value.type;
        const Classes classes = classify(type, target_);
        if (classes.in_memory()) return place_in_memory(value, classes.memory);
        if (classes.eightbytes[0] == Class::x87) return place_in_memory(value, Rule::sysv_x87_argument);
        if (type.size > 16 && !is_named) return place_in_memory(value, Rule::sysv_variadic_vector);
        if (type.size > 16 && signature_.is_variadic && !is_gcc() && counted_.vectors < argument_vectors) {
            // Clang means to give a named one a register, but its back end will not.
            ++counted_.vectors;
            value.rule = Rule::sysv_variadic_vector;
            return value.add_stack(0, type.size, take_stack(type.size, type.size));
        }

        Counts needed = counted_;
        for_each_part(type, classes, [&](Class kind, std::uint32_t, std::uint32_t) {
            ++(kind == Class::integer ? needed.integers : needed.vectors);
        });
        if (needed.integers > argument_integers.size() || needed.vectors > argument_vectors) {
            // Clang wastes the last register on an __int128, but its `va_arg` follows the psABI.
            if (!is_gcc() && type.is_integer() && is_named) used_.integers = argument_integers.size();
            return place_in_memory(value, Rule::sysv_exhausted);
        }

        value.rule = register_rule(type, classes.eightbytes[0], false);
        for_each_part(type, classes, [&](Class kind, std::uint32_t offset, std::uint32_t size) {
            const bool fits =
                kind == Class::integer ? place_integer(value, offset, size) : place_vector(value, offset, size);
            if (!fits) value.rule = Rule::sysv_clang_shortfall;
        });
        if (value.piece_count == 0) ignore(value);
    }

    /// These two fall back on the stack, and say whether a register was left.
    bool place_integer(Value& value, std::uint32_t offset, std::uint32_t size, Extension extension = Extension::none) {
        if (counted_.integers < argument_integers.size()) ++counted_.integers;
        if (used_.integers == argument_integers.size()) {
            value.add_stack(offset, size, take_stack(8, 8), extension);
            return false;
        }
        value.add_register(offset, size, integer_register(argument_integers[used_.integers++]), extension);
        return true;
    }

    bool place_vector(Value& value, std::uint32_t offset, std::uint32_t size) {
        if (counted_.vectors < argument_vectors) ++counted_.vectors;
        if (used_.vectors == argument_vectors) {
            value.add_stack(offset, size, take_stack(8, 8));
            return false;
        }
        value.add_register(offset, size, vector_register(used_.vectors++, size));
        return true;
    }

    void place_in_memory(Value& value, Rule rule) {
        const Type& type = *value.type;
        if (is_gcc() && holds_no_data(type)) return ignore(value);
        // Clang gives a slot even to a value without bytes.
        const std::uint32_t size = is_gcc() ? type.size : std::max(type.size, 1U);
        value.rule = rule;
        value.add_stack(0, type.size, take_stack(size, std::max(type.align, 8U)));
    }

    std::uint32_t take_stack(std::uint32_t size, std::uint32_t align) {
        const std::uint32_t offset = align_up(plan_.stack_bytes, align);
        plan_.stack_bytes = offset + align_up(size, 8);
        plan_.stack_align = std::max(plan_.stack_align, align);
        return offset;
    }

    static void ignore(Value& value) { decide(value, Mode::ignored, Rule::sysv_empty); }

    const Signature& signature_;
    const Target& target_;
    Plan& plan_;
    Counts used_;
    /// Clang decides what fits by this count, which can differ from what its back end hands out.
    Counts counted_;
};

}  // namespace

std::optional<Refusal> lower_sysv64(const Signature& signature, const Target& target, Plan& plan) {
    if (target.compiler != Compiler::gcc && is_split_by_clang(*signature.result) && signature.result->size > 16) {
        return Refusal{Rule::x86_64_split_vector, signature.result};
    }
    Lowering(signature, target, plan).run();
    return std::nullopt;
}

}  // namespace convoke::x86_64
