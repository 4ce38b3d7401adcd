#include "lower/va_list.hpp"

#include "lower/custom.hpp"
#include "lower/rules.hpp"

namespace convoke {
namespace {

using namespace x86;

/// Which argument register a piece is in, from 0, among those of its bank. -1 for none, such as `x8`.
std::int32_t slot_of(const Piece& piece, const Target& target, Convention convention) {
    if (piece.reg.bank != Bank::integer) return piece.reg.number;
    const std::span<const std::uint8_t> numbers = va_integer_registers(target, convention);
    const auto found = std::ranges::find(numbers, piece.reg.number);
    return found == numbers.end() ? -1 : static_cast<std::int32_t>(found - numbers.begin());
}

VaStart start_after(std::span<const Value> params, const Target& target, const Plan& plan) {
    VaStart start{target, plan.convention, {}, plan.facts.shadow_space};
    const auto pass = [&](const Value& value) {
        for (const Piece& piece : value.pieces()) {
            if (!piece.reg) {
                start.stack = std::max(start.stack, align_up(piece.stack + piece.size, target.pointer_size()));
                continue;
            }
            // On Win64 a float uses up the integer register of its position.
            const bool is_integer = piece.reg.bank == Bank::integer || plan.convention == Convention::win64;
            std::uint8_t& used = is_integer ? start.used.integers : start.used.vectors;
            used = std::max(used, static_cast<std::uint8_t>(slot_of(piece, target, plan.convention) + 1));
        }
        // Only System V gives a later argument a register that an earlier one had to pass over.
        if (value.rule == Rule::aapcs64_vectors_used_up) {
            start.used.vectors = 8;
        } else if (plan.convention != Convention::sysv64 && value.piece_count != 0 && !value.pieces().back().reg) {
            start.used.integers = static_cast<std::uint8_t>(va_integer_registers(target, plan.convention).size());
        }
    };
    if (plan.result.is_indirect()) pass(plan.result);
    std::ranges::for_each(params, pass);
    return start;
}

/// The words for a `va_list` that is one pointer.
struct Walk {
    std::string_view type;
    std::string_view field;
    std::string_view summary;
};

Walk walk_of(const Target& target, const Plan& plan) {
    // A custom convention has all its variadic arguments on the stack, as x86-32 does.
    switch (is_custom(plan.convention) ? Architecture::x86_32 : target.architecture) {
    case Architecture::x86_32: break;
    case Architecture::x86_64:
        return {"char *", "ap",
                "The callee stores rcx, rdx, r8 and r9 in the shadow space, below the stack arguments."};
    case Architecture::arm32:
        return {"struct __va_list", "__ap", "The callee pushes what is left of r0-r3 just below the stack arguments."};
    case Architecture::arm64:
        if (target.system == System::apple) break;
        return {"char *", "ap", "The callee stores what is left of x0-x7 just below the stack arguments."};
    case Architecture::riscv64:
        return {"void *", "ap", "The callee stores what is left of a0-a7 just below the stack arguments."};
    }
    return {"char *", "ap", "Every variadic argument is on the stack, so the callee saves no register."};
}

VaList make_list(std::string_view type, std::string_view summary, const VaStart& start,
                 std::initializer_list<VaListField> fields) {
    VaList list{type, summary, std::rbegin(fields)->offset + std::rbegin(fields)->size, start.stack,
                static_cast<std::uint8_t>(fields.size())};
    std::ranges::copy(fields, list.field_storage.begin());
    return list;
}

VaRead read_of(const Piece& piece, const VaStart& start, const Plan& plan) {
    const Target& target = start.target;
    const bool is_sysv = plan.convention == Convention::sysv64;
    const std::int32_t slot = slot_of(piece, target, plan.convention);
    const auto stack = static_cast<std::int32_t>(piece.stack) - static_cast<std::int32_t>(start.stack);
    if (has_two_save_areas(target, plan.convention)) {
        if (!piece.reg) return {piece, VaArea::stack, is_sysv ? "overflow_arg_area" : "__stack", stack};
        if (piece.reg.bank == Bank::integer) {
            return {piece, VaArea::integer_save, is_sysv ? "reg_save_area" : "__gr_top", slot * 8 - (is_sysv ? 0 : 64)};
        }
        return {piece, VaArea::vector_save, is_sysv ? "reg_save_area" : "__vr_top", slot * 16 + (is_sysv ? 48 : -128)};
    }
    const std::string_view field = walk_of(target, plan).field;
    const auto word = static_cast<std::int32_t>(target.pointer_size());
    const auto count = static_cast<std::int32_t>(va_integer_registers(target, plan.convention).size());
    if (!piece.reg) return {piece, VaArea::stack, field, (count - start.used.integers) * word + stack};
    return {piece, VaArea::integer_save, field, (slot - start.used.integers) * word};
}

}  // namespace

VaStart va_start_after(const Target& target, const Plan& plan) { return start_after(plan.params, target, plan); }

std::span<const std::uint8_t> va_integer_registers(const Target& target, Convention convention) {
    static constexpr std::uint8_t sysv[] = {di, si, dx, cx, r8, r9};
    static constexpr std::uint8_t windows[] = {cx, dx, r8, r9};
    static constexpr std::uint8_t arm[] = {0, 1, 2, 3, 4, 5, 6, 7};
    static constexpr std::uint8_t riscv[] = {10, 11, 12, 13, 14, 15, 16, 17};
    switch (convention) {
    case Convention::sysv64: return sysv;
    case Convention::win64: return windows;
    case Convention::aapcs: return {arm, 4};
    case Convention::aapcs64: return {arm, target.system == System::apple ? 0U : 8U};
    case Convention::lp64d: return riscv;
    default: return {};
    }
}

VaList va_list_of(const Signature& signature, const Target& target, const Plan& plan) {
    const VaStart start = start_after(plan.params.first(signature.named_count), target, plan);
    if (!has_two_save_areas(target, plan.convention)) {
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
                           start.used.integers * 8},
                          {"fp_offset", "unsigned", 4, 4, "the next float in reg_save_area; 176 when none is left",
                           48 + start.used.vectors * 16},
                          {"overflow_arg_area", "void *", 8, 8, "the next argument on the stack"},
                          {"reg_save_area", "void *", 16, 8, "rdi, rsi, rdx, rcx, r8 and r9, then xmm0-xmm7"}});
    }
    return make_list("struct __va_list",
                     "The callee saves what is left of x0-x7 and of v0-v7 in two areas of its frame.", start,
                     {{"__stack", "void *", 0, 8, "the next argument on the stack"},
                      {"__gr_top", "void *", 8, 8, "the end of the saved integer registers"},
                      {"__vr_top", "void *", 16, 8, "the end of the saved vector registers"},
                      {"__gr_offs", "int", 24, 4, "the next integer, from __gr_top; 0 when none is left",
                       start.used.integers * 8 - 64},
                      {"__vr_offs", "int", 28, 4, "the next float, from __vr_top; 0 when none is left",
                       start.used.vectors * 16 - 128}});
}

VaArg va_arg_of(const Signature& signature, const Target& target, const Plan& plan, std::uint32_t index) {
    const VaStart start = start_after(plan.params.first(signature.named_count), target, plan);
    VaArg arg;
    for (const Piece& piece : plan.params[index].pieces()) {
        // A walk never sees the vector register of a float that travels in both banks.
        if (piece.reg.bank == Bank::vector && !has_two_save_areas(target, plan.convention)) continue;
        arg.read_storage[arg.read_count++] = read_of(piece, start, plan);
    }
    return arg;
}

}  // namespace convoke
