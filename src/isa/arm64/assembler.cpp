#include "isa/arm64/assembler.hpp"

#include <bit>

namespace convoke::isa {
namespace {

constexpr Gpr scratch = 16, record = 17, platform = 18, fp = 29, lr = 30, sp = 31;
constexpr Gpr zero = 31;

constexpr Processor describe(std::uint8_t frame_header) {
    return {.word = 8,
            .stack_pointer = sp,
            .frame_pointer = fp,
            .temporaries = ((1U << fp) - 1) & ~(1U << scratch | 1U << platform),
            .platform_registers = 1U << platform,
            .copy_vectors = 0xffff0000,
            .stack_align = 16,
            .arguments_from_frame = 16,
            .frame_header = frame_header,
            .record = record};
}
constexpr Processor plain = describe(0);
constexpr Processor marking = describe(16);

// Bits of a load or store, beside those of its size and its addressing mode.
constexpr std::uint32_t stores = 0, loads = 1U << 22, loads_signed = 2U << 22, of_vector = 1U << 26;
constexpr std::uint32_t push_pair = 0xa9800000, store_pair = 0xa9000000, load_pair = 0xa9400000, pop_pair = 0xa8c00000;
constexpr std::uint32_t signed_field = 0x93400000, unsigned_field = 0xd3400000;
constexpr std::uint32_t orr = 0xaa000000;
// Processors without these features take them for NOP.
constexpr std::uint32_t bti_c = 0xd503245f, bti_j = 0xd503249f, paciasp = 0xd503233f, autiasp = 0xd50323bf;

constexpr std::uint32_t operands(std::uint32_t to, std::uint32_t first, std::uint32_t second = 0) {
    return second << 16 | first << 5 | to;
}

constexpr std::uint32_t low_bits(std::int64_t value, std::uint32_t count) {
    return static_cast<std::uint32_t>(value) & ((1U << count) - 1);
}

constexpr std::uint32_t bit_field(std::uint32_t form, Gpr to, Gpr from, std::uint32_t rotation, std::uint32_t top) {
    return form | top << 10 | operands(to, from, rotation % 64);
}

}  // namespace

Arm64Assembler::Arm64Assembler(std::span<std::byte> buffer, std::uint32_t /*word*/) : Assembler(plain, buffer) {}

void Arm64Assembler::set_scratch(std::int32_t value) {
    if (value >= 0) return set(scratch, static_cast<std::uint32_t>(value));
    emit(0x92800000 | low_bits(~value, 16) << 5 | scratch);                              // movn
    if (value >> 16 != -1) emit(0xf2a00000 | low_bits(value >> 16, 16) << 5 | scratch);  // movk
}

void Arm64Assembler::access(std::uint32_t form, Gpr reg, Memory memory, std::uint32_t size) {
    form |=
        (size == 16 ? 1U << 23 : static_cast<std::uint32_t>(std::countr_zero(size)) << 30) | operands(reg, memory.base);
    const auto offset = static_cast<std::uint32_t>(memory.offset);
    if (offset % size == 0 && offset / size < 4096) return emit(0x39000000 | form | offset / size << 10);
    if (memory.offset >= -256 && memory.offset < 256) return emit(0x38000000 | form | low_bits(offset, 9) << 12);
    set_scratch(memory.offset);
    emit(0x38206800 | form | operands(0, 0, scratch));
}

void Arm64Assembler::load(Gpr to, Memory from, std::uint32_t size, Extension extension) {
    access(extension == Extension::sign && size < 8 ? loads_signed : loads, to, from, size);
}

void Arm64Assembler::store(Memory to, Gpr from, std::uint32_t size) { access(stores, from, to, size); }

void Arm64Assembler::extend(Gpr to, Gpr from, std::uint32_t size, Extension extension) {
    emit(bit_field(extension == Extension::sign ? signed_field : unsigned_field, to, from, 0, 8 * size - 1));
}

void Arm64Assembler::address(Gpr to, Memory of) {
    if (of.offset == 0 && to == of.base) return;
    if (of.offset == 0 && to != sp && of.base != sp) return emit(orr | operands(to, zero, of.base));
    const std::uint32_t form = (of.offset < 0 ? 0xd1000000 : 0x91000000) | operands(to, of.base);
    const std::uint32_t distance = magnitude(of.offset);
    if (distance < 4096) return emit(form | distance << 10);
    if (distance % 4096 == 0 && distance < 4096 * 4096) return emit(form | 1U << 22 | distance / 4096 << 10);
    set_scratch(of.offset);
    // Only the extending form of add takes the stack pointer.
    emit((to == sp || of.base == sp ? 0x8b206000 : 0x8b000000) | operands(to, of.base, scratch));
}

void Arm64Assembler::set(Gpr to, std::uint32_t value) {
    emit(0x52800000 | low_bits(value, 16) << 5 | to);                  // movz
    if (value >> 16 != 0) emit(0x72a00000 | (value >> 16) << 5 | to);  // movk
}

void Arm64Assembler::add(Gpr to, Memory word) {
    load(scratch, word, 8, {});
    emit(0x8b000000 | operands(to, to, scratch));
}

void Arm64Assembler::shift_left(Gpr reg, std::uint32_t bits) {
    emit(bit_field(unsigned_field, reg, reg, 64 - bits, 63 - bits));
}

void Arm64Assembler::shift_right(Gpr reg, std::uint32_t bits) { emit(bit_field(unsigned_field, reg, reg, bits, 63)); }

void Arm64Assembler::bitwise_or(Gpr to, Gpr from) { emit(orr | operands(to, to, from)); }

std::uint32_t Arm64Assembler::vector_size_for(Register /*reg*/, std::uint32_t size) const {
    return std::bit_ceil(size);
}

void Arm64Assembler::load_vector(Register to, Memory from, std::uint32_t size) {
    access(of_vector | loads, to.number, from, size);
}

void Arm64Assembler::store_vector(Memory to, Register from, std::uint32_t size) {
    access(of_vector | stores, from.number, to, size);
}

void Arm64Assembler::move_vector(Register to, Register from) {
    emit(0x4ea01c00 | operands(to.number, from.number, from.number));
}

void Arm64Assembler::land(bool /*from_trampoline*/) { emit(bti_c); }

void Arm64Assembler::move_frame_record(std::uint32_t form, std::int32_t offset) {
    emit(form | low_bits(offset / 8, 7) << 15 | std::uint32_t{lr} << 10 | operands(fp, sp));
}

void Arm64Assembler::enter(bool /*from_trampoline*/) {
    move_frame_record(push_pair, -16);
    address(fp, {sp});
}

void Arm64Assembler::leave(std::uint32_t pops) {
    address(sp, {fp});
    move_frame_record(pop_pair, 16);
    finish(pops);
}

void Arm64Assembler::finish(std::uint32_t pops) { pops == 0 ? emit(0xd65f0000 | operands(0, lr)) : give_up(); }

void Arm64Assembler::align_stack(std::uint32_t align) {
    const auto zeros = static_cast<std::uint32_t>(std::countr_zero(align));
    address(scratch, {sp});
    emit(bit_field(0x92400000, sp, scratch, 64 - zeros, 63 - zeros));  // and
}

void Arm64Assembler::call(Gpr target) { emit(0xd63f0000 | operands(0, target)); }

void Arm64Assembler::call(Memory target) {
    load(scratch, target, 8, {});
    call(scratch);
}

void Arm64Assembler::jump(Gpr target) {
    // A function's landing pad admits a jump only through x16 or x17.
    address(scratch, {target});
    emit(0xd61f0000 | operands(0, scratch));
}

void Arm64Assembler::jump(Memory target) {
    load(scratch, target, 8, {});
    jump(scratch);
}

void Arm64Assembler::enter_relay(Gpr target) {
    emit(0x10000060 | lr);  // adr, three instructions on
    jump(target);
    emit(bti_j);
}

void Arm64Assembler::call_symbol() { emit(0x94000000); }
void Arm64Assembler::jump_symbol() { emit(0x14000000); }

void Arm64Assembler::loop(Gpr counter, std::size_t target) {
    address(counter, {counter, -1});
    const std::int32_t distance = distance_to(target);
    distance >= -(1 << 20) ? emit(0xb5000000 | low_bits(distance / 4, 19) << 5 | counter) : give_up();  // cbnz
}

MarkingArm64Assembler::MarkingArm64Assembler(std::span<std::byte> buffer, std::uint32_t /*word*/)
    : Arm64Assembler(marking, buffer) {}

void MarkingArm64Assembler::enter(bool /*from_trampoline*/) {
    move_frame_record(push_pair, -32);
    emit(paciasp);
    move_frame_record(store_pair, 16);
    address(fp, {sp, 16});
}

void MarkingArm64Assembler::leave(std::uint32_t pops) {
    address(sp, {fp, -16});
    move_frame_record(load_pair, 16);
    emit(autiasp);
    address(sp, {sp, 32});
    finish(pops);
}

}  // namespace convoke::isa
