#pragma once

#include <cstddef>
#include <span>

namespace convoke::os {

#if defined(__linux__) || defined(_WIN32)
inline constexpr bool has_executable_memory = true;
#else
inline constexpr bool has_executable_memory = false;
#endif

/// As `malloc` and `free`. All the library's objects come from here.
void* allocate(std::size_t size);
void release(void* memory);

/// Zeroed, writable pages that start at a multiple of `size`, a power of two. Null on failure.
std::byte* map_aligned(std::size_t size);
void unmap(std::span<std::byte> pages);

/// Makes `code` executable at `place`, and keeps what precedes it in its first page, which other
/// threads may be running. `place` is in an arena, or is `code` itself, in pages from map_aligned.
/// No page is ever writable and executable, or shared with another process. Safe in a signal handler.
/// Keeps `errno`.
[[nodiscard]] bool publish_code(std::byte* place, std::span<const std::byte> code);

}  // namespace convoke::os
