// A guarded call is an interpreted one, through a wary gate, with the registers compared around it.

#include <bit>
#include <cstring>
#include <new>

#include "runtime/callback.hpp"
#include "runtime/objects.hpp"
#include "runtime/violation.hpp"

namespace convoke {
namespace {

using isa::Word;

constexpr std::uint32_t direction_flag = 1U << 10;
constexpr std::uint32_t frame_pointer = 1U << CONVOKE_FRAME_POINTER;

/// No callee hits on these by chance, and each register has its own.
constexpr Word canary(std::uint32_t number) { return static_cast<Word>(0x6b3a91c75e2d4f00) + number; }

void for_each_bit(std::uint32_t bits, auto visit) {
    for (; bits != 0; bits &= bits - 1) visit(static_cast<std::uint32_t>(std::countr_zero(bits)));
}

/// It copies what it needs of the recipe, because the callee may free that.
struct Watch : CallHook {
    explicit Watch(const Recipe& recipe)
        : CallHook{plant, inspect},
          promise{recipe.convention, recipe.stack_bytes, recipe.callee_pops},
          preserved{recipe.preserved.integer & ~(CONVOKE_UNLOADED_REGISTERS & ~frame_pointer), recipe.preserved.vector},
          loaded(recipe.integers_in | frame_pointer),
          vector_words(recipe.preserved_vector_bytes / CONVOKE_WORD),
          x87_count(recipe.result.x87_count) {}

    static Word* words_of(const isa::Registers& registers, std::uint32_t number) {
        return reinterpret_cast<Word*>(
            const_cast<std::byte*>(&registers.vector[std::size_t{number} * CONVOKE_VECTOR_STRIDE]));
    }

    static void plant(CallHook& hook, isa::Registers& registers, std::byte* /*frame*/) {
        auto& watch = static_cast<Watch&>(hook);
        for_each_bit(watch.preserved.integer, [&](std::uint32_t number) {
            if ((watch.loaded >> number & 1) == 0) registers.integer[number] = canary(number);
            watch.before_call[number] = registers.integer[number];
        });
        for_each_bit(watch.preserved.vector, [&](std::uint32_t number) {
            std::fill_n(words_of(registers, number), watch.vector_words, canary(64 + number));
        });
    }

    static void inspect(CallHook& hook, const isa::Registers& registers) {
        auto& watch = static_cast<Watch&>(hook);
        for_each_bit(watch.preserved.integer, [&](std::uint32_t number) {
            if (registers.integer[number] != watch.before_call[number]) watch.changed.integer |= 1U << number;
        });
        for_each_bit(watch.preserved.vector, [&](std::uint32_t number) {
            const std::span words(words_of(registers, number), watch.vector_words);
            if (std::ranges::any_of(words, [&](Word word) { return word != canary(64 + number); }))
                watch.changed.vector |= 1U << number;
        });
        watch.drift = registers.pops - static_cast<std::int32_t>(watch.promise.pops);
        if (!CONVOKE_HAS_X87) return;
        watch.leaves_direction = (registers.flags & direction_flag) != 0;
        watch.x87_drift = registers.x87_count - watch.x87_count;
    }

    Promise promise;
    RegisterSet preserved;
    std::uint32_t loaded;
    std::uint32_t vector_words;
    int x87_count;
    std::array<Word, CONVOKE_INTEGER_COUNT> before_call;

    RegisterSet changed{};
    std::int32_t drift = 0;
    int x87_drift = 0;
    bool leaves_direction = false;
};

struct Guard {
    Annex annex;
    void (*function)();
    convoke_reporter* reporter;
    void* user;
};

void call_and_report(void* result, void* const* args, void* user) {
    // The function may free its guard.
    const Guard& guard = *static_cast<const Guard*>(user);
    convoke_reporter* const reporter = guard.reporter;
    void* const reporters_user = guard.user;
    convoke_violation violation;
    if (convoke_guarded_call(guard.annex.plan, guard.function, result, args, &violation) != CONVOKE_OK)
        reporter(&violation, reporters_user);
}

}  // namespace
}  // namespace convoke

using namespace convoke;

convoke_status convoke_guarded_call(const convoke_plan* plan, void (*function)(), void* result, void* const* args,
                                    convoke_violation* violation) {
    if (plan == nullptr) return CONVOKE_NULL_ARGUMENT;
    Watch watch(plan->recipe);
    plan->objects.empty() ? interpret_call(plan->recipe, function, result, args, &watch)
                          : call_with_objects(*plan, function, result, args, &watch);
    if (watch.drift == 0 && watch.changed == RegisterSet{} && watch.x87_drift == 0 && !watch.leaves_direction)
        return CONVOKE_OK;
    if (violation != nullptr) {
        *violation = {watch.drift,          watch.changed.integer,
                      watch.changed.vector, watch.leaves_direction ? 1 : 0,
                      watch.x87_drift,      ""};
        write_message(watch.promise, *violation);
    }
    return CONVOKE_VIOLATION;
}

convoke_status convoke_guard_new(const convoke_plan* plan, void (*function)(), convoke_reporter* reporter, void* user,
                                 convoke_callback** out) {
    if (out == nullptr) return CONVOKE_NULL_ARGUMENT;
    *out = nullptr;
    if (plan == nullptr || reporter == nullptr || (function == nullptr && !plan->recipe.dispatch.slot))
        return CONVOKE_NULL_ARGUMENT;
    void* memory = os::allocate(sizeof(Guard));
    if (memory == nullptr) return CONVOKE_OUT_OF_MEMORY;
    auto* guard = new (memory) Guard{{{}, call_and_report, memory, plan, nullptr, nullptr}, function, reporter, user};
    return new_callback(os::Lock(), guard->annex, out);
}
