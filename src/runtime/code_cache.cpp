#include "runtime/code_cache.hpp"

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

/// Follows its code in the arena. Positions count from the arena's start, and 0 ends a chain.
struct Trailer {
    std::uint32_t size;
    std::uint32_t next;
};

struct Cache {
    std::uint32_t used;
    /// The position of the newest trailer with each hash.
    std::uint32_t buckets[bucket_count];
};

Cache caches[isa::shape_count];
/// Pages of it that are never written cost nothing.
std::byte draft[256 * 1024];

std::size_t bucket_of(std::span<const std::byte> code) {
    std::uint32_t hash = 2166136261U;  // FNV-1a
    for (const std::byte byte : code) hash = (hash ^ static_cast<std::uint32_t>(byte)) * 16777619U;
    return (hash ^ hash >> 16) % bucket_count;
}

const std::byte* find(const std::byte* arena, std::uint32_t position, std::span<const std::byte> code) {
    for (Trailer trailer{}; position != 0; position = trailer.next) {
        std::memcpy(&trailer, arena + position, sizeof trailer);
        const std::byte* start = arena + position - trailer.size;
        if (trailer.size == code.size() && std::memcmp(start, code.data(), code.size()) == 0) return start;
    }
    return nullptr;
}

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
    if (!recipe.arguments.empty()) return recipe;
    std::array<Value, moves.size()> values{};
    Plan plan{.params = values};
    // Neither fails on four pointers.
    static_cast<void>(lower_on<host_target.architecture>(isa::plain_signature(sizeof(void*)), host_target, plan));
    static_cast<void>(make_recipe(plan, sizeof(void*), moves, recipe));
    // A stub must not save a register that this processor lacks.
    recipe.scratch.vector &= static_cast<std::uint32_t>((std::uint64_t{1} << CONVOKE_VECTORS_PRESENT) - 1);
    return recipe;
}

}  // namespace

convoke_status compile_stub(const os::Lock& /*held*/, StubSource write, const void* subject, const void** code) {
    if (!isa::runs_generated_code()) return CONVOKE_NO_EXECUTABLE_MEMORY;
    isa::HostAssembler assembler({draft, sizeof draft - sizeof(Trailer)}, sizeof(void*));
    const auto [bytes, shape] = write({assembler, plain_recipe()}, subject);
    if (bytes.empty()) return CONVOKE_LIMIT_EXCEEDED;

    Cache& cache = caches[static_cast<std::size_t>(shape)];
    const std::span<std::byte> arena = arena_of(shape);
    if (arena.empty()) return CONVOKE_NO_EXECUTABLE_MEMORY;
    std::uint32_t& newest = cache.buckets[bucket_of(bytes)];
    *code = find(arena.data(), newest, bytes);
    if (*code != nullptr) return CONVOKE_OK;

    const Trailer trailer{static_cast<std::uint32_t>(bytes.size()), newest};
    const std::uint32_t size = trailer.size + static_cast<std::uint32_t>(sizeof trailer);
    if (size > arena.size() - cache.used) return CONVOKE_LIMIT_EXCEEDED;
    std::memcpy(draft + trailer.size, &trailer, sizeof trailer);
    if (!os::publish_code(&arena[cache.used], {draft, size})) return CONVOKE_NO_EXECUTABLE_MEMORY;

    *code = &arena[cache.used];
    newest = cache.used + trailer.size;
    cache.used += align_up(size, code_align);
    return CONVOKE_OK;
}

}  // namespace convoke
