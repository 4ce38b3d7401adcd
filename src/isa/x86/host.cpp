#include <cpuid.h>

#include <cstring>

#include "isa/gates.hpp"

namespace convoke::isa {
namespace {

constexpr std::uint32_t sse_width = 16;

/// Not __builtin_cpu_supports: its constructor would make every program's start-up pay for cpuid,
/// which traps under a hypervisor.
std::uint32_t find_widest_vector() {
    unsigned a = 0, b = 0, c = 0, d = 0;
    __cpuid(1, a, b, c, d);
    if ((d & bit_SSE2) == 0) return 1;
    if ((c & bit_OSXSAVE) == 0 || (c & bit_AVX) == 0) return sse_width;
    unsigned saved_state = 0;
    asm("xgetbv" : "=a"(saved_state), "=d"(d) : "c"(0));
    constexpr unsigned ymm_state = 0x06, zmm_state = 0xe6;
    if ((saved_state & ymm_state) != ymm_state) return sse_width;
    const bool has_avx512 = __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 && (b & bit_AVX512F) != 0;
    return has_avx512 && (saved_state & zmm_state) == zmm_state ? 64 : 32;
}

}  // namespace

bool has_vectors_of(std::uint32_t width) {
    static constinit std::atomic<std::uint32_t> widest = 0;
    if (width <= (CONVOKE_WORD == 8 ? sse_width : 0)) return true;
    if (widest == 0) widest = find_widest_vector();
    return width <= widest;
}

bool runs_generated_code() { return has_vectors_of(sse_width); }

#if defined(__i386__) && defined(__linux__)
// The entries read eip, which LLVM's unwinder has no number for. Only it has this function.
extern "C" [[gnu::weak, gnu::visibility("default")]] int unw_is_signal_frame(void* cursor);
bool unwinds_arenas() { return unw_is_signal_frame == nullptr; }
#else
bool unwinds_arenas() { return true; }
#endif

extern "C" [[gnu::visibility("hidden")]] const Trampoline convoke_model_trampoline;

Trampoline trampoline_for(std::int32_t distance) {
    // The model's slot is at its own start.
    Trampoline trampoline = convoke_model_trampoline;
    const auto move_slot = [&](std::size_t displacement_at) {
        std::int32_t displacement = 0;
        std::memcpy(&displacement, &trampoline[displacement_at], sizeof displacement);
        displacement += distance;
        std::memcpy(&trampoline[displacement_at], &displacement, sizeof displacement);
    };
    move_slot(CONVOKE_WORD == 8 ? 7 : 16);
    if (CONVOKE_QUICK_ENTRY != 0) move_slot(CONVOKE_QUICK_ENTRY + 12);
    return trampoline;
}

}  // namespace convoke::isa
