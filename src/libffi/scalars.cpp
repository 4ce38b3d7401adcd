#include "libffi/scalars.hpp"

#include <alloca.h>

#include "libffi/translate.hpp"
#include "runtime/places.hpp"

namespace convoke::libffi {
namespace {

using interpreted::Places;

constexpr std::size_t most_registers = 16;

/// How the default ABI passes and returns one type of scalar.
struct Habit {
    bool is_known;
    bool takes_vectors;
    std::uint8_t size;
    Extension extension;
    std::uint8_t slot;
    std::uint8_t slot_align;
    std::uint8_t register_count;
    std::uint8_t vector_width;
    std::array<Register, most_registers> registers;
    ResultMoves result;
};

constinit Habit habits[FFI_TYPE_LAST + 1]{};
/// It is told how many vector registers carry arguments.
constinit Register counting_register{};

class Cursor {
public:
    [[gnu::always_inline]] Move place(const ffi_type& type) {
        const Habit& habit = habits[type.type];
        Move move{};
        move.extension = habit.extension;
        move.size = habit.size;
        const std::uint32_t taken = habit.takes_vectors ? vectors : integers_;
        if (taken < habit.register_count) {
            move.reg = habit.registers[taken];
            habit.takes_vectors ? ++vectors : ++integers_;
        } else {
            move.stack = align_up(stack_, habit.slot_align);
            stack_ = move.stack + habit.slot;
        }
        return move;
    }

    std::uint32_t vectors = 0;

private:
    std::uint32_t integers_ = 0;
    std::uint32_t stack_ = 0;
};

std::span<ffi_type* const> scalars_of(const ffi_cif& cif) { return {cif.arg_types, cif.nargs}; }

void learn(Habit& habit, const Recipe& recipe) {
    const std::span moves = recipe.arguments;
    habit.result = recipe.result;
    habit.vector_width = recipe.vector_width;
    counting_register = recipe.constant_register;
    // A value of several moves is beyond the rule, and the last two must show the stack's slots.
    if (moves.size() != recipe.argument_count || moves[most_registers].reg) return;
    habit.is_known = true;
    habit.takes_vectors = moves[0].reg.bank == Bank::vector;
    habit.size = static_cast<std::uint8_t>(moves[0].size);
    habit.extension = moves[0].extension;
    habit.slot = static_cast<std::uint8_t>(moves.back().stack - moves[most_registers].stack);
    habit.slot_align = static_cast<std::uint8_t>(std::max<std::uint32_t>(moves[0].value_align, CONVOKE_WORD));
    for (; moves[habit.register_count].reg; ++habit.register_count)
        habit.registers[habit.register_count] = moves[habit.register_count].reg;
}

struct ScalarCall : isa::Departure {
    const ffi_cif* cif;
    void** args;
};

void fill_scalars(isa::Departure& departure, std::byte* frame) {
    auto& call = static_cast<ScalarCall&>(departure);
    const Places places{call.registers, frame};
    Cursor cursor;
    void** value = call.args;
    for (const ffi_type* type : scalars_of(*call.cif)) places.scatter(cursor.place(*type), *value++);
    if (cursor.vectors != 0) call.registers.vector_width = habits[FFI_TYPE_DOUBLE].vector_width;
    if (counting_register) call.registers.integer[counting_register.number] = cursor.vectors;
}

}  // namespace

void learn_scalars() {
    for (unsigned short code = 0; code <= FFI_TYPE_LAST; ++code) {
        if (has_parts(code)) continue;
        ffi_type type{1, 1, code, nullptr};
        std::array<ffi_type*, most_registers + 2> params;
        params.fill(&type);
        ffi_cif cif{};
        cif.abi = FFI_DEFAULT_ABI;
        cif.nargs = params.size();
        cif.arg_types = params.data();
        cif.rtype = &type;
        note_variadics(cif, std::nullopt);
        habits[code] = {};
        with_translation(cif, Need::must_succeed, [&](const Recipe& recipe) { learn(habits[code], recipe); });
    }
}

bool suits_scalars(const ffi_cif& cif, const Recipe& recipe) {
    const bool is_plain = cif.abi == FFI_DEFAULT_ABI && !has_parts(cif.rtype->type) && !recipe.result.is_indirect() &&
                          recipe.arguments.size() == cif.nargs && recipe.caller.align <= 16 &&
                          recipe.vector_width <= habits[FFI_TYPE_DOUBLE].vector_width;
    Cursor cursor;
    return is_plain && std::ranges::all_of(recipe.arguments, [&](const Move& real) {
        const ffi_type& type = *cif.arg_types[real.argument];
        if (!habits[type.type].is_known) return false;
        const Move move = cursor.place(type);
        const bool is_by_value = real.action == Action::whole || (real.action == Action::piece && real.reg);
        return is_by_value && move.size == real.size && move.extension == real.extension && move.reg == real.reg &&
               (move.reg || move.stack == real.stack);
    });
}

void call_scalars(ffi_cif* cif, void (*function)(), void* result, void** args) {
    const Habit& returned = habits[cif->rtype->type];
    ScalarCall call;
    call.registers.vector_width = returned.vector_width;
    call.registers.mmx_use = 0;
    call.registers.x87_count = returned.result.x87_count;
    call.registers.is_wary = false;
    call.function = function;
    call.frame_size = align_up(cif->bytes, CONVOKE_WORD);
    call.frame_align = 16;
    call.fill = fill_scalars;
    call.cif = cif;
    call.args = args;
    isa::convoke_call_gate(call);
    Places{call.registers, nullptr}.take_result(returned.result, result, true);
}

void receive_scalars(isa::Registers& registers, std::byte* stack, isa::Port& /*port*/, void* record) {
    const auto& closure = *static_cast<const ffi_closure*>(record);
    ffi_cif* cif = closure.cif;
    const ResultMoves& returned = habits[cif->rtype->type].result;
    const Places places{registers, stack};
    auto** args = static_cast<void**>(alloca((cif->nargs + 1) * sizeof(void*)));
    Cursor cursor;
    std::ranges::transform(scalars_of(*cif), args, [&](const ffi_type* type) { return places[cursor.place(*type)]; });
    registers.x87_count = returned.x87_count;
    registers.pops = 0;
    alignas(16) std::byte result[16];
    closure.fun(cif, result, args, closure.user_data);
    for (const Move& move : returned.moves()) places.scatter(move, result);
}

}  // namespace convoke::libffi
