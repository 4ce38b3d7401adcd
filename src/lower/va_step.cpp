#include "lower/va_step.hpp"

#include <algorithm>
#include <memory>

namespace convoke {
namespace {

/// Lowers a call in which `filled` pointers and doubles precede a variadic argument, into `step`.
/// With `pads`, one more pointer goes before it, which leaves the stack at an odd slot.
bool probe(const VaStart& at, VaUsed filled, bool pads, const Type& type, Lowerer* lowerer, VaStep& step) {
    static constexpr Type nothing{};
    static constexpr Type real = scalar_type(Kind::floating, 8, 8, FloatFormat::binary64);
    const std::uint32_t word = at.target.pointer_size();
    const Type pointer = scalar_type(Kind::pointer, word, word);
    const std::uint32_t named = filled.vectors + filled.integers + (pads ? 1U : 0U);

    // Firmware has little stack, and few registers to fill.
    auto* types = static_cast<const Type**>(__builtin_alloca((named + 1) * sizeof(void*)));
    auto* values = static_cast<Value*>(__builtin_alloca((named + 1) * sizeof(Value)));
    std::uninitialized_default_construct_n(values, named + 1);
    for (std::uint32_t index = 0; index < named; ++index) types[index] = index < filled.vectors ? &real : &pointer;
    types[named] = &type;
    Plan plan{.params = {values, named + 1}};
    const Signature signature{&nothing, {types, named + 1}, named, true, FunctionKind::plain, at.convention};
    if (lowerer(signature, at.target, plan)) return false;

    step.value = values[named];
    if (!pads) {
        step.used = va_start_after(at.target, plan).used;
    } else if (step.value.piece_count != 0) {
        const std::uint32_t slot = step.value.pieces()[0].stack;
        step.stack_align = slot - values[named - 1].pieces()[0].stack;
        step.stack_size = plan.stack_bytes - slot;
    }
    return true;
}

/// Nearly every argument is a scalar that fits a word, and all conventions agree on those: each takes
/// the next register of its bank, or else one slot.
void step_over_word(const VaLayout& layout, std::uint32_t word, const Type& type, VaStep& step) {
    const bool is_floating = type.kind == Kind::floating;
    std::uint8_t& used = is_floating ? step.used.vectors : step.used.integers;
    step.value.mode = Mode::direct;
    if (used < (is_floating ? layout.vectors : layout.integers).count) {
        return step.value.add_register(0, type.size, {is_floating ? Bank::vector : Bank::integer, used++});
    }
    step.value.add_stack(0, type.size, 0);
    step.stack_size = step.stack_align = word;
}

}  // namespace

VaLayout va_layout_of(const Target& target, Convention convention) {
    if (!has_two_save_areas(target, convention)) return {static_cast<std::uint8_t>(target.pointer_size())};
    if (convention == Convention::sysv64) return {24, 8, {16, 0, 6, 8, 0}, {16, 4, 8, 16, 48}};
    return {32, 0, {8, 24, 8, 8, -64}, {16, 28, 8, 16, -128}};
}

Convention va_convention_of(const Target& target, Convention declared) {
    using enum Convention;
    switch (target.architecture) {
    case Architecture::x86_32: return x86_cdecl;
    case Architecture::x86_64:
        if (declared == sysv64) return sysv64;
        return declared == win64 || declared == x86_vectorcall || target.system == System::windows ? win64 : sysv64;
    case Architecture::arm32: return aapcs;
    case Architecture::arm64: return aapcs64;
    case Architecture::riscv64: break;
    }
    return lp64d;
}

bool va_step(const VaStart& at, const Type& type, Lowerer* lowerer, VaStep& step) {
    const VaLayout layout = va_layout_of(at.target, at.convention);
    const std::uint32_t word = at.target.pointer_size();
    step.used = at.used;
    if (type.size <= word &&
        (type.is_integer() || type.kind == Kind::pointer || type.format == FloatFormat::binary64)) {
        step_over_word(layout, word, type, step);
        return true;
    }
    const std::span<const std::uint8_t> integers = va_integer_registers(at.target, at.convention);
    if (at.used.integers < layout.integers.count || at.used.vectors < layout.vectors.count) {
        if (!probe(at, at.used, false, type, lowerer, step)) return false;
        for (Piece& piece : std::span(step.value.piece_storage).first(step.value.piece_count)) {
            const auto index = std::ranges::find(integers, piece.reg.number) - integers.begin();
            if (piece.reg.bank == Bank::integer) piece.reg.number = static_cast<std::uint8_t>(index);
        }
        if (step.value.piece_count == 0 || step.value.pieces()[0].reg) return true;
    }
    return probe(at, {static_cast<std::uint8_t>(integers.size()), layout.vectors.count}, true, type, lowerer, step);
}

}  // namespace convoke
