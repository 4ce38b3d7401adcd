#include "import/pasted/custom_notation.hpp"

#include <algorithm>
#include <utility>

#include "import/pasted/tokens.hpp"
#include "import/pasted/vocabulary.hpp"
#include "lower/register_names.hpp"

namespace convoke::pasted {
namespace {

/// Tokens `first` to `last`.
struct Range {
    std::size_t first;
    std::size_t last;
};

/// Lists that lie deeper keep their notation, for Clang to refuse. Each level copies the text of the next.
constexpr std::size_t deepest = 64;

class Taker {
public:
    Taker(std::string& text, Architecture architecture)
        : original_(text), tokens_(original_), text_(text), architecture_(architecture) {}

    CustomNotations run() && {
        for (std::size_t index = 0; index < tokens_.size(); ++index) index = step(index);
        return std::move(found_);
    }

private:
    /// An open parenthesis, or what has been said of the next one.
    struct List {
        CustomNotation notation{};
        /// The notation's tokens.
        std::vector<Range> marks{};
        /// A parameter points to a custom function, which only its text as written shows.
        bool has_inner_marks = false;
        std::size_t open = 0;
        /// The parameters so far. The last has not ended.
        std::vector<Range> params{};
        std::size_t template_depth = 0;
    };

    /// Returns the last token that it has dealt with.
    std::size_t step(std::size_t index) {
        const std::string_view token = tokens_[index];
        if (token == "__usercall" || token == "__userpurge") {
            next_.notation.is_repeated |= next_.notation.convention != Convention::unspecified;
            next_.notation.convention = token == "__usercall" ? Convention::usercall : Convention::userpurge;
            next_.marks.push_back({index, index});
            has_keyword_ = true;
        } else if (const auto list = token == "__spoils" ? angle_brackets(index + 1) : std::nullopt) {
            return note(next_, next_.notation.spoils, {index, list->last}, *list);
        } else if (const auto place = place_at(index)) {
            const Range mark{index, place->last};
            if (tokens_[place->last + 1] == "(") return note(next_, next_.notation.result, mark, *place);
            if (!open_.empty()) return note(open_.back(), open_.back().notation.params.back().place, mark, *place);
        } else if (token == "(") {
            open(index);
        } else if (token == ";" || token == "{" || token == "}") {
            next_ = {};
            open_.clear();
            has_keyword_ = false;
        } else if (!open_.empty()) {
            step_in_list(open_.back(), index);
        }
        return index;
    }

    void step_in_list(List& list, std::size_t index) {
        const std::string_view token = tokens_[index];
        if (token == "<") ++list.template_depth;
        if (token == ">" && list.template_depth > 0) --list.template_depth;
        if (token != ")" && (token != "," || list.template_depth > 0)) return;
        list.params.back().last = index - 1;
        if (token == ",") return begin_parameter(list, index + 1);
        const bool has_marks = !list.marks.empty();
        if ((has_marks || list.has_inner_marks) && open_.size() <= deepest) finish(list);
        open_.pop_back();
        if (has_marks && !open_.empty()) open_.back().has_inner_marks = true;
    }

    /// Brackets that hold no more than registers and what lies between them.
    [[nodiscard]] std::optional<Range> angle_brackets(std::size_t open) const {
        if (tokens_[open] != "<") return std::nullopt;
        for (std::size_t index = open + 1; index < tokens_.size() && !is_among(tokens_[index], "< ; {"); ++index) {
            if (tokens_[index] == ">") return Range{open, index};
        }
        return std::nullopt;
    }

    /// Without its `@`, which IDA once did not write, only the name inside tells a place from a template.
    [[nodiscard]] std::optional<Range> place_at(std::size_t index) const {
        if (tokens_[index] == "@") return angle_brackets(index + 1);
        const auto brackets = has_keyword_ ? angle_brackets(index) : std::nullopt;
        if (!brackets || !is_among(tokens_[brackets->last + 1], "( , )")) return std::nullopt;
        const std::string name = inside(*brackets);
        const bool is_place = parse_place(name, architecture_) || parse_place(name, Architecture::x86_64) ||
                              (name.size() == 2 && parse_registers(name, architecture_));
        return is_place ? brackets : std::nullopt;
    }

    std::size_t note(List& list, std::optional<std::string>& said, Range mark, Range brackets) const {
        list.notation.is_repeated |= said.has_value();
        said = inside(brackets);
        list.marks.push_back(mark);
        return mark.last;
    }

    void open(std::size_t index) {
        const std::string_view after = tokens_[index + 1];
        const bool is_declarator = is_among(after, "* & (") || is_convention(after);
        const bool is_attribute = is_among(tokens_[index - 1], "( __attribute__ __declspec __shifted");
        open_.push_back(is_declarator || is_attribute ? List{} : std::exchange(next_, {}));
        open_.back().open = index;
        begin_parameter(open_.back(), index + 1);
    }

    static void begin_parameter(List& list, std::size_t first) {
        list.params.push_back({first, first});
        list.notation.params.emplace_back();
    }

    void finish(List& list) {
        std::vector<CustomNotation::Parameter>& params = list.notation.params;
        for (std::size_t number = 0; number < params.size(); ++number) {
            const Range range = list.params[number];
            params[number].text = one_line(range);
            for (std::size_t index = range.first; index <= range.last; ++index) {
                if (tokens_[index] != "this") continue;
                text_.replace(tokens_.offset(index), explicit_this.size(), explicit_this);
            }
        }
        if (params.back().text.empty() || is_among(params.back().text, "void ...")) params.pop_back();
        for (const Range mark : list.marks) tokens_.erase(text_, mark.first, mark.last);
        found_.emplace(tokens_.offset(list.open), std::move(list.notation));
    }

    [[nodiscard]] std::string inside(Range brackets) const { return one_line({brackets.first + 1, brackets.last - 1}); }

    [[nodiscard]] std::string one_line(Range range) const {
        std::string line;
        for (std::size_t index = range.first; index <= range.last; ++index) {
            if (index > range.first && tokens_.end_offset(index - 1) != tokens_.offset(index)) line += ' ';
            line += tokens_[index];
        }
        return line;
    }

    std::string original_;
    Tokens tokens_;
    std::string& text_;
    Architecture architecture_;
    List next_;
    std::vector<List> open_;
    bool has_keyword_ = false;
    CustomNotations found_;
};

}  // namespace

bool CustomNotation::has_places() const {
    return result ||
           std::ranges::any_of(params, [](const Parameter& parameter) { return parameter.place.has_value(); });
}

bool CustomNotation::agrees_with(const CustomNotation& other) const {
    return convention == other.convention && result == other.result && spoils == other.spoils &&
           std::ranges::equal(params, other.params, {}, &Parameter::place, &Parameter::place);
}

bool is_custom_mark(std::string_view token) { return is_among(token, "@ __usercall __userpurge __spoils"); }

CustomNotations take_custom_notation(std::string& text, Architecture architecture) {
    return Taker(text, architecture).run();
}

}  // namespace convoke::pasted
