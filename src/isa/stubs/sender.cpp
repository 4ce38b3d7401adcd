#include "isa/stubs/sender.hpp"

#include <bit>

namespace convoke::isa {

void Sender::start_frame() {
    reserve(callee.caller);
    note(Purpose::keep);
    check_places(callee);
    if (!loses_frame_pointer()) return;
    frame_pointer_slot_ = reserve_word();
    code.store(frame_pointer_slot_, processor.frame_pointer, word);
}

bool Sender::loses_frame_pointer() const {
    return ((callee.integers_in | ~callee.preserved.integer) & bit(processor.frame_pointer)) != 0;
}

Operand Sender::keep(Operand operand, bool wants_register) {
    if (operand.is_register ? (callee.integers_in & bit(operand.place.base)) == 0 : !wants_register) return operand;
    const std::uint32_t choice = spare() & ~callee.integers_in;
    // Filling the frame takes two registers: a pointer, and a carrier.
    if (choice == 0 || std::popcount(spare()) + int{operand.is_register} <= 2) return keep_in_frame(operand);
    const Gpr reg = take(std::bit_floor(choice));
    load_word(reg, operand);
    if (operand.is_register) free(operand.place.base);
    return Operand::in(reg);
}

Operand Sender::keep_in_frame(Operand operand) {
    if (!operand.is_register) return operand;
    const Memory slot = reserve_word();
    store_word(slot, operand);
    free(operand.place.base);
    return {slot};
}

void Sender::fill_frame(const Move& move) {
    const Memory frame{processor.stack_pointer};
    if (move.action == Action::construct) return code.give_up();
    if (move.action == Action::nothing || (move.reg && move.action != Action::address) || is_direct(move) ||
        stays(move))
        return;
    note(Purpose::send_argument, move.argument);
    {
        Temporary pointer(*this);
        const Memory value = locate(move, pointer);
        if (move.action == Action::object) return store_address(frame + move.stack, value);
        if (move.action == Action::address) {
            copy(frame + move.home, value, move);
        } else if (move.extension == Extension::none) {
            return copy(frame + move.stack, value + move.offset, move);
        } else {
            code.load(pointer, value, move.size, move.extension);
            return code.store(frame + move.stack, pointer, word);
        }
    }
    if (!move.reg) store_address(frame + move.stack, frame + move.home);
}

void Sender::fill_register(const Move& move) {
    if (is_direct(move)) return;
    note(Purpose::send_argument, move.argument);
    overwrite(move.reg);
    if (move.action == Action::address)
        return code.address(move.reg.number, Memory{processor.stack_pointer} + move.home);
    Temporary pointer = move.reg.bank == Bank::integer ? Temporary(*this, move.reg) : Temporary(*this);
    const Memory value = locate(move, pointer);
    move.action == Action::object ? code.address(move.reg.number, value) : scatter(move, value);
}

void Sender::send_result_pointer(ResultRoom result) {
    const Move& move = callee.result.storage[0];
    const Memory slot = Memory{processor.stack_pointer} + move.stack;
    note(Purpose::send_result_pointer);
    if (!move.reg)
        return result.is_address ? store_address(slot, result.pointer.place) : store_word(slot, result.pointer);
    overwrite(move.reg);
    result.is_address ? code.address(move.reg.number, result.pointer.place)
                      : load_word(move.reg.number, result.pointer);
}

/// Adjusts `this` where it has been sent, and returns the function to call.
Operand Sender::dispatch(Operand function) {
    const auto [this_offset, slot] = callee.dispatch;
    const Move& move = callee.arguments.front();
    const Operand sent =
        move.reg ? Operand::in(move.reg.number) : Operand{Memory{processor.stack_pointer} + move.stack};
    note(Purpose::dispatch);
    Temporary carrier(*this);
    const Gpr object = in_register(sent, carrier);
    code.address(object, {object, this_offset});
    if (!move.reg && this_offset != 0) code.store(sent.place, object, word);
    if (!slot) return function;
    code.load(carrier, {object}, word, {});
    return {Memory{carrier} + *slot * word};
}

void Sender::send_and_call(Operand function, ResultRoom result, std::uint32_t released, bool may_be_last) {
    const auto is_last = [&](const Move& move) { return set_of(move.reg).integer == bit(processor.frame_pointer); };
    if (loses_frame_pointer() && !is_listing() && !function.is_register) {
        const Memory slot = reserve_word();
        store_word(slot, function);
        function = {slot};
    }
    // Memory first, while the argument registers are free to carry it.
    for (const Move& move : callee.arguments) {
        fill_frame(move);
        may_be_last = may_be_last && (move.reg || move.action == Action::nothing || stays(move));
    }
    const bool has_pointer = callee.result.is_indirect();
    if (has_pointer && !callee.result.storage[0].reg && !stays(callee.result.storage[0])) {
        send_result_pointer(result);
        may_be_last = false;
    }
    send_directly();
    for (const Move& move : callee.arguments) {
        if (move.reg && move.reg.bank != Bank::integer) fill_register(move);
    }
    for (const Move& move : callee.arguments) {
        if (move.reg.bank == Bank::integer && !is_last(move)) fill_register(move);
    }
    if (has_pointer && callee.result.storage[0].reg) send_result_pointer(result);
    if (callee.constant_register) {
        note(Purpose::send_constant);
        overwrite(callee.constant_register);
        code.set(callee.constant_register.number, callee.constant);
    }
    for (const Move& move : callee.arguments) {
        if (is_last(move)) fill_register(move);
    }
    busy_.integer &= ~released | callee.integers_in;
    if (!callee.dispatch.is_plain()) function = dispatch(function);
    call(function, callee, may_be_last && callee.mmx_use == 0);
}

void Sender::resume(bool uses_frame) {
    note(Purpose::receive_result);
    const bool may_stage = callee.result.is_direct() && callee.vector_width != 0;
    if (uses_frame || may_stage || loses_frame_pointer()) undo_pops(callee);
    if (loses_frame_pointer()) load_word(processor.frame_pointer, {frame_pointer_slot_});
}

void Sender::settle_vectors(const Recipe& recipe) { code.settle_vectors(recipe.vector_width, recipe.mmx_use != 0); }

}  // namespace convoke::isa
