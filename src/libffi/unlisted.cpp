// Readers take no lock. They copy a note, and then see whether the ring has come round to it meanwhile.

#include "libffi/unlisted.hpp"

#include <alloca.h>

#include <cstdio>
#include <cstdlib>
#include <new>

#if defined(__SANITIZE_THREAD__) && !defined(__clang__)
// The fences order only what the sanitizer is told to overlook.
#pragma GCC diagnostic ignored "-Wtsan"
#endif

namespace convoke::libffi {
namespace {

/// What the ring is made of and copied in.
using Cell [[gnu::vector_size(16), gnu::may_alias, gnu::aligned(alignof(std::uint64_t))]] = std::uint32_t;

constexpr std::size_t cells_for(std::size_t bytes) { return (bytes + sizeof(Cell) - 1) / sizeof(Cell); }

/// Positions count cells, and only grow.
using Position = std::size_t;

/// A note is a Label, the key's earlier words, the Recipe and its moves. Each starts a cell.
struct alignas(sizeof(Cell)) Label {
    std::uint64_t last_word;
    /// Its own, which tells it from what has been written over an older one.
    Position position;
    Position older;
    std::uint16_t word_count;
    std::uint16_t move_count;
    unsigned flags;
    unsigned bytes;
};

constexpr std::size_t ring_cells = cells_for(4 << 20);
constexpr std::size_t largest_note = ring_cells / 64;

struct Ring {
    /// The newest note for each hash.
    std::atomic<Position> newest[1 << 14];
    /// A note that starts near the end runs on past it.
    Cell cells[ring_cells + largest_note];

    std::atomic<Position>& bucket_of(const Key& key) { return newest[key.hash() >> (64 - 14)]; }
    Cell* at(Position position) { return &cells[position % ring_cells]; }
};

constinit std::atomic<Ring*> the_ring = nullptr;
/// Where the next note goes. It starts a lap on, so that 0 is no note.
constinit std::atomic<Position> ring_head = ring_cells + 1;

[[gnu::no_sanitize("thread"), gnu::always_inline]] inline void copy_cells(void* to, const Cell* from,
                                                                          std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) static_cast<Cell*>(to)[i] = static_cast<const volatile Cell*>(from)[i];
}

/// Whether what has been read of the note so far is the note.
bool is_intact(Position position) {
    std::atomic_thread_fence(std::memory_order_acquire);
    return ring_head.load(std::memory_order_relaxed) - position <= ring_cells;
}

/// Gives the cells of the key's Recipe, or null.
[[gnu::no_sanitize("thread")]] const Cell* find_note(const Key& key, Label& label) {
    Ring* ring = the_ring.load(std::memory_order_acquire);
    if (ring == nullptr) return nullptr;
    for (Position position = ring->bucket_of(key).load(std::memory_order_acquire); is_intact(position);
         position = label.older) {
        const Cell* note = ring->at(position);
        copy_cells(&label, note, cells_for(sizeof label));
        if (!is_intact(position) || label.position != position) break;
        if (label.last_word != key.last || label.word_count != key.earlier.size()) continue;
        const auto* words = reinterpret_cast<const volatile std::uint64_t*>(note + cells_for(sizeof label));
        std::size_t same = 0;
        while (same < label.word_count && words[same] == key.earlier[same]) ++same;
        if (same == label.word_count) return note + cells_for(sizeof label) + cells_for(key.earlier.size_bytes());
    }
    return nullptr;
}

}  // namespace

void make_room_to_remember() {
    if (the_ring != nullptr) return;
    void* memory = os::allocate(sizeof(Ring));
    Ring* none = nullptr;
    if (memory != nullptr && !the_ring.compare_exchange_strong(none, new (memory) Ring)) os::release(memory);
}

void remember(const Key& key, const ffi_cif& cif, const Recipe& recipe) {
    Ring* ring = the_ring;
    const std::size_t cells = cells_for(sizeof(Label)) + cells_for(key.earlier.size_bytes()) +
                              cells_for(sizeof recipe) + cells_for(recipe.arguments.size_bytes());
    if (ring == nullptr || key.last == 0 || cells > largest_note) return;
    const os::Lock lock(os::Lock::Patience::give_up);
    if (!lock) return;
    const Position position = ring_head.load(std::memory_order_relaxed);
    ring_head.store(position + cells, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_release);
    // Positions of 32 bits come round too, and no chain may.
    const Position older = position - std::clamp<Position>(position - ring->bucket_of(key), 1, ring_cells);
    const Label label{key.last,
                      position,
                      older,
                      static_cast<std::uint16_t>(key.earlier.size()),
                      static_cast<std::uint16_t>(recipe.arguments.size()),
                      cif.flags,
                      cif.bytes};
    Cell* next = ring->at(position);
    for (const auto part : {std::as_bytes(std::span(&label, 1)).subspan(0), std::as_bytes(key.earlier),
                            std::as_bytes(std::span(&recipe, 1)), std::as_bytes(recipe.arguments)}) {
        std::ranges::copy(part, reinterpret_cast<std::byte*>(next));
        next += cells_for(part.size());
    }
    ring->bucket_of(key).store(position, std::memory_order_release);
}

bool recall_cif(const Key& key, ffi_cif& cif) {
    Label label;
    if (find_note(key, label) == nullptr || !is_intact(label.position)) return false;
    set_row(cif, label.flags, label.bytes);
    return true;
}

[[gnu::no_sanitize("thread")]] void use_unlisted(const ffi_cif& cif, void (*use)(const Recipe&, void*), void* context) {
    KeyWriter writer;
    const Key key = writer.write(cif);
    Label label;
    if (const Cell* cells = find_note(key, label)) {
        constexpr std::size_t recipe_cells = cells_for(sizeof(Recipe));
        const std::size_t count = recipe_cells + cells_for(label.move_count * sizeof(Move));
        auto* copy = static_cast<Cell*>(alloca(count * sizeof(Cell)));
        copy_cells(copy, cells, count);
        auto& recipe = *reinterpret_cast<Recipe*>(copy);
        recipe.arguments = {reinterpret_cast<Move*>(copy + recipe_cells), label.move_count};
        if (is_intact(label.position)) return use(recipe, context);
    }
    const bool is_good = with_translation(cif, Need::must_succeed, [&](const Recipe& recipe) {
        remember(key, cif, recipe);
        use(recipe, context);
    });
    if (is_good) return;
    std::fputs("libffi (Convoke): a cif was used after its types were changed or freed\n", stderr);
    std::abort();
}

}  // namespace convoke::libffi
