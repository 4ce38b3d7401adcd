#include "lower/register_names.hpp"

#include <algorithm>

namespace convoke {
namespace {

constexpr std::uint8_t bit_of(Architecture architecture) {
    return static_cast<std::uint8_t>(1U << static_cast<unsigned>(architecture));
}

constexpr std::uint8_t x32 = bit_of(Architecture::x86_32);
constexpr std::uint8_t x64 = bit_of(Architecture::x86_64);
constexpr std::uint8_t any_x86 = x32 | x64;
constexpr std::uint8_t arm32 = bit_of(Architecture::arm32);
constexpr std::uint8_t arm64 = bit_of(Architecture::arm64);
constexpr std::uint8_t riscv = bit_of(Architecture::riscv64);

/// Consecutive registers whose names have one pattern. In it `#` counts up from `first_label`, `*`
/// is the register's name on the 8086, and `?` is the first letter of that.
struct Family {
    std::uint8_t architectures;
    std::array<char, 6> pattern;
    Bank bank;
    std::uint8_t width;
    std::uint8_t first;
    std::uint8_t count = 1;
    std::uint8_t first_label = first;
};

using enum Bank;

// A register's own name is in the first family that holds it.
constexpr auto families = std::to_array<Family>({
    {x64, {"r*"}, integer, 8, 0, 8},
    {x64, {"r#"}, integer, 8, 8, 8},
    {any_x86, {"e*"}, integer, 4, 0, 8},
    {any_x86, {"*"}, integer, 2, 0, 8},
    {any_x86, {"?l"}, integer, 1, 0, 4},
    {any_x86, {"?h"}, integer, 0, 0, 4},
    {any_x86, {"*l"}, integer, 1, 4, 4},  // Decompilers write `sil` in 32-bit code too.
    {x64, {"r#d"}, integer, 4, 8, 8},
    {x64, {"r#w"}, integer, 2, 8, 8},
    {x64, {"r#b"}, integer, 1, 8, 8},
    {any_x86, {"xmm#"}, vector, 16, 0, 32},
    {any_x86, {"ymm#"}, vector, 32, 0, 32},
    {any_x86, {"zmm#"}, vector, 64, 0, 32},
    {any_x86, {"st#"}, x87, 10, 0, 8},
    {any_x86, {"st(#)"}, x87, 10, 0, 8},
    {any_x86, {"st"}, x87, 10, 0},
    {any_x86, {"mm#"}, mmx, 8, 0, 8},

    {arm32, {"lr"}, integer, 4, 14},
    {arm32, {"r#"}, integer, 4, 0, 16},
    {arm32, {"fp"}, integer, 4, 11},
    {arm32, {"ip"}, integer, 4, 12},
    {arm32, {"sp"}, integer, 4, 13},
    {arm32, {"pc"}, integer, 4, 15},
    {arm64, {"v#"}, vector, 16, 0, 32},
    {arm32 | arm64, {"s#"}, vector, 4, 0, 32},
    {arm32 | arm64, {"d#"}, vector, 8, 0, 32},
    {arm32, {"q#"}, vector, 16, 0, 16},
    {arm64, {"q#"}, vector, 16, 0, 32},
    {arm64, {"h#"}, vector, 2, 0, 32},
    {arm64, {"b#"}, vector, 1, 0, 32},
    {arm64, {"x#"}, integer, 8, 0, 31},
    {arm64, {"w#"}, integer, 4, 0, 31},
    {arm64, {"fp"}, integer, 8, 29},
    {arm64, {"lr"}, integer, 8, 30},
    {arm64, {"sp"}, integer, 8, 31},

    {riscv, {"zero"}, integer, 8, 0},
    {riscv, {"ra"}, integer, 8, 1},
    {riscv, {"sp"}, integer, 8, 2},
    {riscv, {"gp"}, integer, 8, 3},
    {riscv, {"tp"}, integer, 8, 4},
    {riscv, {"t#"}, integer, 8, 5, 3, 0},
    {riscv, {"s#"}, integer, 8, 8, 2, 0},
    {riscv, {"a#"}, integer, 8, 10, 8, 0},
    {riscv, {"s#"}, integer, 8, 18, 10, 2},
    {riscv, {"t#"}, integer, 8, 28, 4, 3},
    {riscv, {"fp"}, integer, 8, 8},
    {riscv, {"x#"}, integer, 8, 0, 32},
    {riscv, {"ft#"}, vector, 8, 0, 8},
    {riscv, {"fs#"}, vector, 8, 8, 2, 0},
    {riscv, {"fa#"}, vector, 8, 10, 8, 0},
    {riscv, {"fs#"}, vector, 8, 18, 10, 2},
    {riscv, {"ft#"}, vector, 8, 28, 4, 8},
    {riscv, {"f#"}, vector, 8, 0, 32},
});

RegisterName spell(const Family& family, unsigned index) {
    constexpr std::string_view words = "axcxdxbxspbpsidi";
    const std::size_t label = family.first_label + index;
    RegisterName name;
    char* next = name.text.data();
    for (const char letter : family.pattern) {
        if (letter == '#') {
            if (label >= 10) *next++ = static_cast<char>('0' + label / 10);
            *next++ = static_cast<char>('0' + label % 10);
        } else if (letter == '*' || letter == '?') {
            *next++ = words[2 * label];
            if (letter == '*') *next++ = words[2 * label + 1];
        } else {
            *next++ = letter;
        }
    }
    return name;
}

constexpr char lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

Register parse_register(std::string_view word, Architecture architecture) {
    for (const Family& family : families) {
        if ((family.architectures & bit_of(architecture)) == 0) continue;
        for (unsigned index = 0; index < family.count; ++index) {
            if (std::ranges::equal(word, spell(family, index).view(), {}, lower_case)) {
                return {family.bank, static_cast<std::uint8_t>(family.first + index), family.width};
            }
        }
    }
    return {};
}

bool is_flag(std::string_view word) {
    constexpr std::string_view letters = "cpazsonv";
    return word.size() == 2 && lower_case(word[1]) == 'f' &&
           std::ranges::find(letters, lower_case(word[0])) != letters.end();
}

/// Takes the next word off `text`, with the spaces around it. A comma or a colon ends a word too.
std::string_view take_word(std::string_view& text) {
    const auto skip = [&](auto is_skipped) {
        const auto* start = text.begin();
        while (!text.empty() && is_skipped(text.front())) text.remove_prefix(1);
        return std::string_view(start, text.begin());
    };
    const auto is_space = [](char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); };
    skip(is_space);
    const std::string_view word =
        skip([&](char letter) { return !is_space(letter) && letter != ',' && letter != ':'; });
    skip(is_space);
    return word;
}

bool take(std::string_view& text, char mark) {
    if (!text.starts_with(mark)) return false;
    text.remove_prefix(1);
    return true;
}

}  // namespace

RegisterName name_of(Register reg, Architecture architecture) {
    for (const Family& family : families) {
        const unsigned index = unsigned{reg.number} - family.first;
        const bool is_wide_enough = reg.bank != vector || reg.width <= family.width;
        if ((family.architectures & bit_of(architecture)) != 0 && family.bank == reg.bank && index < family.count &&
            is_wide_enough) {
            return spell(family, index);
        }
    }
    return {{"?"}};
}

std::optional<CustomPlace> parse_place(std::string_view text, Architecture architecture) {
    CustomPlace place{.low = parse_register(take_word(text), architecture)};
    if (place.low && take(text, ':')) {
        place.high = place.low;
        place.low = parse_register(take_word(text), architecture);
    }
    if (!place.low || !text.empty()) return std::nullopt;
    return place;
}

std::optional<RegisterSet> parse_registers(std::string_view text, Architecture architecture) {
    RegisterSet set;
    do {
        const std::string_view word = take_word(text);
        if (word.empty() && text.empty()) break;
        const Register reg = parse_register(word, architecture);
        if (!reg && !is_flag(word)) return std::nullopt;
        set = set | set_of(reg, architecture);
    } while (take(text, ',') || !text.empty());
    return set;
}

}  // namespace convoke
