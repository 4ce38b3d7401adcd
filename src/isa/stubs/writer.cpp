#include "isa/stubs/writer.hpp"

#include <bit>

namespace convoke::isa {
namespace {

constexpr std::uint32_t page = 4096;

constexpr Type nothing{};
constexpr Type pointers[] = {scalar_type(Kind::pointer, 4, 4), scalar_type(Kind::pointer, 8, 8)};

Memory below(Gpr base, std::uint32_t bytes) { return {base, -static_cast<std::int32_t>(bytes)}; }

}  // namespace

Signature plain_signature(std::uint32_t word) {
    static constexpr const Type* narrow[] = {&pointers[0], &pointers[0], &pointers[0], &pointers[0]};
    static constexpr const Type* wide[] = {&pointers[1], &pointers[1], &pointers[1], &pointers[1]};
    return {.result = &nothing, .params = word == 4 ? narrow : wide, .named_count = 4};
}

StubWriter::StubWriter(const Setting& setting, const Recipe& entered_as, bool has_record)
    : code(setting.code),
      processor(code.processor),
      word(processor.word),
      plain(setting.plain),
      entry(entered_as),
      listener_(setting.listener),
      calls_through_register_(setting.calls_through_register),
      relays_(setting.relays),
      has_record_(has_record && !is_listing()),
      record_register_(entry.client.enters_quickly ? Gpr{0} : processor.record) {}

Code StubWriter::write() {
    // Each pass may only learn one thing: the frame, then a register to probe it with, then its slot; and a
    // relay's register.
    for (int pass = 0; pass < 6; ++pass) {
        const Needs needs = write_pass();
        if (needs == granted_ || code.code().empty()) return {code.code(), shape()};
        granted_ = needs;
    }
    return {};
}

StubWriter::Needs StubWriter::write_pass() {
    code.rewind();
    frame_ = {};
    changed_ = {};
    tail_frame_.reset();
    busy_ = {entry.integers_in};
    for (const Move& move : entry.arguments) occupy(move.reg);
    if (has_record_ && record_register_) busy_.integer |= bit(*record_register_);
    check_places(entry);

    note(Purpose::enter);
    const bool from_trampoline = has_record_ && !entry.client.enters_quickly;
    code.land(from_trampoline);
    if (has_frame()) code.enter(from_trampoline);
    if (!granted_.is_leaf) allocate();
    write_body();
    if (!granted_.is_leaf) {
        note(Purpose::restore);
        move_saved(Saves::load);
        note(Purpose::leave);
        code.leave(entry.callee_pops);
    }
    const RegisterSet saved{changed_.integer & nameable() & ~entry.scratch.integer,
                            changed_.vector & ~entry.scratch.vector &
                                (entry.preserved.vector | plain.scratch.vector | plain.preserved.vector)};
    return {frame_, saved, tail_frame_ == frame_ && saved == RegisterSet{}};
}

/// The integer registers, other than the frame pointer, that may hold a value of a convention's.
std::uint32_t StubWriter::nameable() const {
    return processor.temporaries | (processor.platform_registers & plain.scratch.integer);
}

void StubWriter::check_places(const Recipe& recipe) {
    const std::uint32_t named = (recipe.integers_in & ~bit(processor.frame_pointer)) | recipe.integers_out;
    if ((named & ~nameable()) != 0) code.give_up();
}

/// The registers that an unwinder gives back to whoever catches an exception.
RegisterSet StubWriter::unwound() const {
    return {plain.preserved.integer & ~bit(processor.frame_pointer), plain.preserved.vector};
}

Shape StubWriter::shape() const {
    if (!has_frame()) return Shape::leaf;
    const RegisterSet saved = granted_.saved;
    const bool saves_any = (saved.integer & unwound().integer) != 0 || (saved.vector & unwound().vector) != 0;
    return saves_any && !is_listing() ? Shape::saving : Shape::framed;
}

std::uint32_t StubWriter::header_depth() const {
    return processor.record || is_listing() ? processor.frame_header : 2 * word;
}

/// Returns how far below the frame pointer the saved registers reach.
std::uint32_t StubWriter::move_saved(Saves direction) {
    const RegisterSet saved = granted_.saved;
    const RegisterSet described = shape() == Shape::saving ? unwound() : RegisterSet{};
    const RegisterSet others{saved.integer & ~described.integer, saved.vector & ~described.vector};
    std::uint32_t depth = header_depth() + (relays_.framed != nullptr ? 2 * word : 0);

    const auto move_bank = [&](Bank bank, std::uint32_t bits, std::uint32_t changed, std::uint32_t size) {
        for (; bits != 0; bits -= std::bit_floor(bits)) {
            const Register reg{bank, static_cast<Gpr>(31 - std::countl_zero(bits)), static_cast<std::uint8_t>(size)};
            depth = align_up(depth + size, size);
            const Memory slot = below(processor.frame_pointer, depth);
            if (direction == Saves::store) {
                bank == Bank::integer ? code.store(slot, reg.number, size) : code.store_vector(slot, reg, size);
                if (is_listing()) listener_->note_saved(reg, slot.offset);
            } else if (direction == Saves::load && (changed & bit(reg.number)) != 0) {
                bank == Bank::integer ? code.load(reg.number, slot, size, {}) : code.load_vector(reg, slot, size);
            }
        }
    };
    move_bank(Bank::integer, described.integer, saved.integer, word);
    move_bank(Bank::vector, described.vector, saved.vector, plain.preserved_vector_bytes);
    move_bank(Bank::integer, others.integer, saved.integer, word);
    move_bank(Bank::vector, others.vector & entry.preserved.vector, saved.vector, entry.preserved_vector_bytes);
    move_bank(Bank::vector, others.vector & ~entry.preserved.vector, saved.vector, processor.vector_bytes);
    return depth;
}

void StubWriter::allocate() {
    const Gpr sp = processor.stack_pointer;
    const Frame frame = granted_.frame;
    const std::uint32_t saves = align_up(std::max(move_saved(Saves::measure), least_depth), processor.stack_align);
    const std::uint32_t depth = align_up(saves + frame.size, processor.stack_align);
    const bool needs_probes = depth + frame.align >= page;
    note(Purpose::allocate);
    if (depth != 0) code.address(sp, below(processor.frame_pointer, needs_probes ? saves : depth));
    if (!needs_probes && frame.align > processor.stack_align) code.align_stack(frame.align);
    note(Purpose::save);
    move_saved(Saves::store);
    if (!needs_probes) return;

    // Go down a page at a time, so that a large frame cannot step over the stack's guard.
    note(Purpose::probe_stack);
    const Gpr pages = take();
    code.set(pages, (frame.size + frame.align) / page + 1);
    const std::size_t top = code.position();
    code.address(sp, below(sp, page));
    code.store({sp}, pages, word);
    code.loop(pages, top);
    free(pages);
    code.address(sp, below(processor.frame_pointer, depth));
    if (frame.align > processor.stack_align) code.align_stack(frame.align);
}

void StubWriter::note(Purpose purpose, std::uint32_t argument) const {
    if (is_listing()) listener_->note(code.position(), purpose, argument);
}

RegisterSet StubWriter::set_of(Register reg) const {
    if (reg.bank != Bank::vector) return {reg.bank == Bank::integer ? bit(reg.number) : 0};
    if (!processor.packs_vectors) return {0, bit(reg.number)};
    return {0, (reg.width == 16 ? 3U : 1U) << (reg.number * reg.width / 8)};
}

void StubWriter::occupy(Register reg) {
    busy_.integer |= set_of(reg).integer;
    busy_.vector |= set_of(reg).vector;
}

void StubWriter::vacate(Register reg) {
    busy_.integer &= ~set_of(reg).integer;
    busy_.vector &= ~set_of(reg).vector;
}

void StubWriter::overwrite(Register reg) {
    occupy(reg);
    changed_.integer |= set_of(reg).integer;
    changed_.vector |= set_of(reg).vector;
}

Gpr StubWriter::take(std::uint32_t allowed) {
    const std::uint32_t free_ones = processor.temporaries & allowed & ~busy_.integer;
    for (const std::uint32_t choice : {spare() & allowed, free_ones & changed_.integer, free_ones}) {
        if (choice == 0) continue;
        const auto reg = static_cast<Gpr>(std::countr_zero(choice));
        overwrite({Bank::integer, reg});
        return reg;
    }
    code.give_up();
    return 0;
}

std::optional<Register> StubWriter::spare_vector() const {
    const std::uint32_t choice = processor.copy_vectors & ~busy_.vector & entry.scratch.vector;
    if (choice == 0) return std::nullopt;
    return Register{Bank::vector, static_cast<std::uint8_t>(std::countr_zero(choice)), 16};
}

Memory StubWriter::reserve(Frame room) {
    return Memory{processor.stack_pointer} + frame_.reserve(room.size, room.align);
}

bool StubWriter::came_in_frame_pointer(const Move& move) const {
    return move.reg.bank == Bank::integer && move.reg.number == processor.frame_pointer;
}

Memory StubWriter::incoming_stack(const Move& move) const {
    if (came_in_frame_pointer(move))
        return {processor.frame_pointer, processor.arguments_from_frame - 2 * processor.word};
    if (!has_frame()) return Memory{processor.stack_pointer, processor.arguments_from_entry} + move.stack;
    return Memory{processor.frame_pointer, processor.arguments_from_frame} + move.stack;
}

Operand StubWriter::incoming(const Move& move) const {
    return move.reg && !came_in_frame_pointer(move) ? Operand::in(move.reg.number) : Operand{incoming_stack(move)};
}

Operand StubWriter::record() const {
    return record_register_ ? Operand::in(*record_register_) : Operand{below(processor.frame_pointer, 2 * word)};
}

void StubWriter::call(Operand function, const Recipe& callee, bool may_be_last) {
    // A custom convention may leave a register in neither set: its callers lose it, and its callees keep it.
    changed_.integer |= ~callee.preserved.integer;
    changed_.vector |=
        callee.scratch.vector | (~callee.preserved.vector & (plain.scratch.vector | plain.preserved.vector));
    // Win64's shadow space, which our own caller has made.
    const bool needs_only_room = callee.stack_bytes <= entry.stack_bytes && callee.callee_pops == entry.callee_pops;
    // Only `enter` puts a value that came in the frame pointer where the stub reads it.
    const bool needs_enter =
        (entry.integers_in & bit(processor.frame_pointer)) != 0 && (record_register_ || !has_record_);
    const bool is_aligned = callee.stack_align <= entry.stack_align;
    if (may_be_last && needs_only_room && is_aligned && !needs_enter)
        tail_frame_ = Frame{callee.stack_bytes, callee.caller.align};

    // A relay needs the frame pointer. So does an unwinder, which then has no use for one.
    const bool keeps_frame = (callee.preserved.integer & ~callee.integers_in & bit(processor.frame_pointer)) != 0;
    const bool is_by_symbol = is_listing() && !callee.dispatch.slot;
    note(Purpose::call, is_by_symbol && calls_through_register_ ? take(~callee.integers_in) : 0);
    if (granted_.is_leaf && has_frame()) code.drop_frame();
    if (is_by_symbol) {
        granted_.is_leaf ? code.jump_symbol() : code.call_symbol();
    } else if (relays_.framed != nullptr && !granted_.is_leaf && keeps_frame) {
        call_through_relay(function, callee);
    } else if (function.is_register) {
        granted_.is_leaf ? code.jump(function.place.base) : code.call(function.place.base);
    } else {
        granted_.is_leaf ? code.jump(function.place) : code.call(function.place);
    }
    busy_.integer &= callee.preserved.integer & ~callee.integers_in;
    busy_.vector = 0;
    if (!callee.result.is_direct()) return;
    for (const Move& move : callee.result.moves()) overwrite(move.reg);
}

void StubWriter::call_through_relay(Operand function, const Recipe& callee) {
    Temporary carrier(*this, ~callee.integers_in);
    if (!function.is_register) code.load(carrier, function.place, word, {});
    code.store(below(processor.frame_pointer, header_depth() + word),
               function.is_register ? function.place.base : Gpr{carrier}, word);
    const std::uint64_t relay =
        std::bit_cast<std::uintptr_t>(shape() == Shape::saving ? relays_.saving : relays_.framed);
    const auto low = static_cast<std::int32_t>(relay);
    code.set(carrier, static_cast<std::uint32_t>(word == 4 ? relay : (relay - static_cast<std::uint64_t>(low)) >> 32));
    if (word == 8) {
        code.shift_left(carrier, 32);
        code.address(carrier, {carrier, low});
    }
    code.enter_relay(carrier);
}

void StubWriter::undo_pops(const Recipe& callee) {
    if (callee.callee_pops != 0)
        code.address(processor.stack_pointer, below(processor.stack_pointer, callee.callee_pops));
}

}  // namespace convoke::isa
