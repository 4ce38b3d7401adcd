// A value goes straight from its registers to its new places if both sides cut it alike, and else by way
// of its home.

#include <algorithm>

#include "isa/stubs/sender.hpp"

namespace convoke::isa {
namespace {

/// The moves of one argument.
std::span<const Move> moves_of(const Recipe& recipe, std::uint32_t argument) {
    return std::ranges::equal_range(recipe.arguments, argument, {}, &Move::argument);
}

bool overlap(RegisterSet a, RegisterSet b) { return (a.integer & b.integer) != 0 || (a.vector & b.vector) != 0; }

class AdapterWriter final : public Sender {
public:
    AdapterWriter(const Setting& setting, const Recipe& caller, const Recipe& called_as, const AdapterLayout& layout,
                  bool hopes_to_jump)
        : Sender(setting, caller, true, called_as), layout_(layout), hopes_to_jump_(hopes_to_jump) {
        for (std::uint32_t argument = 0; argument < callee.argument_count; ++argument) {
            if (!is_bound(argument)) find_transfers(moves_of(entry, source_of(argument)), moves_of(callee, argument));
        }
        while (!order_transfers()) {
        }
    }

private:
    /// One piece that never touches its home.
    struct Transfer {
        const Move* from;
        const Move* to;
    };

    [[nodiscard]] bool is_bound(std::uint32_t argument) const {
        return !layout_.bound.empty() && layout_.bound[argument] != 0;
    }

    /// The caller's argument for one of the callee's. Questions come in rising runs, so it counts on from the last.
    std::uint32_t source_of(std::uint32_t argument) {
        if (argument < counted_) counted_ = bound_before_ = 0;
        for (; counted_ < argument; ++counted_) bound_before_ += is_bound(counted_) ? 1U : 0U;
        return argument - bound_before_;
    }

    [[nodiscard]] bool can_transfer(const Move& from, const Move& to) const {
        const bool is_alike = from.passes_address()
                                  ? from.action == to.action
                                  : !to.passes_address() && from.offset == to.offset && from.size == to.size;
        if (!is_alike || from.is_spare || !incoming(from).is_register) return false;
        if (from.reg.bank == Bank::integer) {
            const bool is_addressable = to.size != 1 || (processor.byte_registers & bit(from.reg.number)) != 0;
            const bool takes_word = to.passes_address() || to.size == word || to.extension != Extension::none;
            return is_addressable && (to.reg ? to.reg.bank == Bank::integer && !came_in_frame_pointer(to) : takes_word);
        }
        if (from.reg.bank != Bank::vector) return false;
        if (!to.reg) return code.vector_size_for(from.reg, from.size) == from.size && !processor.needs_alignment;
        return to.reg.bank == Bank::vector && to.reg.width == from.reg.width;
    }

    void find_transfers(std::span<const Move> from, std::span<const Move> to) {
        const auto can = [&](const Move& a, const Move& b) { return can_transfer(a, b); };
        if (count_ + from.size() > transfers_.size() || !std::ranges::equal(from, to, can)) return;
        for (std::size_t i = 0; i < from.size(); ++i) transfers_[count_++] = {&from[i], &to[i]};
    }

    [[nodiscard]] std::span<const Transfer> transfers() const { return {transfers_.data(), count_}; }

    /// Puts each transfer before any that overwrites its source. In a cycle it drops one value, and says no.
    bool order_transfers() {
        const auto end = transfers_.begin() + count_;
        for (auto next = transfers_.begin(); next != end; ++next) {
            const auto is_ready = [&](const Transfer& one) {
                return one.from->reg == one.to->reg || std::none_of(next, end, [&](const Transfer& other) {
                           return &other != &one && overlap(set_of(one.to->reg), set_of(other.from->reg));
                       });
            };
            const auto ready = std::find_if(next, end, is_ready);
            if (ready == end) {
                const std::uint32_t dropped = next->to->argument;
                const auto is_dropped = [&](const Transfer& one) { return one.to->argument == dropped; };
                count_ =
                    static_cast<std::uint8_t>(std::remove_if(transfers_.begin(), end, is_dropped) - transfers_.begin());
                return false;
            }
            std::iter_swap(next, ready);
        }
        return true;
    }

    [[nodiscard]] bool is_direct(const Move& move) const override {
        return std::ranges::any_of(transfers(),
                                   [&](const Transfer& one) { return one.to == &move || one.from == &move; });
    }

    [[nodiscard]] bool stays(const Move& move) override {
        const bool is_result = &move == callee.result.storage.data();
        if (!hopes_to_jump_ || move.reg || (!is_result && is_bound(move.argument))) return false;
        if (!is_result && move.argument == 0 && !callee.dispatch.is_plain()) return false;
        const std::span<const Move> given =
            is_result ? entry.result.moves() : moves_of(entry, source_of(move.argument));
        if (given.size() != 1) return false;
        const Move& from = given.front();
        return !from.reg && from.stack == move.stack && from.action == move.action && from.size == move.size &&
               (from.must_extend || !move.must_extend);
    }

    Memory homes() { return homes_ ? *homes_ : *(homes_ = reserve(entry.callee)); }

    /// Gathering a value where the callee wants it saves a copy, which would wait for the pieces' stores.
    Memory home_for(const Move& from, const Move& to) {
        const Memory frame{processor.stack_pointer};
        if (to.action == Action::address) return frame + to.home;
        const bool is_words = !to.reg && to.size == to.value_size && to.size % word == 0 && to.stack % word == 0;
        return is_words && !to.passes_address() ? frame + to.stack : homes() + from.home;
    }

    /// Receives the pieces that came in registers, or else the others of values that came in several.
    void receive_all(bool in_registers) {
        for (const Move& to : callee.arguments) {
            if (!to.starts_value || is_bound(to.argument)) continue;
            const std::span<const Move> given = moves_of(entry, source_of(to.argument));
            for (const Move& from : given) {
                if (incoming(from).is_register != in_registers || is_direct(from)) continue;
                if (in_registers || given.size() > 1) receive(from, to);
            }
        }
    }

    void write_body() override {
        homes_.reset();
        start_frame();
        receive_all(true);
        if (entry.constant_register) vacate(entry.constant_register);
        const Operand pointer = keep_result_pointer();
        store_transfers();
        receive_all(false);
        if ((entry.mmx_use & mmx_arguments) != 0) code.settle_vectors(0, true);

        const Operand function = find_function();
        const bool needs_room = callee.result.is_indirect() && !entry.result.is_indirect();
        if (needs_room) room_ = reserve_result();
        send_and_call(function, needs_room ? ResultRoom{{room_}, true} : ResultRoom{pointer}, 0, is_result_alike());
        if (is_result_alike()) return resume(false);
        resume(true);
        convert_result(pointer);
    }

    void receive(const Move& move, const Move& to) {
        note(Purpose::receive_argument, move.argument);
        if (move.passes_address()) {
            store_word(homes() + move.argument * word, incoming(move));
        } else if (!move.is_spare) {
            const Memory home = home_for(move, to);
            incoming(move).is_register ? gather_home(move, home) : copy(home + move.offset, incoming_stack(move), move);
        }
        if (move.reg.bank == Bank::integer) vacate(move.reg);
    }

    Operand keep_result_pointer() {
        if (!entry.result.is_indirect()) return {};
        note(Purpose::receive_result_pointer);
        const Operand pointer = incoming(entry.result.storage[0]);
        return is_result_alike() ? keep(pointer, false) : keep_in_frame(pointer);
    }

    Operand find_function() {
        if (is_listing()) return {};
        note(Purpose::keep);
        record_ = keep(record(), true);
        if (record_.is_register) return {record_.place + layout_.function};
        Temporary carrier(*this);
        load_word(carrier, {Memory{in_register(record_, carrier)} + layout_.function});
        const Memory slot = reserve_word();
        code.store(slot, carrier, word);
        return {slot};
    }

    void transfer(Gpr to, const Transfer& one) {
        const Move& move = *one.to;
        const Gpr from = one.from->reg.number;
        const bool is_wide = one.from->must_extend && one.from->extension == move.extension;
        move.must_extend && !is_wide ? code.extend(to, from, move.size, move.extension) : code.address(to, {from});
    }

    void store_transfers() {
        for (const Transfer& one : transfers()) {
            if (one.to->reg) continue;
            const Register from = one.from->reg;
            const Memory slot = Memory{processor.stack_pointer} + one.to->stack;
            note(Purpose::send_argument, one.to->argument);
            if (from.bank == Bank::vector) {
                code.store_vector(slot, from, one.to->size);
            } else {
                if (one.to->must_extend) overwrite(from);
                transfer(from.number, one);
                code.store(slot, from.number, word);
                vacate(from);
            }
        }
    }

    void send_directly() override {
        for (const Transfer& one : transfers()) {
            const Register from = one.from->reg;
            const Register to = one.to->reg;
            if (!to) continue;
            note(Purpose::send_argument, one.to->argument);
            if (from.bank == Bank::integer) vacate(from);
            from != to || one.to->must_extend ? overwrite(to) : occupy(to);
            if (from.bank == Bank::integer) {
                transfer(to.number, one);
            } else if (from != to) {
                code.move_vector(to, from);
            }
        }
    }

    Memory locate(const Move& move, Temporary& pointer) override {
        if (is_bound(move.argument)) return Memory{in_register(record_, pointer)} + layout_.bound[move.argument];
        const std::span<const Move> given = moves_of(entry, source_of(move.argument));
        const Move& first = given.front();
        const bool is_stored = incoming(first).is_register;
        if (first.passes_address()) {
            load_word(pointer, is_stored ? Operand{homes() + first.argument * word} : incoming(first));
            return {pointer};
        }
        if (is_stored || given.size() > 1 || first.action == Action::nothing)
            return home_for(first, moves_of(callee, move.argument).front());
        return {incoming_stack(first).base, incoming_stack(first).offset - static_cast<std::int32_t>(first.offset)};
    }

    /// Whether the callee leaves the result just as the caller expects it.
    [[nodiscard]] bool is_result_alike() const {
        const ResultMoves& wanted = entry.result;
        const ResultMoves& given = callee.result;
        if (callee.mmx_use != 0 && entry.mmx_use != callee.mmx_use) return false;
        if (wanted.is_indirect() || given.is_indirect()) {
            return wanted.is_indirect() == given.is_indirect() &&
                   (!wanted.returned_pointer || wanted.returned_pointer == given.returned_pointer);
        }
        return std::ranges::equal(wanted.moves(), given.moves(), [](const Move& a, const Move& b) {
            return a.reg == b.reg && a.offset == b.offset && a.size == b.size && (!a.must_extend || b.must_extend);
        });
    }

    Memory reserve_result() {
        return reserve({align_up(callee.result.size, word), std::max(callee.result.align, word)});
    }

    void convert_result(Operand pointer) {
        if (entry.result.is_indirect()) {
            if (callee.result.is_direct()) {
                Temporary carrier(*this);
                receive_result(callee, {in_register(pointer, carrier)});
            }
            settle_vectors(callee);
            if (!entry.result.returned_pointer) return;
            note(Purpose::send_result);
            overwrite(entry.result.returned_pointer);
            return load_word(entry.result.returned_pointer.number, pointer);
        }
        if (!callee.result.is_indirect()) {
            room_ = reserve_result();
            for (const Move& move : callee.result.moves()) gather_home(move, room_);
        }
        busy_ = {};
        settle_vectors(callee);
        send_result(room_);
    }

    const AdapterLayout& layout_;
    /// The code is only right if it then ends in a tail call.
    bool hopes_to_jump_;
    std::array<Transfer, 32> transfers_{};
    std::uint8_t count_ = 0;
    std::uint32_t counted_ = 0;
    std::uint32_t bound_before_ = 0;
    std::optional<Memory> homes_;
    Memory room_{};
    Operand record_;
};

}  // namespace

Code write_adapter(const Setting& setting, const Recipe& caller, const Recipe& callee, const AdapterLayout& layout) {
    AdapterWriter jumping(setting, caller, callee, layout, true);
    const Code code = jumping.write();
    return jumping.is_leaf() ? code : AdapterWriter(setting, caller, callee, layout, false).write();
}

}  // namespace convoke::isa
