#include "isa/stubs/mover.hpp"

#include <bit>

namespace convoke::isa {
namespace {

constexpr std::uint32_t vector_bytes = 16;
/// A longer copy is a loop.
constexpr std::uint32_t most_unrolled_steps = 16;
constexpr std::uint32_t steps_in_a_loop = 4;

constexpr std::uint32_t lowest_bit(std::uint32_t bits) { return bits & -bits; }

}  // namespace

void Mover::load_word(Gpr to, Operand from) {
    from.is_register ? code.address(to, from.place) : code.load(to, from.place, word, {});
}

Gpr Mover::in_register(Operand operand, Temporary& temporary) {
    if (operand.is_register) return operand.place.base;
    load_word(temporary, operand);
    return temporary;
}

void Mover::store_word(Memory to, Operand from) {
    Temporary carrier(*this);
    code.store(to, in_register(from, carrier), word);
}

void Mover::store_address(Memory to, Memory of) {
    if (of.offset == 0 && of.base != processor.stack_pointer) return code.store(to, of.base, word);
    Temporary carrier(*this);
    code.address(carrier, of);
    code.store(to, carrier, word);
}

std::uint32_t Mover::unit_of(const Move& move) const {
    return processor.needs_alignment ? lowest_bit(move.value_align | move.offset | word) : word;
}

void Mover::copy_unrolled(Memory to, Memory from, std::uint32_t size, const Move& move) {
    // A 32-bit caller pushes a small struct word by word, and a wider load would stall behind that.
    const bool was_pushed = word == 4 && from.base == processor.frame_pointer && size <= most_unrolled_steps * word;
    const std::optional<Register> vector = was_pushed ? std::nullopt : spare_vector();
    Temporary carrier(*this, size % 2 != 0 ? processor.byte_registers : ~0U);
    for (std::uint32_t done = 0, part = 0; done < size; done += part) {
        part = std::bit_floor(std::min(size - done, vector_bytes));
        // A double that was stored in halves would stall the load that follows.
        if (vector && (part == vector_bytes || (part > word && move.is_floating))) {
            code.load_vector(*vector, from + done, part);
            code.store_vector(to + done, *vector, part);
        } else {
            part = std::min(part, unit_of(move));
            code.load(carrier, from + done, part, {});
            code.store(to + done, carrier, part);
        }
    }
}

bool Mover::may_come_in_halves(const Move& move) const {
    return word == 4 && processor.copy_vectors != 0 && move.is_floating && move.size == 8 && !is_listing();
}

bool Mover::copy_halves(Memory to, Memory from) {
    const std::optional<Register> low = spare_vector();
    if (!low) return false;
    occupy(*low);
    const std::optional<Register> high = spare_vector();
    vacate(*low);
    if (!high) return false;
    code.load_vector(*low, from, word);
    code.load_vector(*high, from + word, word);
    code.join_words(*low, *high);
    code.store_vector(to, *low, 2 * word);
    return true;
}

void Mover::copy(Memory to, Memory from, const Move& move) {
    if (to == from) return;
    if (from.base == processor.frame_pointer && may_come_in_halves(move) && copy_halves(to, from)) return;
    const std::uint32_t step = spare_vector() ? vector_bytes : unit_of(move);
    if (move.size <= most_unrolled_steps * step) return copy_unrolled(to, from, move.size, move);

    const std::uint32_t stride = steps_in_a_loop * step;
    Temporary source(*this);
    Temporary destination(*this);
    {
        // Taken first, so that it can carry an odd last byte afterwards.
        Temporary count(*this, move.size % 2 != 0 ? processor.byte_registers : ~0U);
        code.set(count, move.size / stride);
        code.address(source, from);
        code.address(destination, to);
        const std::size_t top = code.position();
        copy_unrolled({destination}, {source}, stride, move);
        code.address(source, Memory{source} + stride);
        code.address(destination, Memory{destination} + stride);
        code.loop(count, top);
    }
    copy_unrolled({destination}, {source}, move.size % stride, move);
}

void Mover::load_bytes(Gpr to, Memory from, const Move& move) {
    // Where alignment does not matter, two overlapping loads cover 3, 5, 6 or 7 bytes.
    const std::uint32_t part =
        processor.needs_alignment ? lowest_bit(unit_of(move) | move.size) : std::bit_floor(move.size);
    if (part == move.size) return code.load(to, from, part, move.extension);
    Temporary upper(*this);
    Temporary middle(*this);
    std::uint32_t start = move.size - part;
    code.load(upper, from + start, part, {});
    for (; start > part; start -= part) {
        code.shift_left(upper, 8 * part);
        code.load(middle, from + (start - part), part, {});
        code.bitwise_or(upper, middle);
    }
    code.shift_left(upper, 8 * start);
    code.load(to, from, part, {});
    code.bitwise_or(to, upper);
}

bool Mover::needs_staging(const Move& move) const {
    return code.vector_size_for(move.reg, move.size) != move.size || unit_of(move) < std::min(move.size, word);
}

void Mover::scatter(Move move, Memory from) {
    if (move.is_half_padding) move.size /= 2;
    from = from + move.offset;
    overwrite(move.reg);
    if (move.reg.bank == Bank::integer) return load_bytes(move.reg.number, from, move);
    if (!needs_staging(move)) return code.load_vector(move.reg, from, move.size);

    const std::uint32_t size = code.vector_size_for(move.reg, move.size);
    const Memory stage = reserve({std::max(size, word), word});
    if (size <= word) {
        // In one store, which the load can take its bytes from without waiting.
        Temporary carrier(*this);
        load_bytes(carrier, from, move);
        code.store(stage, carrier, word);
    } else {
        copy(stage, from, move);
    }
    code.load_vector(move.reg, stage, size);
}

void Mover::gather(const Move& move, Memory to) {
    to = to + move.offset;
    if (move.reg.bank != Bank::integer) {
        if (!needs_staging(move)) return code.store_vector(to, move.reg, move.size);
        const std::uint32_t size = code.vector_size_for(move.reg, move.size);
        const Memory stage = reserve({size, word});
        code.store_vector(stage, move.reg, size);
        return copy(to, stage, move);
    }
    Temporary carrier(*this, processor.byte_registers);
    Gpr from = move.reg.number;
    if (move.size % 2 != 0 && (processor.byte_registers & bit(from)) == 0) {
        code.address(carrier, {from});
        from = carrier;
    }
    for (std::uint32_t done = 0, part = 0; done < move.size; done += part) {
        if (done != 0) {
            overwrite({Bank::integer, from});
            code.shift_right(from, 8 * part);
        }
        part = std::min(std::bit_floor(move.size - done), unit_of(move));
        code.store(to + done, from, part);
    }
}

void Mover::gather_home(Move move, Memory home) {
    if (move.owns_word && move.reg.bank != Bank::x87) move.size = std::max(move.size, word);
    move.value_align = std::max(move.value_align, word);
    gather(move, home);
}

void Mover::send_result(Memory from) {
    note(Purpose::send_result);
    // Backwards, because the x87 registers are a stack.
    for (std::size_t i = entry.result.count; i-- > 0;) {
        Move move = entry.result.storage[i];
        move.value_align = std::max(move.value_align, word);
        if (move.reg.bank != Bank::integer) scatter(move, from);
    }
    for (const Move& move : entry.result.moves()) {
        if (move.reg.bank == Bank::integer) scatter(move, from);
    }
}

void Mover::receive_result(const Recipe& callee, Memory to) {
    for (Move move : callee.result.moves()) {
        if (callee.client.widens_result && move.extension != Extension::none) {
            code.extend(move.reg.number, move.reg.number, move.size, move.extension);
            move.size = move.value_align = word;
        }
        gather(move, to);
        vacate(move.reg);
    }
}

}  // namespace convoke::isa
