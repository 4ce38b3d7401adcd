#pragma once

#include <bit>

#include "isa/gates.hpp"
#include "moves/recipe.hpp"

namespace convoke {

/// The guard's part in one call: it marks the preserved registers, and sees what became of them.
class Watch {
public:
    void expect(RegisterSet preserved, std::uint32_t pops, int x87_count) {
        preserved_ = {preserved.integer & ~(CONVOKE_UNLOADED_REGISTERS & ~frame_pointer), preserved.vector};
        drift = -static_cast<std::int32_t>(pops);
        x87_drift = -x87_count;
        expected_ = canaries;
    }

    /// Where convoke_wary_call has done the planting.
    void note_frame(isa::Word frame) {
        expected_[CONVOKE_FRAME_POINTER] = frame;
        expected_[static_cast<std::size_t>(std::countr_zero(preserved_.integer))] = ~frame;
        vector_words_ = static_cast<std::uint32_t>(expected_vectors_[0].size());
        for_each_bit(preserved_.vector,
                     [&](std::uint32_t number) { expected_vectors_[number].fill(canary(64 + number)); });
    }

    /// Before the arguments are loaded.
    void plant(const Recipe& recipe, isa::Registers& registers) {
        expect(recipe.preserved, recipe.callee_pops, recipe.result.x87_count);
        vector_words_ = recipe.preserved_vector_bytes / CONVOKE_WORD;
        std::ranges::copy(canaries, registers.integer);
        if (preserved_.vector == 0) return;
        registers.vector_width = std::max(registers.vector_width, recipe.preserved_vector_bytes);
        for_each_bit(preserved_.vector,
                     [&](std::uint32_t number) { std::ranges::fill(vector(registers, number), canary(64 + number)); });
    }

    /// After they are. A custom convention may preserve a register that carries one.
    void note_loaded(isa::Registers& registers) {
        std::ranges::copy(registers.integer, expected_.begin());
        for_each_bit(preserved_.vector, [&](std::uint32_t number) {
            std::ranges::copy(vector(registers, number), expected_vectors_[number].begin());
        });
    }

    void inspect(isa::Registers& registers) {
        for_each_bit(preserved_.integer, [&](std::uint32_t number) {
            if (registers.integer[number] != expected_[number]) changed.integer |= 1U << number;
        });
        for_each_bit(preserved_.vector, [&](std::uint32_t number) {
            if (!std::ranges::equal(vector(registers, number),
                                    std::span(expected_vectors_[number]).first(vector_words_)))
                changed.vector |= 1U << number;
        });
        constexpr std::uint32_t direction_flag = 1U << 10;
        drift += registers.pops;
        if (!CONVOKE_HAS_X87) return;
        leaves_direction = (registers.flags & direction_flag) != 0;
        x87_drift += registers.x87_count;
    }

    RegisterSet changed{};
    std::int32_t drift = 0;
    int x87_drift = 0;
    bool leaves_direction = false;

private:
    using Words = std::array<isa::Word, CONVOKE_INTEGER_COUNT>;

    static constexpr std::uint32_t frame_pointer = 1U << CONVOKE_FRAME_POINTER;
    static constexpr auto canary = [](std::uint32_t number) { return static_cast<isa::Word>(CONVOKE_CANARY) + number; };
    static constexpr Words canaries = [] {
        Words words{};
        for (std::uint32_t number = 0; number < words.size(); ++number) words[number] = canary(number);
        return words;
    }();

    static void for_each_bit(std::uint32_t bits, auto visit) {
        for (; bits != 0; bits &= bits - 1) visit(static_cast<std::uint32_t>(std::countr_zero(bits)));
    }

    [[nodiscard]] std::span<isa::Word> vector(isa::Registers& registers, std::size_t number) const {
        return {reinterpret_cast<isa::Word*>(&registers.vector[number * CONVOKE_VECTOR_STRIDE]), vector_words_};
    }

    RegisterSet preserved_{};
    std::uint32_t vector_words_ = 0;
    Words expected_;
    std::array<std::array<isa::Word, std::min(CONVOKE_VECTOR_STRIDE, 16) / CONVOKE_WORD>, CONVOKE_VECTOR_COUNT>
        expected_vectors_;
};

}  // namespace convoke
