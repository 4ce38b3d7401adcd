#include "libffi/table.hpp"

#include <new>

#include "libffi/habits.hpp"
#include "libffi/unlisted.hpp"

namespace convoke::libffi {

constinit Row* convoke_rows[flags_hold_address ? 1 : max_rows]{};
constinit std::atomic<const Row*> buckets[1 << 13]{};

namespace {

constinit Row unlisted_row{{isa::convoke_callback_gate, receive_unlisted, 0, 0},
                           {call_unlisted, call_discarding_result}};
constinit Row habitual_row{{isa::convoke_callback_gate, receive_by_habit, 0, 0},
                           {call_by_habit, call_discarding_result}};

/// The first two numbers are theirs.
constinit unsigned row_count = 2;
constinit std::size_t listed_bytes = 0;
constinit std::atomic<bool> is_full = false;

void give_number(Row& row, unsigned number) {
    if (!flags_hold_address) convoke_rows[number] = &row;
    row.flags = flags_hold_address ? static_cast<unsigned>(std::bit_cast<std::uintptr_t>(&row)) : number;
}

/// Null when there is no memory.
Row* new_row(ffi_cif& cif, Key key, const convoke_plan& plan) {
    void* memory = os::allocate(sizeof(Row) + key.earlier.size_bytes());
    if (memory == nullptr) return nullptr;
    static_assert(sizeof(Row) % alignof(std::uint64_t) == 0);
    auto* words = reinterpret_cast<std::uint64_t*>(static_cast<Row*>(memory) + 1);
    std::ranges::copy(key.earlier, words);
    const bool has_result = cif.rtype->type != FFI_TYPE_VOID;
    return new (memory) Row{.port = {isa::convoke_callback_gate, receive_closure, any_vector_width(), 0},
                            .entries = {call_until_compiled, has_result ? call_discarding_result : call_until_compiled},
                            .key = {{words, key.earlier.size()}, key.last},
                            .bytes = bytes_for(cif, plan.recipe.stack_bytes),
                            .plan = &plan};
}

/// Gives the key's row, which may be another thread's, or null when there is no room.
const Row* append(const os::Lock& /*held*/, Row& row) {
    if (const Row* found = find_row(row.key)) return found;
    const std::size_t bytes =
        sizeof row + row.key.earlier.size_bytes() + size_of_plan(row.plan->recipe.arguments.size());
    is_full = is_full || row_count == max_rows || listed_bytes + bytes > max_listed_bytes;
    if (is_full) return nullptr;
    listed_bytes += bytes;
    give_number(row, row_count++);
    row.next = bucket_of(row.key);
    bucket_of(row.key) = &row;
    return &row;
}

/// Null when there is no room or no memory, or a type is bad.
const Row* list(ffi_cif& cif, Key key) {
    convoke_plan* plan = key.last != 0 && !is_full ? translate(cif) : nullptr;
    if (plan == nullptr) return nullptr;
    Row* made = new_row(cif, key, *plan);
    const Row* listed = made != nullptr ? append(os::Lock(), *made) : nullptr;
    if (listed == nullptr || listed != made) {
        os::release(made);
        convoke_plan_free(plan);
    }
    return listed;
}

void open_rows_without_plans(const os::Lock& /*held*/) {
    static constinit bool are_open = false;
    if (are_open) return;
    give_number(unlisted_row, 0);
    give_number(habitual_row, 1);
    unlisted_row.port.vector_width = habitual_row.port.vector_width = any_vector_width();
    os::in_order();
    are_open = true;
}

}  // namespace

ffi_status add_row(ffi_cif& cif, Key key) {
    if (recall_cif(key, cif)) return FFI_OK;
    if (const Row* row = list(cif, key)) {
        set_row(cif, row->flags, row->bytes);
        return FFI_OK;
    }
    const bool is_good = with_translation(cif, Need::may_fail, [&](const Recipe& recipe) {
        {
            const os::Lock lock;
            open_rows_without_plans(lock);
            const std::optional<unsigned> bytes = follows_habits(lock, cif, recipe);
            set_row(cif, (bytes ? habitual_row : unlisted_row).flags,
                    bytes.value_or(bytes_for(cif, recipe.stack_bytes)));
        }
        if (is_full) make_room_to_remember();
        remember(key, cif, recipe);
    });
    return is_good ? FFI_OK : FFI_BAD_TYPEDEF;
}

}  // namespace convoke::libffi
