// On Linux the first code goes in three small arenas in the library's image, under its unwind entries. Address space
// counts against mlockall's limit, used or not, so the rest goes in outer arenas that are mapped as needed. Those have
// no unwind entries: their stubs call through a relay in the library's text, which has one.

#include "runtime/code_cache.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "lower/lower.hpp"
#include "os/memory.hpp"
#include "runtime/host.hpp"

#ifdef _WIN32
#include "os/windows/arena.hpp"
#endif

namespace convoke {
namespace {

/// Code that starts a cache line is fetched in the fewest steps.
constexpr std::uint32_t code_align = 64;
constexpr std::size_t bucket_count = 4096;

/// Follows its code in the arena.
struct [[gnu::packed]] Trailer {
    std::uint32_t size;
    const std::byte* next;
};

/// The newest trailer with each hash.
const std::byte* buckets[bucket_count];
/// How far each arena is filled. Its first line stays empty: UBSan's function check reads the bytes before a function.
constinit std::size_t filled[isa::shape_count] = {code_align, code_align, code_align};
std::byte draft[256 * 1024];

const std::byte*& bucket_of(std::span<const std::byte> code) {
    std::uint32_t hash = 2166136261U;  // FNV-1a
    for (const std::byte byte : code) hash = (hash ^ static_cast<std::uint32_t>(byte)) * 16777619U;
    return buckets[(hash ^ hash >> 16) % bucket_count];
}

const std::byte* find(const std::byte* place, std::span<const std::byte> code) {
    for (Trailer trailer{}; place != nullptr; place = trailer.next) {
        std::memcpy(&trailer, place, sizeof trailer);
        const std::byte* start = place - trailer.size;
        if (trailer.size == code.size() && std::memcmp(start, code.data(), code.size()) == 0) return start;
    }
    return nullptr;
}

/// Finds the code that is in the draft, or adds it to the arena.
convoke_status place_in(std::span<std::byte> arena, std::size_t& used, std::span<const std::byte> bytes,
                        const void** code) {
    const std::byte*& newest = bucket_of(bytes);
    *code = find(newest, bytes);
    if (*code != nullptr) return CONVOKE_OK;

    const Trailer trailer{static_cast<std::uint32_t>(bytes.size()), newest};
    const std::uint32_t size = trailer.size + static_cast<std::uint32_t>(sizeof trailer);
    if (used + size > arena.size()) return CONVOKE_LIMIT_EXCEEDED;
    std::memcpy(draft + trailer.size, &trailer, sizeof trailer);
    std::byte* place = &arena[used];
    if (!os::publish_code(place, {draft, size})) return CONVOKE_NO_EXECUTABLE_MEMORY;
    used += align_up(size, code_align);
    os::in_order();
    newest = place + trailer.size;
    *code = place;
    return CONVOKE_OK;
}

#ifdef __linux__
convoke_status place_outside(std::span<const std::byte> bytes, const void** code) {
    constexpr std::size_t arena_size = 2 * sizeof draft;
    constexpr std::size_t most_arenas = (12 << 20) / arena_size;
    static constinit std::byte* arena = nullptr;
    static constinit std::size_t used = arena_size;
    static constinit std::size_t count = 0;
    const convoke_status status = place_in({arena, arena != nullptr ? arena_size : 0}, used, bytes, code);
    if (status != CONVOKE_LIMIT_EXCEEDED || count == most_arenas) return status;
    const int callers_errno = errno;
    std::byte* fresh = os::map_aligned(arena_size);
    errno = callers_errno;
    if (fresh == nullptr) return CONVOKE_OUT_OF_MEMORY;
    ++count;
    arena = fresh;
    os::in_order();
    used = code_align;
    return place_in({arena, arena_size}, used, bytes, code);
}
#endif

/// Empty if the system refuses it.
std::span<std::byte> arena_of(isa::Shape shape) {
#ifdef _WIN32
    static constinit os::Arena arenas[isa::shape_count] = {
        {CONVOKE_LEAF_ARENA_SIZE, code_align, isa::convoke_leaf_unwind_entry},
        {CONVOKE_FRAMED_ARENA_SIZE, code_align, isa::convoke_framed_unwind_entry},
        {CONVOKE_SAVING_ARENA_SIZE, code_align, isa::convoke_saving_unwind_entry}};
    return arenas[static_cast<std::size_t>(shape)].open();
#else
    if (shape == isa::Shape::leaf) return isa::convoke_generated_leaf_code;
    if (shape == isa::Shape::framed) return isa::convoke_generated_code;
    return isa::convoke_generated_saving_code;
#endif
}

const Recipe& plain_recipe() {
    static constinit std::array<Move, 4> moves{};
    static constinit Recipe recipe{.result = {}};
    static constinit bool is_made = false;
    if (is_made) return recipe;
    recipe = {.result = {}};
    std::array<Value, moves.size()> values{};
    Plan plan{.params = values};
    // Neither fails on four pointers.
    static_cast<void>(lower_on<host_target.architecture>(isa::plain_signature(sizeof(void*)), host_target, plan));
    static_cast<void>(make_recipe(plan, sizeof(void*), moves, recipe));
    // A stub must not save a register that this processor lacks.
    recipe.scratch.vector &= static_cast<std::uint32_t>((std::uint64_t{1} << CONVOKE_VECTORS_PRESENT) - 1);
    os::in_order();
    is_made = true;
    return recipe;
}

#if defined(__linux__) || defined(_WIN32)
// At load time, because a sandbox may clear the environment, and a signal handler may not read it.
[[gnu::constructor(101)]] void read_environment() {
    const char* value = std::getenv("CONVOKE_STAY_INTERPRETED");
    if (value != nullptr && *value != 0 && std::strcmp(value, "0") != 0) stays_interpreted = true;
}
#endif

}  // namespace

convoke_status compile_stub(const os::Lock& /*held*/, StubSource write, const void* subject, const void** code) {
    if (stays_interpreted || !isa::runs_generated_code()) return CONVOKE_NO_EXECUTABLE_MEMORY;
    isa::HostAssembler assembler({draft, sizeof draft - sizeof(Trailer)}, sizeof(void*));
    isa::Setting setting{assembler, plain_recipe()};
    const auto [bytes, shape] = write(setting, subject);
    if (bytes.empty()) return CONVOKE_LIMIT_EXCEEDED;
    const std::span<std::byte> arena = arena_of(shape);
    if (arena.empty()) return CONVOKE_NO_EXECUTABLE_MEMORY;
    const convoke_status status = isa::unwinds_arenas()
                                      ? place_in(arena, filled[static_cast<std::size_t>(shape)], bytes, code)
                                      : CONVOKE_LIMIT_EXCEEDED;
#ifdef __linux__
    if (status == CONVOKE_LIMIT_EXCEEDED) {
        setting.relays = {isa::convoke_relay, isa::convoke_saving_relay};
        const std::span<const std::byte> relayed = write(setting, subject).bytes;
        if (!relayed.empty()) return place_outside(relayed, code);
    }
#endif
    return status;
}

}  // namespace convoke

void convoke_stay_interpreted() {
    const convoke::os::Lock lock;
    convoke::stays_interpreted = true;
}
