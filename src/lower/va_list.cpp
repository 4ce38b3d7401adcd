#include "lower/va_list.hpp"

#include "lower/custom.hpp"
#include "lower/rules.hpp"

namespace convoke {
namespace {

using namespace x86;

/// Where the named arguments end: the place at which `va_start` leaves each kind of argument.
struct Start {
    std::int32_t integers = 0;
    std::int32_t vectors = 0;
    std::int32_t stack = 0;
};

/// Which argument register a piece is in, from 0, among those of its bank. -1 for none, such as `x8`.
std::int32_t slot_of(const Piece& piece, Convention convention) {
    const auto among = [&](std::initializer_list<Number> numbers) {
        const auto found = std::ranges::find(numbers, piece.reg.number);
        return found == numbers.end() ? -1 : static_cast<std::int32_t>(found - numbers.begin());
    };
    if (piece.reg.bank != Bank::integer) return piece.reg.number;
    switch (convention) {
    case Convention::sysv64: return among({di, si, dx, cx, r8, r9});
    case Convention::win64: return among({cx, dx, r8, r9});
    case Convention::lp64d: return piece.reg.number - 10;
    default: return piece.reg.number < 8 ? piece.reg.number : -1;
    }
}

Start start_of(const Signature& signature, const Target& target, const Plan& plan) {
    Start start;
    const auto pass = [&](const Value& value) {
        for (const Piece& piece : value.pieces()) {
            if (!piece.reg) {
                const std::uint32_t end = align_up(piece.stack + piece.size, target.pointer_size());
                start.stack = std::max(start.stack, static_cast<std::int32_t>(end));
            } else {
                // On Win64 a float uses up the integer register of its position.
                const bool is_integer = piece.reg.bank == Bank::integer || plan.convention == Convention::win64;
                std::int32_t& used = is_integer ? start.integers : start.vectors;
                used = std::max(used, slot_of(piece, plan.convention) + 1);
            }
        }
        // AAPCS64 gives no later argument a register that an earlier one had to pass over.
        if (value.rule == Rule::aapcs64_vectors_used_up) start.vectors = 8;
        if (value.rule != Rule::aapcs64_vectors_used_up && plan.convention == Convention::aapcs64 &&
            value.piece_count != 0 && !value.pieces().back().reg) {
            start.integers = 8;
        }
    };
    if (plan.result.is_indirect()) pass(plan.result);
    std::ranges::for_each(plan.params.first(signature.named_count), pass);
    start.stack = std::max<std::int32_t>(start.stack, plan.facts.shadow_space);
    return start;
}

bool has_two_save_areas(const Target& target, const Plan& plan) {
    return plan.convention == Convention::sysv64 ||
           (plan.convention == Convention::aapcs64 && target.system == System::gnu_linux);
}

/// A `va_list` that is one pointer walks over the saved integer registers and on into the stack.
struct Walk {
    std::string_view type;
    std::string_view field;
    std::string_view summary;
    std::int32_t registers = 0;
};

Walk walk_of(const Target& target, const Plan& plan) {
    // A custom convention has all its variadic arguments on the stack, as x86-32 does.
    switch (is_custom(plan.convention) ? Architecture::x86_32 : target.architecture) {
    case Architecture::x86_32: break;
    case Architecture::x86_64:
        return {"char *", "ap", "The callee stores rcx, rdx, r8 and r9 in the shadow space, below the stack arguments.",
                4};
    case Architecture::arm32:
        return {"struct __va_list", "__ap", "The callee pushes what is left of r0-r3 just below the stack arguments.",
                4};
    case Architecture::arm64:
        if (target.system == System::apple) break;
        return {"char *", "ap", "The callee stores what is left of x0-x7 just below the stack arguments.", 8};
    case Architecture::riscv64:
        return {"void *", "ap", "The callee stores what is left of a0-a7 just below the stack arguments.", 8};
    }
    return {"char *", "ap", "Every variadic argument is on the stack, so the callee saves no register."};
}

/// The `stack` offset at which a walk finds an integer register. Past the last one the stack begins.
std::int32_t saved_at(std::int32_t slot, const Walk& walk, const Target& target, const Plan& plan) {
    return (slot - walk.registers) * static_cast<std::int32_t>(target.pointer_size()) + plan.facts.shadow_space;
}

VaList make_list(std::string_view type, std::string_view summary, const Start& start,
                 std::initializer_list<VaListField> fields) {
    VaList list{type, summary, std::rbegin(fields)->offset + std::rbegin(fields)->size,
                static_cast<std::uint32_t>(start.stack), static_cast<std::uint8_t>(fields.size())};
    std::ranges::copy(fields, list.field_storage.begin());
    return list;
}

VaRead read_of(const Piece& piece, const Start& start, const Target& target, const Plan& plan) {
    const bool is_sysv = plan.convention == Convention::sysv64;
    const std::int32_t slot = slot_of(piece, plan.convention);
    const auto stack = static_cast<std::int32_t>(piece.stack);
    if (has_two_save_areas(target, plan)) {
        if (!piece.reg) return {piece, VaArea::stack, is_sysv ? "overflow_arg_area" : "__stack", stack - start.stack};
        if (piece.reg.bank == Bank::integer) {
            return {piece, VaArea::integer_save, is_sysv ? "reg_save_area" : "__gr_top", slot * 8 - (is_sysv ? 0 : 64)};
        }
        return {piece, VaArea::vector_save, is_sysv ? "reg_save_area" : "__vr_top", slot * 16 + (is_sysv ? 48 : -128)};
    }
    const Walk walk = walk_of(target, plan);
    const bool has_registers_left = start.integers < walk.registers && start.stack == plan.facts.shadow_space;
    const std::int32_t first = has_registers_left ? saved_at(start.integers, walk, target, plan) : start.stack;
    if (!piece.reg) return {piece, VaArea::stack, walk.field, stack - first};
    return {piece, VaArea::integer_save, walk.field, saved_at(slot, walk, target, plan) - first};
}

}  // namespace

VaList va_list_of(const Signature& signature, const Target& target, const Plan& plan) {
    const Start start = start_of(signature, target, plan);
    if (!has_two_save_areas(target, plan)) {
        const Walk walk = walk_of(target, plan);
        return make_list(walk.type, walk.summary, start,
                         {{walk.field, walk.type == "char *" ? "char *" : "void *", 0, target.pointer_size(),
                           "the next variadic argument"}});
    }
    if (plan.convention == Convention::sysv64) {
        return make_list("struct __va_list_tag[1]",
                         "The callee saves the six integer registers, and xmm0-xmm7 unless al is 0, in its frame.",
                         start,
                         {{"gp_offset", "unsigned", 0, 4, "the next integer in reg_save_area; 48 when none is left",
                           start.integers * 8},
                          {"fp_offset", "unsigned", 4, 4, "the next float in reg_save_area; 176 when none is left",
                           48 + start.vectors * 16},
                          {"overflow_arg_area", "void *", 8, 8, "the next argument on the stack"},
                          {"reg_save_area", "void *", 16, 8, "rdi, rsi, rdx, rcx, r8 and r9, then xmm0-xmm7"}});
    }
    return make_list(
        "struct __va_list", "The callee saves what is left of x0-x7 and of v0-v7 in two areas of its frame.", start,
        {{"__stack", "void *", 0, 8, "the next argument on the stack"},
         {"__gr_top", "void *", 8, 8, "the end of the saved integer registers"},
         {"__vr_top", "void *", 16, 8, "the end of the saved vector registers"},
         {"__gr_offs", "int", 24, 4, "the next integer, from __gr_top; 0 when none is left", start.integers * 8 - 64},
         {"__vr_offs", "int", 28, 4, "the next float, from __vr_top; 0 when none is left", start.vectors * 16 - 128}});
}

VaArg va_arg_of(const Signature& signature, const Target& target, const Plan& plan, std::uint32_t index) {
    const Start start = start_of(signature, target, plan);
    VaArg arg;
    for (const Piece& piece : plan.params[index].pieces()) {
        // A walk never sees the vector register of a float that travels in both banks.
        if (piece.reg.bank == Bank::vector && !has_two_save_areas(target, plan)) continue;
        arg.read_storage[arg.read_count++] = read_of(piece, start, target, plan);
    }
    return arg;
}

}  // namespace convoke
