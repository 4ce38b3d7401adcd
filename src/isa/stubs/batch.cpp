#include <bit>

#include "isa/stubs/sender.hpp"

namespace convoke::isa {
namespace {

/// Each column has a cursor and a stride in the frame. The results' column is the first. As many
/// cursors as can live in preserved registers instead do so.
class BatchWriter final : public Sender {
public:
    BatchWriter(const Setting& setting, const Recipe& called_as) : Sender(setting, setting.plain, false, called_as) {}

private:
    void write_body() override {
        const std::uint32_t end = callee.argument_count + 1;
        first_ = callee.result.count != 0 ? 0 : 1;
        start_frame();
        columns_ = reserve({2 * word * end, word});
        const Operand function = keep_in_frame(incoming(plain.arguments[1]));
        const std::uint32_t lasting =
            processor.temporaries & callee.preserved.integer & ~callee.integers_in & ~busy_.integer;
        const Gpr turns = take(lasting);
        load_word(turns, incoming(plain.arguments[0]));
        cursors_ = lasting & ~bit(turns);
        for (std::uint32_t column = first_; column < end; ++column) {
            if (cursor(column).is_register) take(bit(cursor(column).place.base));
        }
        const std::uint32_t held = busy_.integer & lasting;
        for (std::uint32_t column = first_; column < end; ++column) start_column(column);
        busy_.integer = held;

        const std::size_t top = code.position();
        for (std::size_t row = 0; row < rows_in_a_turn(callee); ++row) write_row(function);
        code.loop(turns, top);
    }

    void write_row(Operand function) {
        if (first_ == 0) advance(0);
        for (const Move& move : callee.arguments) {
            if (move.starts_value && !advances_when_read(move)) advance(move.argument + 1U);
        }
        send_and_call(function, {cursor(0)}, 0, false);
        resume(true);
        if (callee.result.is_direct()) {
            Temporary pointer(*this);
            receive_result(callee, {in_register(cursor(0), pointer)});
        }
        settle_vectors(callee);
    }

    /// That saves loading a cursor twice.
    [[nodiscard]] bool advances_when_read(const Move& move) const {
        return move.starts_value && (&move == &callee.arguments.back() || (&move)[1].starts_value);
    }

    [[nodiscard]] Operand cursor(std::uint32_t column) const {
        std::uint32_t rest = column < first_ ? 0 : cursors_;
        for (std::uint32_t before = first_; before < column && rest != 0; ++before) rest &= rest - 1;
        return rest != 0 ? Operand::in(static_cast<Gpr>(std::countr_zero(rest)))
                         : Operand{columns_ + 2 * word * column};
    }
    [[nodiscard]] Memory stride(std::uint32_t column) const { return columns_ + (2 * column + 1) * word; }

    void start_column(std::uint32_t column) {
        Temporary pointer(*this);
        const Memory given = Memory{in_register(incoming(plain.arguments[2]), pointer)} + 2 * word * column;
        const Operand place = cursor(column);
        place.is_register ? load_word(place.place.base, {given}) : store_word(place.place, {given});
        store_word(stride(column), {given + word});
    }

    Gpr advance(std::uint32_t column, Temporary& carrier) {
        const Operand place = cursor(column);
        const Gpr reg = in_register(place, carrier);
        code.add(reg, stride(column));
        if (!place.is_register) code.store(place.place, reg, word);
        return reg;
    }

    void advance(std::uint32_t column) {
        Temporary carrier(*this);
        advance(column, carrier);
    }

    Memory locate(const Move& move, Temporary& pointer) override {
        const std::uint32_t column = move.argument + 1U;
        return {advances_when_read(move) ? advance(column, pointer) : in_register(cursor(column), pointer)};
    }

    std::uint32_t first_ = 0;
    Memory columns_{};
    std::uint32_t cursors_ = 0;
};

}  // namespace

Code write_batch(const Setting& setting, const Recipe& callee) { return BatchWriter(setting, callee).write(); }

}  // namespace convoke::isa
