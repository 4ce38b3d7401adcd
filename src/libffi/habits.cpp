#include "libffi/habits.hpp"

#include <alloca.h>

#include "libffi/translate.hpp"
#include "runtime/places.hpp"

namespace convoke::libffi {
namespace {

using interpreted::Places;

constexpr std::size_t most_registers = 8;
constexpr std::size_t most_key_words = 3;
constexpr std::uint32_t frame_align = 16;

/// How the default ABI passes and returns one type.
struct Habit {
    /// As the first argument, and how many registers of each bank those take.
    std::array<Move, 4> moves;
    std::uint8_t move_count;
    std::uint8_t integers;
    std::uint8_t vectors;
    std::uint8_t vector_width;
    /// By a callee that returns it.
    std::uint8_t pops;
    ResultMoves result;
    std::array<std::uint64_t, most_key_words> key_words;
    Key key;
    const Habit* next;
};

struct Order {
    std::array<std::uint8_t, most_registers> numbers;
    std::uint8_t count;
};

constinit Order integer_order{}, vector_order{};
/// It is told how many vector registers carry arguments.
constinit Register counting_register{};

/// By their codes.
constinit Habit scalar_habits[FFI_TYPE_LAST + 1]{};
constinit std::atomic<const Habit*> habit_buckets[1 << 11]{};

std::atomic<const Habit*>& bucket_of_habit(const Key& key) { return habit_buckets[key.hash() >> (64 - 11)]; }

/// Large structs of one alignment share theirs, whatever their size.
bool is_large(const ffi_type& type) { return type.type == FFI_TYPE_STRUCT && type.size > largest_transparent_struct; }

[[gnu::always_inline]] inline Key key_of(ffi_type& type, KeyWriter& writer) {
    return is_large(type) ? Key{{}, std::uint64_t{1} + type.alignment} : writer.write(type);
}

[[gnu::noinline]] const Habit* find_habit(ffi_type& type) {
    KeyWriter writer;
    const Key key = key_of(type, writer);
    const Habit* habit = bucket_of_habit(key).load(std::memory_order_acquire);
    while (habit != nullptr && habit->key != key) habit = habit->next;
    return habit;
}

[[gnu::always_inline]] inline const Habit& habit_of(ffi_type& type) {
    return has_parts(type.type) ? *find_habit(type) : scalar_habits[type.type];
}

/// Gives out the places of one call.
class Cursor {
public:
    explicit Cursor(const Habit& returned) {
        if (!returned.result.is_indirect()) return;
        const Register reg = returned.result.storage[0].reg;
        if (!reg) stack = CONVOKE_WORD;
        if (reg && reg.number == integer_order.numbers[0]) integers_ = 1;
    }

    /// Calls `visit` with each of the next argument's moves. An address's `home` counts back from the frame's end.
    [[gnu::always_inline]] void place(ffi_type& type, auto visit) {
        const Habit& habit = habit_of(type);
        const Move& first = habit.moves[0];
        const bool fits = first.reg && integers_ + habit.integers <= integer_order.count &&
                          vectors + habit.vectors <= vector_order.count;
        // The same for a plain scalar, with most of the move known to the compiler.
        if (!has_parts(type.type) && habit.move_count == 1) [[likely]] {
            Move move{};
            move.starts_value = true;
            move.extension = first.extension;
            move.size = move.value_size = first.size;
            if (fits) {
                move.reg = next_like(first.reg);
            } else {
                move.stack = next_slots(first.size, first.value_align);
            }
            return visit(move);
        }
        const auto size = has_parts(type.type) ? static_cast<std::uint32_t>(type.size) : first.value_size;
        const bool is_address = first.action == Action::address;
        for (Move move : std::span(habit.moves.data(), fits ? habit.move_count : 1)) {
            if (is_address || !fits) move.size = size;
            if (is_address) move.home = copies += align_up(size, frame_align);
            move.reg = fits ? next_like(move.reg) : Register{};
            if (!fits)
                move.stack = is_address ? next_slots(CONVOKE_WORD, CONVOKE_WORD) : next_slots(size, move.value_align);
            visit(move);
        }
    }

    std::uint32_t vectors = 0;
    std::uint32_t stack = 0;
    std::uint32_t copies = 0;

private:
    Register next_like(Register reg) {
        reg.number = reg.bank == Bank::vector ? vector_order.numbers[vectors++] : integer_order.numbers[integers_++];
        return reg;
    }

    std::uint32_t next_slots(std::uint32_t size, std::uint32_t align) {
        const std::uint32_t start = align_up(stack, align);
        stack = start + align_up(size, CONVOKE_WORD);
        return start;
    }

    std::uint32_t integers_ = 0;
};

std::span<ffi_type* const> arguments_of(const ffi_cif& cif) { return {cif.arg_types, cif.nargs}; }

/// Runs `use` on the recipe of a function that takes the type `count` times, and returns it.
void try_out(ffi_type& type, unsigned count, auto use) {
    std::array<ffi_type*, most_registers> params;
    params.fill(&type);
    ffi_cif cif{};
    cif.abi = FFI_DEFAULT_ABI;
    cif.nargs = count;
    cif.arg_types = params.data();
    cif.rtype = &type;
    note_variadics(cif, std::nullopt);
    with_translation(cif, Need::may_fail, use);
}

/// Leaves it without moves if the type has no habit.
void learn(Habit& habit, ffi_type& type) {
    habit = {};
    try_out(type, 1, [&](const Recipe& recipe) {
        const std::span moves = recipe.arguments;
        const auto count_in = [&](Bank bank) {
            return static_cast<std::uint8_t>(
                std::ranges::count_if(moves, [&](const Move& move) { return move.reg.bank == bank; }));
        };
        habit.integers = count_in(Bank::integer);
        habit.vectors = count_in(Bank::vector);
        const bool is_split = moves.size() > 1 && std::size_t{habit.integers} + habit.vectors != moves.size();
        if (moves.size() > habit.moves.size() || is_split) return;
        std::ranges::copy(moves, habit.moves.begin());
        habit.move_count = static_cast<std::uint8_t>(moves.size());
        habit.vector_width = recipe.vector_width;
        habit.pops = static_cast<std::uint8_t>(recipe.callee_pops);
        habit.result = recipe.result;
    });
}

void learn_order(Order& order, ffi_type& type, Bank bank) {
    order = {};
    try_out(type, most_registers, [&](const Recipe& recipe) {
        counting_register = recipe.constant_register;
        for (const Move& move : recipe.arguments) {
            if (move.reg.bank == bank) order.numbers[order.count++] = move.reg.number;
        }
    });
}

void learn_scalars() {
    static constinit bool are_learnt = false;
    if (are_learnt) return;
    learn_order(integer_order, ffi_type_pointer, Bank::integer);
    learn_order(vector_order, ffi_type_double, Bank::vector);
    for (unsigned short code = 0; code <= FFI_TYPE_LAST; ++code) {
        ffi_type type{1, 1, code, nullptr};
        if (!has_parts(code)) learn(scalar_habits[code], type);
    }
    os::in_order();
    are_learnt = true;
}

/// Null when there is no room. It is not from the heap, because the lock is held.
Habit* new_habit() {
    constexpr std::size_t room = 2 << 20;
    static constinit std::byte* pages = nullptr;
    static constinit std::size_t count = 0;
    if (pages == nullptr) pages = os::map_aligned(room);
    return pages != nullptr && count < room / sizeof(Habit) ? reinterpret_cast<Habit*>(pages) + count++ : nullptr;
}

/// Learns it if need be.
bool has_habit(ffi_type& type) {
    if (has_parts(type.type) && find_habit(type) == nullptr) {
        KeyWriter writer;
        const Key key = key_of(type, writer);
        Habit* const made = key.last != 0 && key.earlier.size() <= most_key_words ? new_habit() : nullptr;
        if (made == nullptr) return false;
        Habit& habit = *made;
        learn(habit, type);
        std::ranges::copy(key.earlier, habit.key_words.begin());
        habit.key = {{habit.key_words.data(), key.earlier.size()}, key.last};
        habit.next = bucket_of_habit(key);
        bucket_of_habit(key) = &habit;
    }
    return habit_of(type).move_count != 0;
}

bool does_the_same(const Move& move, const Move& real) {
    const bool is_same_place = move.reg == real.reg && (move.reg || move.stack == real.stack);
    // A receiver uses what is on the stack where it lies.
    const bool is_usable = real.reg || real.action == Action::whole || real.action == Action::address;
    return is_same_place && is_usable && move.passes_address() == real.passes_address() && move.offset == real.offset &&
           move.extension == real.extension;
}

struct HabitualCall : isa::Departure {
    const ffi_cif* cif;
    const Habit* returned;
    void* result;
    void** args;
};

void fill_by_habit(isa::Departure& departure, std::byte* frame) {
    auto& call = static_cast<HabitualCall&>(departure);
    const Places places{call.registers, frame};
    const ResultMoves& returned = call.returned->result;
    if (returned.is_indirect()) interpreted::write(places[returned.storage[0]], call.result);
    Cursor cursor(*call.returned);
    void** next = call.args;
    for (ffi_type* type : arguments_of(*call.cif)) {
        const void* value = *next++;
        cursor.place(*type, [&](const Move& move) __attribute__((always_inline)) {
            if (move.action != Action::address) return places.scatter(move, value);
            interpreted::write(places[move], std::memcpy(frame + call.frame_size - move.home, value, move.size));
        });
    }
    if (cursor.vectors != 0) call.registers.vector_width = scalar_habits[FFI_TYPE_DOUBLE].vector_width;
    if (counting_register) call.registers.integer[counting_register.number] = cursor.vectors;
}

}  // namespace

std::optional<unsigned> follows_habits(const os::Lock& /*held*/, const ffi_cif& cif, const Recipe& recipe) {
    learn_scalars();
    const bool is_plain = cif.abi == FFI_DEFAULT_ABI && recipe.caller.align <= frame_align &&
                          recipe.callee.align <= frame_align &&
                          recipe.vector_width <= scalar_habits[FFI_TYPE_DOUBLE].vector_width;
    if (!is_plain || !has_habit(*cif.rtype)) return std::nullopt;
    const Habit& returned = habit_of(*cif.rtype);
    bool agrees = returned.pops == recipe.callee_pops &&
                  std::ranges::equal(returned.result.moves(), recipe.result.moves(), does_the_same);
    Cursor cursor(returned);
    auto real = recipe.arguments.begin();
    for (ffi_type* type : arguments_of(cif)) {
        if (!agrees || !has_habit(*type)) return std::nullopt;
        cursor.place(*type, [&](const Move& move) {
            agrees = agrees && real != recipe.arguments.end() && move.size == real->size &&
                     move.starts_value == real->starts_value && does_the_same(move, *real);
            if (agrees) ++real;
        });
    }
    if (!agrees || real != recipe.arguments.end()) return std::nullopt;
    return align_up(cursor.stack, frame_align) + cursor.copies;
}

void call_by_habit(ffi_cif* cif, void (*function)(), void* result, void** args) {
    const Habit& returned = habit_of(*cif->rtype);
    HabitualCall call;
    call.registers.vector_width = returned.vector_width;
    call.registers.mmx_use = 0;
    call.registers.x87_count = returned.result.x87_count;
    call.registers.is_wary = false;
    call.function = function;
    call.frame_size = cif->bytes;
    call.frame_align = frame_align;
    call.fill = fill_by_habit;
    call.cif = cif;
    call.returned = &returned;
    call.result = result;
    call.args = args;
    isa::convoke_call_gate(call);
    if (!returned.result.is_indirect()) Places{call.registers, nullptr}.take_result(returned.result, result, true);
}

void receive_by_habit(isa::Registers& registers, std::byte* stack, isa::Port& /*port*/, void* record) {
    const auto& closure = *static_cast<const ffi_closure*>(record);
    ffi_cif* cif = closure.cif;
    const Habit& returned = habit_of(*cif->rtype);
    const Places places{registers, stack};
    // For the result, and for each value that comes in registers.
    using Home = std::array<std::byte, 64>;
    alignas(frame_align) Home homes[1 + 2 * most_registers];
    Home* home = homes;
    void* result = returned.result.is_indirect() ? interpreted::read<void*>(places[returned.result.storage[0]]) : home;

    auto** const args = static_cast<void**>(alloca((cif->nargs + 1) * sizeof(void*)));
    void** next = args;
    Cursor cursor(returned);
    for (ffi_type* type : arguments_of(*cif)) {
        cursor.place(*type, [&](const Move& move) __attribute__((always_inline)) {
            if (move.action == Action::address) {
                *next++ = interpreted::read<void*>(places[move]);
            } else if (!move.reg || (move.size == move.value_size && move.value_align <= CONVOKE_WORD)) {
                *next++ = places[move];
            } else {
                if (move.starts_value) *next++ = ++home;
                places.gather(move, home, move.size);
            }
        });
    }
    registers.x87_count = returned.result.x87_count;
    registers.pops = returned.pops;
    closure.fun(cif, result, args, closure.user_data);
    places.give_result(returned.result, result);
}

}  // namespace convoke::libffi
