#pragma once

#include "isa/stubs/mover.hpp"

namespace convoke::isa {

/// The outgoing half of calls, batches and adapters, which differ in where the values come from.
class Sender : public Mover {
protected:
    Sender(const Setting& setting, const Recipe& entered_as, bool has_record, const Recipe& called_as)
        : Mover(setting, entered_as, has_record), callee(called_as) {}
    ~Sender() = default;

    /// Where the value of `move` lies, perhaps by way of `pointer`.
    virtual Memory locate(const Move& move, Temporary& pointer) = 0;
    /// Whether `send_directly` sees to this move.
    [[nodiscard]] virtual bool is_direct(const Move& /*move*/) const { return false; }
    /// Whether a tail call finds it on the stack already.
    [[nodiscard]] virtual bool stays(const Move& /*move*/) { return false; }
    /// Runs once the frame is filled, and before any register is.
    virtual void send_directly() {}

    /// Comes first, because it reserves the arguments' area.
    void start_frame();
    /// Moves a word to where sending the arguments does not destroy it.
    Operand keep(Operand operand, bool wants_register);
    /// The same, so that it outlasts the call too.
    Operand keep_in_frame(Operand operand);

    /// Where an indirect result goes: what a pointer leads to, or a place in the frame.
    struct ResultRoom {
        Operand pointer{};
        bool is_address = false;
    };
    /// Sends every argument, and makes the call. `released` are registers that only `locate` needed.
    void send_and_call(Operand function, ResultRoom result, std::uint32_t released, bool may_be_last);
    /// Follows the call. `uses_frame` says that the subclass goes on to use what it has reserved.
    void resume(bool uses_frame);
    void settle_vectors(const Recipe& recipe);

    const Recipe& callee;

private:
    [[nodiscard]] bool loses_frame_pointer() const;
    void fill_frame(const Move& move);
    void fill_register(const Move& move);
    void send_result_pointer(ResultRoom result);
    Operand dispatch(Operand function);

    Memory frame_pointer_slot_{};
};

}  // namespace convoke::isa
