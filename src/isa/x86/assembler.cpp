#include "isa/x86/assembler.hpp"

#include <algorithm>
#include <bit>

namespace convoke::isa {
namespace {

constexpr std::uint32_t pointers = 1U << x86::sp | 1U << x86::bp;

// Old code and Pascal's keep a 32-bit stack aligned to 4 bytes only, whatever the platform says.
constexpr Processor narrow{.word = 4,
                           .stack_pointer = x86::sp,
                           .frame_pointer = x86::bp,
                           .temporaries = 0xff & ~pointers,
                           .byte_registers = 0x0f,
                           .copy_vectors = 0xff,
                           .stack_align = 4,
                           .arguments_from_entry = 4,
                           .arguments_from_frame = 8,
                           .record = std::nullopt};
constexpr Processor wide{.word = 8,
                         .stack_pointer = x86::sp,
                         .frame_pointer = x86::bp,
                         .temporaries = 0xffff & ~pointers,
                         .copy_vectors = 0xffff,
                         .stack_align = 16,
                         .arguments_from_entry = 8,
                         .arguments_from_frame = 16,
                         .record = x86::r10};

constexpr bool fits_a_byte(std::int32_t value) { return value >= -128 && value <= 127; }

constexpr unsigned mod_rm(unsigned mod, unsigned reg, unsigned other) {
    return mod << 6 | (reg & 7) << 3 | (other & 7);
}

}  // namespace

X86Assembler::X86Assembler(std::span<std::byte> buffer, std::uint32_t word)
    : Assembler(word == 8 ? wide : narrow, buffer) {}

void X86Assembler::emit(std::initializer_list<unsigned> bytes) {
    for (const unsigned byte : bytes) put(byte, 1);
}

void X86Assembler::start(Form form, unsigned reg, unsigned other) {
    if (form.prefix != 0) emit({form.prefix});
    const unsigned rex = (form.wide && is_64() ? 8U : 0U) | (reg >> 3) << 2 | other >> 3;
    if (rex != 0 || form.byte_register) is_64() ? emit({0x40 | rex}) : give_up();
    if (form.opcode > 0xff) emit({0x0f});
    emit({form.opcode});
}

void X86Assembler::start_wide_vector(unsigned opcode, unsigned reg, unsigned other, std::uint32_t size) {
    // VEX and EVEX keep the registers' high bits inverted.
    const unsigned high_bits = ~((reg >> 3) << 7 | (other >> 3) << 5) & 0xe0;
    size == 32 ? emit({0xc4, high_bits | 0x01, 0x7c, opcode}) : emit({0x62, high_bits | 0x11, 0x7c, 0x48, opcode});
}

void X86Assembler::operand(unsigned reg, Memory memory, bool allows_short_offset) {
    // With mod 0, the numbers of bp and r13 mean "no base".
    const bool has_offset = memory.offset != 0 || (memory.base & 7) == x86::bp;
    const bool is_short = allows_short_offset && fits_a_byte(memory.offset);
    emit({mod_rm(!has_offset ? 0 : is_short ? 1 : 2, reg, memory.base)});
    if ((memory.base & 7) == x86::sp) emit({0x24});
    if (has_offset) put(static_cast<std::uint32_t>(memory.offset), is_short ? 1 : 4);
}

void X86Assembler::encode(Form form, unsigned reg, Memory memory) {
    start(form, reg, memory.base);
    operand(reg, memory);
}

void X86Assembler::encode(Form form, unsigned reg, unsigned other) {
    start(form, reg, other);
    emit({mod_rm(3, reg, other)});
}

void X86Assembler::encode_immediate(unsigned operation, Gpr reg, std::int32_t value) {
    const bool is_short = fits_a_byte(value);
    encode(is_short ? Form{0x83, true} : Form{0x81, true}, operation, reg);
    put(static_cast<std::uint32_t>(value), is_short ? 1 : 4);
}

X86Assembler::Form X86Assembler::load_form(std::uint32_t size, Extension extension) const {
    const bool is_signed = extension == Extension::sign;
    if (size == processor.word) return {0x8b, true};
    if (size == 4) return is_signed ? Form{0x63, true} : Form{0x8b};
    if (size == 2) return is_signed ? Form{0x0fbf, true} : Form{0x0fb7};
    return is_signed ? Form{0x0fbe, true} : Form{0x0fb6};
}

void X86Assembler::load(Gpr to, Memory from, std::uint32_t size, Extension extension) {
    encode(load_form(size, extension), to, from);
}

void X86Assembler::store(Memory to, Gpr from, std::uint32_t size) {
    if (size == 1) return encode({.opcode = 0x88, .byte_register = from >= x86::sp}, from, to);
    encode({0x89, size == 8, static_cast<std::uint8_t>(size == 2 ? 0x66 : 0)}, from, to);
}

void X86Assembler::extend(Gpr to, Gpr from, std::uint32_t size, Extension extension) {
    Form form = load_form(size, extension);
    form.byte_register = size == 1 && from >= x86::sp;
    encode(form, to, from);
}

void X86Assembler::address(Gpr to, Memory of) {
    if (of.offset != 0) return encode({0x8d, true}, to, of);
    if (to != of.base) encode({0x8b, true}, to, of.base);
}

void X86Assembler::set(Gpr to, std::uint32_t value) {
    if (value == 0) return encode({0x31}, to, to);
    start({static_cast<std::uint16_t>(0xb8 + (to & 7))}, 0, to);
    put(value, 4);
}

void X86Assembler::add(Gpr to, Memory word) { encode({0x03, true}, to, word); }

void X86Assembler::shift_left(Gpr reg, std::uint32_t bits) {
    encode({0xc1, true}, 4, reg);
    emit({bits});
}

void X86Assembler::shift_right(Gpr reg, std::uint32_t bits) {
    encode({0xc1, true}, 5, reg);
    emit({bits});
}

void X86Assembler::bitwise_or(Gpr to, Gpr from) { encode({0x0b, true}, to, from); }

std::uint32_t X86Assembler::vector_size_for(Register reg, std::uint32_t size) const {
    if (reg.bank == Bank::mmx) return 8;
    return reg.bank == Bank::x87 ? size : std::max(std::bit_ceil(size), 4U);
}

void X86Assembler::encode_vector(bool is_store, Register reg, Memory memory, std::uint32_t size) {
    if (reg.bank == Bank::mmx) return encode(is_store ? Form{0x0f7f} : Form{0x0f6f}, reg.number, memory);
    if (reg.bank == Bank::x87) {
        if (size > 8) return encode({0xdb}, is_store ? 7 : 5, memory);
        return encode(size == 4 ? Form{0xd9} : Form{0xdd}, is_store ? 3 : 0, memory);
    }
    const auto opcode = static_cast<std::uint16_t>(is_store ? 0x0f11 : 0x0f10);
    if (size == 16) return encode({opcode}, reg.number, memory);
    if (size < 16)
        return encode({opcode, false, static_cast<std::uint8_t>(size == 4 ? 0xf3 : 0xf2)}, reg.number, memory);
    start_wide_vector(opcode, reg.number, memory.base, size);
    // EVEX scales a short offset by the operand's size.
    operand(reg.number, memory, size == 32);
}

void X86Assembler::load_vector(Register to, Memory from, std::uint32_t size) { encode_vector(false, to, from, size); }
void X86Assembler::store_vector(Memory to, Register from, std::uint32_t size) { encode_vector(true, from, to, size); }

void X86Assembler::move_vector(Register to, Register from) {
    if (to.width <= 16) return encode({0x0f28}, to.number, from.number);
    start_wide_vector(0x28, to.number, from.number, to.width);
    emit({mod_rm(3, to.number, from.number)});
}

void X86Assembler::join_words(Register low, Register high) { encode({0x0f14}, low.number, high.number); }

void X86Assembler::settle_vectors(std::uint32_t widest, bool used_mmx) {
    if (widest > 16) emit({0xc5, 0xf8, 0x77});
    if (used_mmx) emit({0x0f, 0x77});
}

void X86Assembler::land(bool from_trampoline) {
    // A 32-bit trampoline jumps with `notrack`, because its frame is made by then.
    if (is_64() || !from_trampoline) emit({0xf3, 0x0f, 0x1e, is_64() ? 0xfaU : 0xfbU});
}

void X86Assembler::enter(bool from_trampoline) {
    if (from_trampoline && !is_64()) return load(x86::ax, {x86::bp, -4}, 4, {});
    emit({0x50 + x86::bp});
    address(x86::bp, {x86::sp});
}

void X86Assembler::leave(std::uint32_t pops) {
    if (pops > 0xffff) return give_up();
    emit({0xc9, pops == 0 ? 0xc3U : 0xc2U});
    if (pops != 0) put(pops, 2);
    if (const std::optional<Detour> detour = std::exchange(detour_, std::nullopt); detour && !code().empty()) {
        put_at(detour->from - 4, static_cast<std::uint32_t>(position() - detour->from), 4);
        drop_frame();
        jump(detour->way_out);
    }
}

void X86Assembler::check_port(Memory leading, PortCheck check) {
    if (!is_64()) return give_up();
    load(x86::ax, leading, 8, {});
    load(x86::ax, {x86::ax, check.in_leading}, 4, {});
    encode({0x3b}, x86::ax, Memory{x86::r11, check.in_port});  // cmp
    emit({0x0f, 0x85, 0, 0, 0, 0});                            // jne
    detour_ = {position(), {x86::r11, check.way_out}};
}

void X86Assembler::drop_frame() { emit({0xc9}); }

void X86Assembler::align_stack(std::uint32_t align) { encode_immediate(4, x86::sp, -static_cast<std::int32_t>(align)); }

void X86Assembler::call(Gpr target) { encode({0xff}, 2, target); }
void X86Assembler::call(Memory target) { encode({0xff}, 2, target); }
void X86Assembler::jump(Gpr target) { encode({0xff}, 4, target); }
void X86Assembler::jump(Memory target) { encode({0xff}, 4, target); }

void X86Assembler::enter_relay(Gpr target) {
    // A call to the next instruction is not on a shadow stack. The addition takes 4 bytes and the jump 2, with no
    // prefix.
    emit({0xe8, 0, 0, 0, 0});
    encode({0x83, true}, 0, Memory{x86::sp});
    emit({6U + (is_64() ? 1U : 0U) + (target >= 8 ? 1U : 0U)});
    jump(target);
    land(false);
}

void X86Assembler::call_symbol() { emit({0xe8, 0, 0, 0, 0}); }
void X86Assembler::jump_symbol() { emit({0xe9, 0, 0, 0, 0}); }

void X86Assembler::loop(Gpr counter, std::size_t target) {
    encode_immediate(5, counter, 1);
    const auto distance = static_cast<std::int32_t>(target - position());
    if (fits_a_byte(distance - 2)) return emit({0x75, static_cast<unsigned>(distance - 2)});
    emit({0x0f, 0x85});
    put(static_cast<std::uint32_t>(distance - 6), 4);
}

}  // namespace convoke::isa
