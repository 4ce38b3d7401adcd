#include "isa/riscv64/assembler.hpp"

#include <bit>

namespace convoke::isa {
namespace {

constexpr Gpr zero = 0, ra = 1, sp = 2, t0 = 5, scratch = 6, record = 7, fp = 8;

constexpr Processor describe(std::uint8_t frame_header) {
    return {.word = 8,
            .stack_pointer = sp,
            .frame_pointer = fp,
            .temporaries = ~0U << t0 & ~(1U << scratch | 1U << fp),
            .vector_bytes = 8,
            .stack_align = 16,
            .arguments_from_frame = 0,
            .frame_header = frame_header,
            .record = record,
            // Many cores leave an unaligned access to a trap handler.
            .needs_alignment = true};
}
constexpr Processor plain = describe(16);
constexpr Processor marking = describe(24);

// Opcodes, with their function fields.
constexpr std::uint32_t loads = 0x03, loads_unsigned = 0x4003, loads_float = 0x07, stores = 0x23, stores_float = 0x27;
constexpr std::uint32_t addi = 0x13, slli = 0x1013, xori = 0x4013, srli = 0x5013, srai = 0x40005013, andi = 0x7013;
constexpr std::uint32_t addiw = 0x1b, lui = 0x37, jalr = 0x67, jal = 0x6f, beq = 0x63, bne = 0x1063;
constexpr std::uint32_t add_registers = 0x33, or_registers = 0x6033, and_registers = 0x7033;
constexpr std::uint32_t fsgnj_d = 0x22000053, fmv_x_d = 0xe2000053, fmv_d_x = 0xf2000053;

constexpr std::uint32_t sized(std::uint32_t form, std::uint32_t size) {
    return form | static_cast<std::uint32_t>(std::countr_zero(size)) << 12;
}

/// Bits `high` down to `low` of a number.
constexpr std::uint32_t slice(std::int32_t value, std::uint32_t high, std::uint32_t low) {
    return static_cast<std::uint32_t>(value) >> low & ((2U << (high - low)) - 1);
}

/// The part of a number that a 12-bit signed immediate supplies.
constexpr std::int32_t low_part(std::int32_t value) {
    return static_cast<std::int32_t>(slice(value, 11, 0) ^ 2048) - 2048;
}

constexpr std::uint32_t high_part(std::int32_t value) {
    return static_cast<std::uint32_t>(value) - static_cast<std::uint32_t>(low_part(value));
}

}  // namespace

Riscv64Assembler::Riscv64Assembler(std::span<std::byte> buffer, std::uint32_t /*word*/) : Assembler(plain, buffer) {}

void Riscv64Assembler::register_form(std::uint32_t form, Gpr to, Gpr first, Gpr second) {
    emit(form | std::uint32_t{second} << 20 | std::uint32_t{first} << 15 | std::uint32_t{to} << 7);
}

void Riscv64Assembler::immediate_form(std::uint32_t form, Gpr to, Gpr from, std::int32_t value) {
    register_form(form | slice(value, 11, 0) << 20, to, from, zero);
}

void Riscv64Assembler::set_signed(Gpr to, std::int32_t value) {
    if (high_part(value) == 0) return immediate_form(addi, to, zero, value);
    register_form(lui | high_part(value), to, zero, zero);
    if (low_part(value) != 0) immediate_form(addiw, to, to, value);
}

Memory Riscv64Assembler::reach(Memory memory) {
    if (high_part(memory.offset) == 0) return memory;
    address(scratch, memory);
    return {scratch};
}

void Riscv64Assembler::load_form(std::uint32_t form, Gpr to, Memory from) {
    from = reach(from);
    immediate_form(form, to, from.base, from.offset);
}

void Riscv64Assembler::store_form(std::uint32_t form, Memory to, Gpr from) {
    to = reach(to);
    register_form(form | slice(to.offset, 11, 5) << 25 | slice(to.offset, 4, 0) << 7, zero, to.base, from);
}

void Riscv64Assembler::load(Gpr to, Memory from, std::uint32_t size, Extension extension) {
    load_form(sized(size == 8 || extension == Extension::sign ? loads : loads_unsigned, size), to, from);
}

void Riscv64Assembler::store(Memory to, Gpr from, std::uint32_t size) { store_form(sized(stores, size), to, from); }

void Riscv64Assembler::extend(Gpr to, Gpr from, std::uint32_t size, Extension extension) {
    const bool is_signed = extension == Extension::sign;
    if (size == 4 && is_signed) return immediate_form(addiw, to, from, 0);
    if (size == 1 && !is_signed) return immediate_form(andi, to, from, 0xff);
    const auto rest = static_cast<std::int32_t>(64 - 8 * size);
    immediate_form(slli, to, from, rest);
    immediate_form(is_signed ? srai : srli, to, to, rest);
}

void Riscv64Assembler::address(Gpr to, Memory of) {
    if (of.offset == 0 && to == of.base) return;
    if (high_part(of.offset) == 0) return immediate_form(addi, to, of.base, of.offset);
    set_signed(scratch, of.offset);
    register_form(add_registers, to, of.base, scratch);
}

void Riscv64Assembler::set(Gpr to, std::uint32_t value) {
    set_signed(to, static_cast<std::int32_t>(value));
    if (value >> 31 != 0) extend(to, to, 4, Extension::zero);
}

void Riscv64Assembler::add(Gpr to, Memory word) {
    load(scratch, word, 8, {});
    register_form(add_registers, to, to, scratch);
}

void Riscv64Assembler::shift_left(Gpr reg, std::uint32_t bits) {
    immediate_form(slli, reg, reg, static_cast<std::int32_t>(bits));
}

void Riscv64Assembler::shift_right(Gpr reg, std::uint32_t bits) {
    immediate_form(srli, reg, reg, static_cast<std::int32_t>(bits));
}

void Riscv64Assembler::bitwise_or(Gpr to, Gpr from) { register_form(or_registers, to, to, from); }

std::uint32_t Riscv64Assembler::vector_size_for(Register /*reg*/, std::uint32_t size) const {
    return size == 1 ? 4 : std::bit_ceil(size);
}

void Riscv64Assembler::load_vector(Register to, Memory from, std::uint32_t size) {
    if (size != 2) return load_form(sized(loads_float, size), to.number, from);
    // RV64G cannot load a half, which must have ones above it as any narrow float has.
    load(scratch, from, 2, {});
    immediate_form(xori, scratch, scratch, -1);
    extend(scratch, scratch, 2, Extension::zero);
    immediate_form(xori, scratch, scratch, -1);
    register_form(fmv_d_x, to.number, scratch, zero);
}

void Riscv64Assembler::store_vector(Memory to, Register from, std::uint32_t size) {
    if (size != 2) return store_form(sized(stores_float, size), to, from.number);
    // A far address takes the scratch register. Only a frame has such places, and then ra is saved.
    const Gpr carrier = high_part(to.offset) == 0 ? scratch : ra;
    register_form(fmv_x_d, carrier, from.number, zero);
    store(to, carrier, 2);
}

void Riscv64Assembler::move_vector(Register to, Register from) {
    register_form(fsgnj_d, to.number, from.number, from.number);
}

void Riscv64Assembler::land(bool /*from_trampoline*/) {}

void Riscv64Assembler::enter(bool /*from_trampoline*/) {
    const std::int32_t header = processor.frame_header;
    address(sp, {sp, -header});
    store({sp, header - 8}, ra, 8);
    store({sp, header - 16}, fp, 8);
    address(fp, {sp, header});
}

void Riscv64Assembler::leave(std::uint32_t pops) {
    load(ra, {fp, -8}, 8, {});
    address(sp, {fp, -processor.frame_header});
    finish(pops);
}

void Riscv64Assembler::finish(std::uint32_t pops) {
    load(fp, {sp, processor.frame_header - 16}, 8, {});
    address(sp, {sp, processor.frame_header});
    pops == 0 ? immediate_form(jalr, zero, ra, 0) : give_up();
}

void Riscv64Assembler::align_stack(std::uint32_t align) {
    const std::int32_t mask = -static_cast<std::int32_t>(align);
    if (high_part(mask) == 0) return immediate_form(andi, sp, sp, mask);
    set_signed(scratch, mask);
    register_form(and_registers, sp, sp, scratch);
}

void Riscv64Assembler::transfer(Gpr link, Gpr target) {
    // The return predictor takes a jump through t0 for a return.
    if (target == t0) address(target = scratch, {t0});
    immediate_form(jalr, link, target, 0);
}

void Riscv64Assembler::call(Gpr target) { transfer(ra, target); }
void Riscv64Assembler::jump(Gpr target) { transfer(zero, target); }

void Riscv64Assembler::call(Memory target) {
    load(scratch, target, 8, {});
    call(scratch);
}

void Riscv64Assembler::jump(Memory target) {
    load(scratch, target, 8, {});
    jump(scratch);
}

void Riscv64Assembler::call_symbol() { register_form(jal, ra, zero, zero); }
void Riscv64Assembler::jump_symbol() { emit(jal); }

void Riscv64Assembler::branch(std::uint32_t form, Gpr compared_with_zero, std::int32_t distance) {
    register_form(form | slice(distance, 12, 12) << 31 | slice(distance, 10, 5) << 25 | slice(distance, 4, 1) << 8 |
                      slice(distance, 11, 11) << 7,
                  zero, compared_with_zero, zero);
}

void Riscv64Assembler::loop(Gpr counter, std::size_t target) {
    address(counter, {counter, -1});
    if (distance_to(target) >= -4096) return branch(bne, counter, distance_to(target));
    branch(beq, counter, 8);
    const std::int32_t distance = distance_to(target);
    if (distance < -(1 << 20)) return give_up();
    emit(jal | slice(distance, 20, 20) << 31 | slice(distance, 10, 1) << 21 | slice(distance, 11, 11) << 20 |
         slice(distance, 19, 12) << 12);
}

MarkingRiscv64Assembler::MarkingRiscv64Assembler(std::span<std::byte> buffer, std::uint32_t /*word*/)
    : Riscv64Assembler(marking, buffer) {}

void MarkingRiscv64Assembler::enter(bool from_trampoline) {
    Riscv64Assembler::enter(from_trampoline);
    store({sp}, fp, 8);
}

void MarkingRiscv64Assembler::leave(std::uint32_t pops) {
    load(ra, {fp, -8}, 8, {});
    address(sp, {fp, -processor.frame_header});
    store({sp}, zero, 8);
    finish(pops);
}

}  // namespace convoke::isa
