#include "runtime/plan.hpp"

namespace convoke {
namespace {

/// In integers, because the row before the first has no address that C++ would allow.
void* cell(const convoke_column& column, std::size_t row) {
    return reinterpret_cast<void*>(reinterpret_cast<isa::Word>(column.data) +
                                   row * static_cast<isa::Word>(column.stride));
}

}  // namespace
}  // namespace convoke

void convoke_call_batch(const convoke_plan* plan, void (*function)(), size_t rows, const convoke_column* results,
                        const convoke_column* args) {
    using namespace convoke;
    const auto compile_loop = [&](const os::Lock& held) {
        compile<isa::write_batch>(held, plan->recipe, plan->batch_entry);
    };
    if (plan->objects.empty()) plan->batches.count(compile_loop, std::max<std::size_t>(rows, 1));
    const std::span given(args, plan->recipe.argument_count);
    const convoke_column result = results != nullptr ? *results : convoke_column{};
    auto* columns = static_cast<convoke_column*>(__builtin_alloca((given.size() + 1) * sizeof(convoke_column)));

    std::size_t row = 0;
    const std::size_t rows_in_a_turn = isa::rows_in_a_turn(plan->recipe);
    if (auto* const loop = plan->batch_entry.load(std::memory_order_acquire);
        loop != nullptr && rows >= rows_in_a_turn) {
        const auto early = [](const convoke_column& column) {
            return convoke_column{cell(column, SIZE_MAX), column.stride};
        };
        columns[0] = early(result);
        std::ranges::transform(given, columns + 1, early);
        loop(rows / rows_in_a_turn, function, columns);
        row = rows - rows % rows_in_a_turn;
    }
    for (auto* cells = reinterpret_cast<void**>(columns); row < rows; ++row) {
        std::ranges::transform(given, cells, [&](const convoke_column& column) { return cell(column, row); });
        convoke_call(plan, function, cell(result, row), cells);
    }
}
