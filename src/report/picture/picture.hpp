#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "compare/diff.hpp"
#include "report/answer.hpp"
#include "report/facts.hpp"
#include "report/picture/steps.hpp"

namespace convoke {

/// One register or stack row.
struct Line {
    /// One; for a comparison, the caller's and the callee's.
    std::vector<Box> boxes;
    std::string title{};
    std::vector<std::string> notes{};
    bool is_wrong = false;

    /// The box that names the place.
    [[nodiscard]] const Box& box() const { return boxes.back(); }
};

struct Section {
    std::string title;
    std::string hint{};
    std::vector<Line> lines{};
};

struct Message {
    /// A class of the style sheets: `plain`, or for a verdict `good`, `warning` or `bad`.
    std::string_view style;
    std::string text;
    std::string detail{};
};

/// A listing, as the page shows it beside the steps.
struct Assembly {
    struct Part {
        std::string comment;
        std::string code;
        /// 0 for none.
        std::size_t step;
    };

    std::string title;
    /// How to get the whole listing, or why there is none.
    std::string hint{};
    std::vector<Part> parts{};
};

/// All that the SVG and the page say about one call, or about one caller and callee.
struct Picture {
    /// Tells it from the function's other pictures: the target.
    std::string tab{};
    std::string title{};
    std::string subtitle{};
    /// A comparison's verdict and findings, or why there is no Plan.
    std::vector<Message> messages{};
    /// For a comparison, what each side believes.
    std::vector<Fact> sides{};
    Section registers{"Registers"};
    Section stack{"Stack", "from high addresses to low; in brackets, the callee's view on entry and in its frame"};
    Section result{"Result"};
    /// For a comparison, what each side expects to be popped.
    Section cleanup{"Clean-up"};
    std::string_view stack_pointer{};
    std::string_view frame_pointer{};
    std::vector<Step> steps{};
    std::vector<Assembly> listings{};
    /// The values that have no line.
    std::vector<Fact> unpictured{};
    std::vector<Fact> facts{};
    std::vector<Fact> convention{};

    [[nodiscard]] std::array<const Section*, 4> sections() const { return {&registers, &stack, &result, &cleanup}; }
};

/// The pictures of one function, which has an entry in the page's index.
struct PictureGroup {
    std::string name;
    std::vector<Picture> pictures;
    /// Where there are several targets, how they differ.
    std::vector<std::string> targets{};
    std::vector<Aspect> aspects{};
};

/// The boxes and steps, without words beside them. `diagrams` is one, or a caller's and a callee's.
Picture picture_of(std::span<const Diagram> diagrams, const Timeline& timeline);

/// A caller beside its callee, with the mismatches and notes. It still needs a title.
Picture picture_of(const Diff& diff, Message verdict, std::span<const Fact> fixes);

/// Says why a function has no Plan.
Picture picture_of_error(const Declaration& function);

/// Gives the group with an index. Groups are made one at a time, so that a header's are never all in memory.
using GroupMaker = llvm::function_ref<PictureGroup(std::size_t)>;

/// A whole, self-contained SVG file or page.
std::string draw(std::size_t group_count, GroupMaker make_group, const OutputForm& form);

}  // namespace convoke
