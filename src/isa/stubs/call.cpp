#include "isa/stubs/sender.hpp"

namespace convoke::isa {
namespace {

class CallWriter final : public Sender {
public:
    CallWriter(const Setting& setting, const Recipe& called_as, const GuardLayout* guard = nullptr)
        : Sender(setting, setting.plain, false, called_as), guard_(guard) {
        if (guard != nullptr) least_depth = guard->depth;
    }

private:
    void write_body() override {
        const std::size_t first = is_listing() ? 0 : 2;
        Operand function = incoming(plain.arguments[1]);
        Operand result = incoming(plain.arguments[first]);
        args_ = incoming(plain.arguments[first + 1]);
        if (guard_ != nullptr) prepare_guard(function, result);
        const bool takes_function = !is_listing() && !callee.dispatch.slot;
        const auto need = [&](bool is_needed, Operand operand) {
            return is_needed && operand.is_register ? bit(operand.place.base) : 0;
        };
        busy_.integer = need(takes_function, function) | need(callee.result.count != 0, result) | need(true, args_);

        start_frame();
        if (callee.result.is_direct()) result = keep_in_frame(result);
        args_ = keep(args_, !callee.arguments.empty());
        if (takes_function) function = keep(function, false);
        if (callee.result.is_indirect()) result = keep(result, false);
        const bool is_last = !callee.result.is_direct() && callee.vector_width <= 16 && guard_ == nullptr;
        send_and_call(function, {result}, need(true, args_), is_last);

        resume(callee.result.is_direct() && result.place.base == processor.stack_pointer);
        if (callee.result.is_direct()) {
            Temporary pointer(*this);
            receive_result(callee, {in_register(result, pointer)});
        }
        settle_vectors(callee);
    }

    void prepare_guard(Operand& function, Operand& result) {
        const auto slot = [&](std::uint32_t index) {
            return Memory{processor.frame_pointer, -static_cast<std::int32_t>(guard_->slots + index * word)};
        };
        Temporary pointer(*this);
        const Gpr first = in_register(incoming(plain.arguments[0]), pointer);
        store_word(slot(0), Operand::in(first));
        store_word(slot(1), function);
        store_word(slot(2), result);
        store_word(slot(3), {Memory{first} + guard_->checker});
        result = {slot(2)};
        function = {slot(3)};
        for (Gpr reg = 0; reg < 32; ++reg) {
            if ((plain.preserved.integer & bit(reg)) != 0) overwrite({Bank::integer, reg});
            if ((plain.preserved.vector & bit(reg)) != 0) overwrite({Bank::vector, reg, plain.preserved_vector_bytes});
        }
    }

    Memory locate(const Move& move, Temporary& pointer) override {
        code.load(pointer, Memory{in_register(args_, pointer)} + move.argument * word, word, {});
        return {pointer};
    }

    const GuardLayout* guard_;
    Operand args_;
};

}  // namespace

Code write_call(const Setting& setting, const Recipe& callee) { return CallWriter(setting, callee).write(); }

Code write_guarded_call(const Setting& setting, const Recipe& callee, const GuardLayout& layout) {
    return CallWriter(setting, callee, &layout).write();
}

}  // namespace convoke::isa
