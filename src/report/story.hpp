#pragma once

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "commands/printf/printf.hpp"
#include "report/contrast.hpp"
#include "report/excerpts.hpp"
#include "report/facts.hpp"
#include "report/steps.hpp"

namespace convoke {

/// A box as one side sees it, and the steps during which it holds.
struct Holding {
    Box box;
    std::size_t colour = 0;
    std::size_t from = 0;
    std::size_t until = std::numeric_limits<std::int32_t>::max();
};

/// One register or stack row.
struct Line {
    /// One; for a diff, the caller's and the callee's.
    std::vector<Holding> slots;
    std::string title{};
    std::vector<std::string> notes{};
    bool is_wrong = false;

    /// The box that names the place.
    [[nodiscard]] const Box& box() const { return slots.back().box; }
};

struct Section {
    std::string title;
    std::string hint{};
    std::vector<Line> lines{};
};

enum class Tone : std::uint8_t { plain, good, warning, bad };

constexpr std::string_view name_of(Tone tone) {
    return std::to_array<std::string_view>({"plain", "good", "warning", "bad"})[static_cast<std::size_t>(tone)];
}

struct Message {
    Tone tone;
    std::string text;
    std::string detail{};
};

/// All that the SVG and the page say about one call, or about one caller and callee.
struct Story {
    /// Tells it from the function's other stories: the target.
    std::string tab{};
    std::string title{};
    std::string subtitle{};
    /// A diff's verdict and findings, or why there is no Plan.
    std::vector<Message> messages{};
    /// For a diff, what each side believes.
    std::vector<Fact> sides{};
    Section registers{"Registers"};
    Section stack{"Stack", "from high addresses to low; in brackets, the callee's view on entry and in its frame"};
    Section result{"Result"};
    /// For a diff, what each side expects to be popped.
    Section cleanup{"Clean-up"};
    std::string_view stack_pointer{};
    std::string_view frame_pointer{};
    std::vector<Step> steps{};
    std::vector<Excerpt> listings{};
    /// The values that have no line.
    std::vector<Fact> unpictured{};
    std::vector<Fact> facts{};
    std::vector<Fact> convention{};

    [[nodiscard]] std::array<const Section*, 4> sections() const { return {&registers, &stack, &result, &cleanup}; }
};

/// One function: an entry of the page's index.
struct Chapter {
    std::string name;
    std::vector<Story> stories;
    /// Where there are several targets, how they differ.
    std::vector<std::string> targets{};
    std::vector<Contrast> contrasts{};
};

/// Makes chapters one at a time, so that a header's are never all in memory.
struct Book {
    std::size_t size;
    std::function<Chapter(std::size_t)> chapter;
};

Story story_of(const Call& call, bool with_listings = false);
Story story_of(const Diff& diff);
Story story_of(const FormatReport& report);

/// The parts that both kinds of story share. `parties` is one party, or a caller and a callee.
Story tell(std::span<const Party> parties, const Timeline& timeline);

/// `struct P p`, `const char *name`, `result: int`.
std::string declare(const ShownValue& shown);

}  // namespace convoke
