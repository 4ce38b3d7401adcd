#include "runtime/interpreter.hpp"

#include <cstring>

#include "runtime/places.hpp"
#include "runtime/watch.hpp"

namespace convoke {
namespace {

using interpreted::Places;
using interpreted::read;
using interpreted::write;
using isa::Word;

struct Outgoing : isa::Departure {
    const Recipe* recipe;
    void* result;
    void* const* args;
    CallHook* hook;
    Watch* watch;
};

void dispatch(Outgoing& call, std::byte* place) {
    const auto [this_offset, slot] = call.recipe->dispatch;
    std::byte* object = read<std::byte*>(place) + this_offset;
    write(place, object);
    if (slot) call.function = read<void (**)()>(object)[*slot];
}

void fill_frame(isa::Departure& departure, std::byte* frame) {
    auto& call = static_cast<Outgoing&>(departure);
    const Recipe& recipe = *call.recipe;
    const Places places{call.registers, frame};
    // No mark from an earlier call may lie in the way of the gate's search.
    if (call.registers.is_wary) std::memset(frame, 0, call.frame_size);
    for (const Move& move : recipe.arguments) {
        void* value = call.args[move.argument];
        if (move.action == Action::piece || move.action == Action::whole) {
            if (move.size != 0) places.scatter(move, value);
        } else if (move.action == Action::address) {
            if (move.size != 0) std::memcpy(frame + move.home, value, move.size);
            write(places[move], frame + move.home);
        } else if (move.action == Action::object) {
            write(places[move], value);
        }
    }
    if (recipe.result.is_indirect()) write(places[recipe.result.storage[0]], call.result);
    if (recipe.constant_register) write<Word>(call.registers[recipe.constant_register], recipe.constant);
    if (!recipe.dispatch.is_plain()) dispatch(call, places[recipe.arguments.front()]);
    if (call.watch != nullptr) call.watch->note_loaded(call.registers);
    if (call.hook != nullptr) call.hook->before(*call.hook, call.registers, frame);
}

void* receive(const Move& move, const Places& places, std::byte* frame) {
    if (move.passes_address()) return read<void*>(places[move]);
    if (move.is_used_in_place()) return places[move];
    if (move.action == Action::piece && !move.is_spare) {
        places.gather(move, frame + move.home,
                      move.owns_word ? std::max<std::uint32_t>(move.size, sizeof(Word)) : move.size);
    }
    return frame + move.home;
}

}  // namespace

void interpret_call(const Recipe& recipe, void (*function)(), void* result, void* const* args, CallHook* hook,
                    Watch* watch) {
    const bool loses_frame = ((recipe.integers_in | ~recipe.preserved.integer) >> CONVOKE_FRAME_POINTER & 1) != 0;
    const bool widens = recipe.client.widens_result;
    const ResultMoves result_moves = recipe.result;

    Outgoing call;
    isa::Registers& registers = call.registers;
    registers.vector_width = recipe.vector_width;
    registers.mmx_use = recipe.mmx_use;
    registers.x87_count = recipe.result.x87_count;
    registers.is_wary = watch != nullptr || loses_frame;
    call.function = function;
    call.frame_size = recipe.caller.size + (registers.is_wary ? CONVOKE_WARY_MARGIN : 0);
    call.frame_align = recipe.caller.align;
    call.fill = fill_frame;
    call.recipe = &recipe;
    call.result = result;
    call.args = args;
    call.hook = hook;
    call.watch = watch;
    if (watch != nullptr) watch->plant(recipe, registers);
    isa::convoke_call_gate(call);

    if (watch != nullptr) watch->inspect(registers);
    if (!result_moves.is_indirect()) Places{registers, nullptr}.take_result(result_moves, result, widens);
}

void interpret_callback(const Recipe& recipe, isa::Registers& registers, std::byte* stack, Handler handler) {
    const ResultMoves result_moves = recipe.result;
    const Places places{registers, stack};
    auto* frame = static_cast<std::byte*>(__builtin_alloca(recipe.callee.size + recipe.callee.align));
    frame += -reinterpret_cast<Word>(frame) & (recipe.callee.align - 1);

    auto* args = reinterpret_cast<void**>(frame);
    for (const Move& move : recipe.arguments) args[move.argument] = receive(move, places, frame);
    void* result =
        result_moves.is_indirect() ? read<void*>(places[result_moves.storage[0]]) : frame + result_moves.home;
    registers.x87_count = result_moves.x87_count;
    registers.pops = static_cast<std::int32_t>(recipe.callee_pops);

    if (recipe.client.record.leading != 0) {
        using LeadingHandler = void(void*, void*, void**, void*);
        reinterpret_cast<LeadingHandler*>(handler.function)(handler.leading, result, args, handler.user);
    } else {
        reinterpret_cast<convoke_handler*>(handler.function)(result, args, handler.user);
    }

    places.give_result(result_moves, result);
}

Handler read_record(const Recipe& recipe, const void* record) {
    const auto* bytes = static_cast<const std::byte*>(record);
    const RecordLayout& layout = recipe.client.record;
    return {read<void (*)()>(bytes + layout.handler), read<void*>(bytes + layout.user),
            read<void*>(bytes + layout.leading)};
}

std::uint8_t callback_vector_width(const Recipe& recipe) {
    constexpr std::uint8_t whole = std::min(CONVOKE_VECTOR_STRIDE, 16);
    // Where C's own convention preserves the same vectors, this saves them needlessly, until it is compiled.
    const bool keeps_vectors = (~recipe.scratch.vector & (~0U >> (32 - CONVOKE_VECTOR_COUNT))) != 0;
    return std::max<std::uint8_t>(recipe.vector_width, keeps_vectors && isa::has_vectors_of(whole) ? whole : 0);
}

}  // namespace convoke
