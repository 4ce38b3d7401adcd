#include "isa/arm32/assembler.hpp"

#include <bit>

namespace convoke::isa {
namespace {

constexpr Gpr fp = 11, ip = 12, sp = 13, lr = 14, pc = 15;

constexpr Processor described{.word = 4,
                              .stack_pointer = sp,
                              .frame_pointer = fp,
                              .temporaries = ((1U << fp) - 1) | 1U << ip,
                              .vector_bytes = 8,
                              .stack_align = 8,
                              .arguments_from_frame = 8,
                              .record = std::nullopt,
                              .needs_alignment = true,
                              .packs_vectors = true};

// Instructions without their condition.
constexpr std::uint32_t subtracts = 2U << 21, adds = 4U << 21, ors = 12U << 21, moves = 13U << 21, clears = 14U << 21;
constexpr std::uint32_t sets_flags = 1U << 20, is_immediate = 1U << 25;
constexpr std::uint32_t lsl = 0, lsr = 1U << 5, asr = 2U << 5;
constexpr std::uint32_t str = 0x05000000, strb = 0x05400000, strh = 0x014000b0, vstr = 0x0d000a00;
constexpr std::uint32_t loads = 1U << 20, ldrsb = 0x015000d0, ldrsh = 0x015000f0, upwards = 1U << 23;
constexpr std::uint32_t push = 0x092d0000, pop = 0x08bd0000;
constexpr std::uint32_t of_double = 1U << 8;

constexpr std::uint32_t plain_store(std::uint32_t size) { return size == 4 ? str : size == 2 ? strh : strb; }

constexpr std::uint32_t operands(std::uint32_t to, std::uint32_t first) { return first << 16 | to << 12; }

constexpr std::uint32_t direction(std::int32_t offset) { return offset < 0 ? 0 : upwards; }

/// Where the lowest immediate starts that a number is made of: each has 8 bits, at an even position.
constexpr int step_position(std::uint32_t value) { return value < 256 ? 0 : std::countr_zero(value) & ~1; }

constexpr std::uint32_t first_step(std::uint32_t value) { return value & 0xffU << step_position(value); }

constexpr std::uint32_t immediate(std::uint32_t step) {
    const int position = step_position(step);
    return is_immediate | static_cast<std::uint32_t>((32 - position) / 2 % 16) << 8 | step >> position;
}

/// A VFP register's number is four bits and one more: the highest of a double's, the lowest of a single's.
constexpr std::uint32_t vfp_operand(std::uint32_t number, bool is_double, std::uint32_t four_at, std::uint32_t one_at) {
    return is_double ? number % 16 << four_at | number / 16 << one_at : number / 2 << four_at | number % 2 << one_at;
}

}  // namespace

Arm32Assembler::Arm32Assembler(std::span<std::byte> buffer, std::uint32_t /*word*/) : Assembler(described, buffer) {}

void Arm32Assembler::emit(std::uint32_t instruction) { put(0xe0000000 | instruction, 4); }

void Arm32Assembler::operate(std::uint32_t operation, Gpr to, Gpr first, std::uint32_t second) {
    emit(operation | operands(to, first) | second);
}

void Arm32Assembler::operate_in_steps(std::uint32_t operation, Gpr to, Gpr first, std::uint32_t value) {
    for (; value != 0; value -= first_step(value), first = to)
        operate(operation, to, first, immediate(first_step(value)));
}

void Arm32Assembler::add_offset(Gpr to, Memory of) {
    operate_in_steps(of.offset < 0 ? subtracts : adds, to, of.base, magnitude(of.offset));
}

void Arm32Assembler::shift(std::uint32_t kind, Gpr to, Gpr from, std::uint32_t bits) {
    operate(moves, to, 0, bits << 7 | (bits != 0 ? kind : lsl) | from);
}

Gpr Arm32Assembler::scratch() {
    if (!entered_) give_up();
    return lr;
}

Memory Arm32Assembler::reach(Memory memory, Range range, std::optional<Gpr> spare) {
    if (memory.offset >= range.lowest && memory.offset <= range.highest && memory.offset % range.step == 0)
        return memory;
    const std::int32_t kept = memory.offset % 256 / range.step * range.step;
    const Gpr base = spare ? *spare : scratch();
    add_offset(base, {memory.base, memory.offset - kept});
    return {base, kept};
}

void Arm32Assembler::access(std::uint32_t form, Gpr reg, Memory memory, std::optional<Gpr> spare) {
    const bool is_long = (form & str) == str;
    memory = reach(memory, {-255, is_long ? 4095 : 255}, spare);
    const std::uint32_t distance = magnitude(memory.offset);
    emit(form | direction(memory.offset) | operands(reg, memory.base) |
         (is_long ? distance : distance / 16 << 8 | distance % 16));
}

void Arm32Assembler::load(Gpr to, Memory from, std::uint32_t size, Extension extension) {
    const bool is_signed = extension == Extension::sign && size < 4;
    access(!is_signed ? plain_store(size) | loads : size == 2 ? ldrsh : ldrsb, to, from, to);
}

void Arm32Assembler::store(Memory to, Gpr from, std::uint32_t size) { access(plain_store(size), from, to, {}); }

void Arm32Assembler::extend(Gpr to, Gpr from, std::uint32_t size, Extension extension) {
    shift(lsl, to, from, 32 - 8 * size);
    shift(extension == Extension::sign ? asr : lsr, to, to, 32 - 8 * size);
}

void Arm32Assembler::address(Gpr to, Memory of) {
    if (to == sp && of.base == fp && entered_ && entered_->position == position())
        of = {sp, of.offset + entered_->depth};
    // Thumb-2 adds to the stack pointer only from itself.
    if (to == sp && of.base != sp && of.offset != 0) {
        add_offset(scratch(), of);
        of = {scratch()};
    }
    of.offset != 0 || to == of.base ? add_offset(to, of) : operate(moves, to, 0, of.base);
}

void Arm32Assembler::set(Gpr to, std::uint32_t value) {
    operate(moves, to, 0, immediate(first_step(value)));
    operate_in_steps(ors, to, to, value - first_step(value));
}

void Arm32Assembler::add(Gpr to, Memory word) {
    load(scratch(), word, 4, {});
    operate(adds, to, to, scratch());
}

void Arm32Assembler::shift_left(Gpr reg, std::uint32_t bits) { shift(lsl, reg, reg, bits); }
void Arm32Assembler::shift_right(Gpr reg, std::uint32_t bits) { shift(lsr, reg, reg, bits); }
void Arm32Assembler::bitwise_or(Gpr to, Gpr from) { operate(ors, to, to, from); }

std::uint32_t Arm32Assembler::vector_size_for(Register reg, std::uint32_t /*size*/) const { return reg.width; }

void Arm32Assembler::access_vector(std::uint32_t form, Register reg, Memory memory) {
    // Without NEON, a quad register is only its two doubles.
    const std::uint32_t parts = reg.width == 16 ? 2 : 1;
    const bool is_double = reg.width != 4;
    memory = reach(memory, {-1020, 1012, 4});
    for (std::uint32_t part = 0; part < parts; ++part, memory = memory + 8) {
        emit(form | (is_double ? of_double : 0) | direction(memory.offset) | operands(0, memory.base) |
             vfp_operand(reg.number * parts + part, is_double, 12, 22) | magnitude(memory.offset) / 4);
    }
}

void Arm32Assembler::load_vector(Register to, Memory from, std::uint32_t /*size*/) {
    access_vector(vstr | loads, to, from);
}

void Arm32Assembler::store_vector(Memory to, Register from, std::uint32_t /*size*/) { access_vector(vstr, from, to); }

void Arm32Assembler::move_vector(Register to, Register from) {
    // A Cortex-M4 moves only singles, and d16 to d31 have none.
    const bool is_double = std::max(to.number, from.number) * to.width >= 128;
    const std::uint32_t parts = to.width / (is_double ? 8U : 4U);
    for (std::uint32_t part = 0; part < parts; ++part) {
        emit(0x0eb00a40 | (is_double ? of_double : 0) | vfp_operand(to.number * parts + part, is_double, 12, 22) |
             vfp_operand(from.number * parts + part, is_double, 0, 5));
    }
}

void Arm32Assembler::land(bool /*from_trampoline*/) { entered_.reset(); }

void Arm32Assembler::enter(bool from_trampoline) {
    if (!from_trampoline) {
        emit(push | 1U << fp | 1U << lr);
        operate(moves, fp, 0, sp);
    }
    entered_ = {position(), from_trampoline ? 8 : 0};
}

void Arm32Assembler::leave(std::uint32_t pops) {
    operate(moves, sp, 0, fp);
    pops == 0 ? emit(pop | 1U << fp | 1U << pc) : give_up();
}

void Arm32Assembler::drop_frame() {
    operate(moves, sp, 0, fp);
    emit(pop | 1U << fp | 1U << lr);
    entered_.reset();
}

void Arm32Assembler::align_stack(std::uint32_t align) {
    address(scratch(), {sp});
    operate_in_steps(clears, scratch(), scratch(), align - 1);
    address(sp, {scratch()});
}

// Each of these enters Thumb code too.
void Arm32Assembler::call(Gpr target) { emit(0x012fff30U | target); }
void Arm32Assembler::jump(Gpr target) { emit(0x012fff10U | target); }

void Arm32Assembler::call(Memory target) {
    load(scratch(), target, 4, {});
    call(scratch());
}

void Arm32Assembler::jump(Memory target) {
    // A far target is in a vtable, whose address nothing needs afterwards.
    access(str | loads, pc, target, target.base != sp ? std::optional(target.base) : std::nullopt);
}

void Arm32Assembler::call_symbol() { emit(0x0bfffffe); }
void Arm32Assembler::jump_symbol() { emit(0x0afffffe); }

void Arm32Assembler::loop(Gpr counter, std::size_t target) {
    operate(subtracts | sets_flags, counter, counter, immediate(1));
    put(0x1a000000 | (static_cast<std::uint32_t>((distance_to(target) - 8) / 4) & 0xffffff), 4);  // bne
}

}  // namespace convoke::isa
