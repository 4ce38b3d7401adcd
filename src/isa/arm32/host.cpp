#include <bit>

#include "isa/gates.hpp"

#ifdef __linux__
#include <sys/auxv.h>
#endif

namespace convoke::isa {

#ifdef __linux__

#pragma GCC visibility push(hidden)
extern "C" {
/// For the gates, which move vectors only for a plan that has asked `has_vectors_of`.
constinit std::atomic<bool> convoke_has_32_doubles = false;
extern const std::array<std::int32_t, sizeof(Trampoline) / 4> convoke_model_trampoline;
/// The linker's table of unwind entries, two words each, in order of address.
extern const std::int32_t unwind_table_end[] asm("__exidx_end");
}
#pragma GCC visibility pop

int count_doubles() {
    const unsigned long features = getauxval(AT_HWCAP);
    if ((features & HWCAP_ARM_VFPD32) == 0) return (features & HWCAP_ARM_VFP) != 0 ? 16 : 0;
    convoke_has_32_doubles.store(true, std::memory_order_relaxed);
    return 32;
}

bool runs_generated_code() { return true; }

// lld drops the arenas' entries, because their section is not executable.
bool unwinds_arenas() {
    const auto last_entry = reinterpret_cast<Word>(unwind_table_end) - 8;
    const std::int32_t distance = *reinterpret_cast<const std::int32_t*>(last_entry) << 1 >> 1;
    return last_entry + static_cast<Word>(distance) >= reinterpret_cast<Word>(convoke_generated_saving_code);
}

Trampoline trampoline_for(std::int32_t distance) {
    // The model's slot is at its own start.
    auto words = convoke_model_trampoline;
    words.back() += distance;
    return std::bit_cast<Trampoline>(words);
}

#elif defined(__ARM_FP)

int count_doubles() { return 16; }

#else

// A build without the FPU cannot know whether there is one, or whether it is switched on.
int count_doubles() { return 0; }

#endif

// A quad register is only a pair of doubles to a call, so it needs no NEON.
bool has_vectors_of(std::uint32_t width) { return width == 0 || count_doubles() != 0; }

}  // namespace convoke::isa
