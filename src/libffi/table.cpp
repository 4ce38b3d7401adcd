#include "libffi/table.hpp"

#include <cstdio>
#include <cstdlib>

#include "libffi/translate.hpp"
#include "os/lock.hpp"

namespace convoke::libffi {

constinit Row rows[max_rows]{};
constinit std::atomic<std::uint16_t> buckets[1 << 13]{};

namespace {

std::uint16_t last_row;
std::size_t listed_bytes;

/// The key's new row, which then owns the plan; 0 when there is no room, and nothing when there is no memory.
std::optional<unsigned> append(Key key, const convoke_plan* plan, const ffi_cif& cif) {
    const std::size_t bytes = size_of_plan(plan->recipe.arguments.size()) + key.earlier.size_bytes();
    if (key.last == 0 || last_row + 1U == max_rows || listed_bytes + bytes > max_listed_bytes) return 0;
    if (!key.earlier.empty()) {
        auto* words = static_cast<std::uint64_t*>(std::malloc(key.earlier.size_bytes()));
        if (words == nullptr) return std::nullopt;
        std::ranges::copy(key.earlier, words);
        key.earlier = {words, key.earlier.size()};
    }
    listed_bytes += bytes;
    Row& row = rows[++last_row];
    row.entries[0] = call_until_compiled;
    row.entries[1] = cif.rtype->type != FFI_TYPE_VOID ? call_discarding_result : call_until_compiled;
    row.key = key;
    row.stack_bytes = cif.bytes;
    row.plan = plan;
    row.port = &plan->port;
    row.next = bucket_of(key);
    bucket_of(key) = last_row;
    return last_row;
}

}  // namespace

ffi_status add_row(ffi_cif& cif, Key key) {
    convoke_plan* plan = translate(cif);
    if (plan == nullptr) return FFI_BAD_TYPEDEF;
    note_stack_bytes(cif, plan->recipe.stack_bytes);
    std::optional<unsigned> row;
    {
        const os::Lock lock;
        if (rows[0].port == nullptr) {
            rows[0].entries[0] = call_unlisted;
            rows[0].entries[1] = call_discarding_result;
            rows[0].port = unlisted_port();
        }
        row = find_row(key);
        if (row == 0U) row = append(key, plan, cif);
    }
    set_row(cif, row.value_or(0));
    if (row_of(cif).plan != plan) convoke_plan_free(plan);
    return row ? FFI_OK : FFI_BAD_TYPEDEF;
}

convoke_plan* translate_unlisted(const ffi_cif& cif) {
    if (convoke_plan* plan = translate(cif)) return plan;
    std::fputs("libffi (Convoke): out of memory, or a cif was used after its types were freed\n", stderr);
    std::abort();
}

}  // namespace convoke::libffi
