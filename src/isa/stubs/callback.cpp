#include "isa/stubs/mover.hpp"

namespace convoke::isa {
namespace {

class CallbackWriter final : public Mover {
public:
    CallbackWriter(const Setting& setting, const Recipe& caller) : Mover(setting, caller, true) {}

private:
    void write_body() override {
        const Client& client = entry.client;
        if (client.check.way_out != 0) code.check_port(record().place + client.record.leading, client.check);
        reserve(plain.caller);
        homes_ = reserve(entry.callee);
        const Memory result_home = homes_ + entry.result.home;
        // Registers first, so that they are free to carry memory afterwards.
        for (const Move& move : entry.arguments) {
            if (incoming(move).is_register) receive(move);
        }
        if (entry.result.is_indirect()) {
            note(Purpose::receive_result_pointer);
            store_word(result_home, incoming(entry.result.storage[0]));
        }
        busy_ = {busy_.integer & ~entry.integers_in};
        code.settle_vectors(entry.vector_width, (entry.mmx_use & mmx_arguments) != 0);
        for (const Move& move : entry.arguments) {
            if (!incoming(move).is_register) receive(move);
            if (!move.starts_value || move.passes_address()) continue;
            note(Purpose::list_argument, move.argument);
            store_address(homes_ + move.argument * word, move.is_used_in_place() ? place_of(move) : homes_ + move.home);
        }

        call_handler(result_home);

        const Register returned = entry.result.returned_pointer;
        if (!entry.result.is_indirect()) return send_result(result_home);
        if (!returned) return;
        note(Purpose::send_result);
        overwrite(returned);
        load_word(returned.number, {result_home});
    }

    Memory place_of(const Move& move) {
        // Many stalls overlap, and then cost less than the copies.
        constexpr std::uint32_t most_arguments = 6;
        if (!may_come_in_halves(move) || entry.argument_count > most_arguments) return incoming_stack(move);
        const Memory joined = reserve({move.size, move.size});
        copy(joined, incoming_stack(move), move);
        return joined;
    }

    void receive(const Move& move) {
        note(Purpose::receive_argument, move.argument);
        if (move.passes_address()) {
            store_word(homes_ + move.argument * word, incoming(move));
        } else if (move.action == Action::piece && !move.is_spare) {
            const Memory home = homes_ + move.home;
            incoming(move).is_register ? gather_home(move, home) : copy(home + move.offset, incoming_stack(move), move);
        }
    }

    void call_handler(Memory result_home) {
        note(Purpose::prepare_handler);
        const RecordLayout& layout = entry.client.record;
        Temporary carrier(*this, ~plain.integers_in);
        const Memory fields{is_listing() ? Gpr{} : in_register(record(), carrier)};
        const Move* next = plain.arguments.data();
        const auto pass = [&](Memory place, bool is_address) {
            const Move& move = *next++;
            const Memory slot = Memory{processor.stack_pointer} + move.stack;
            if (!move.reg) return is_address ? store_address(slot, place) : store_word(slot, {place});
            overwrite(move.reg);
            is_address ? code.address(move.reg.number, place) : load_word(move.reg.number, {place});
        };
        if (layout.leading != 0) pass(fields + layout.leading, false);
        pass(result_home, !entry.result.is_indirect());
        pass(homes_, true);
        if (!is_listing()) pass(fields + layout.user, false);
        call({fields + layout.handler}, plain);
    }

    Memory homes_{};
};

}  // namespace

Code write_callback(const Setting& setting, const Recipe& caller) { return CallbackWriter(setting, caller).write(); }

}  // namespace convoke::isa
