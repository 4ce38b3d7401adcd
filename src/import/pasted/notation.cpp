#include <algorithm>
#include <array>

#include "import/pasted/rewrite.hpp"
#include "import/pasted/tokens.hpp"

namespace convoke::pasted {
namespace {

using Replacement = std::pair<std::string_view, std::string_view>;

constexpr auto lookalikes = std::to_array<Replacement>({
    {"\u00A0", " "},  {"\u2002", " "},  {"\u2003", " "},  {"\u2007", " "},   {"\u2009", " "}, {"\u200A", " "},
    {"\u202F", " "},  {"\u3000", " "},  {"\u2028", "\n"}, {"\u2029", "\n"},  {"\u00AD", ""},  {"\u200B", ""},
    {"\u200C", ""},   {"\u200D", ""},   {"\u200E", ""},   {"\u200F", ""},    {"\u2060", ""},  {"\uFEFF", ""},
    {"\u201C", "\""}, {"\u201D", "\""}, {"\u201E", "\""}, {"\u2018", "'"},   {"\u2019", "'"}, {"\u2010", "-"},
    {"\u2011", "-"},  {"\u2013", "-"},  {"\u2212", "-"},  {"\u2026", "..."}, {"\u2217", "*"}, {"\uFB01", "fi"},
    {"\uFB02", "fl"}, {"\uFB00", "ff"}, {"\x1A", ""},
});

/// Edits keep every line and column in place, so that errors point where the reader looks.
class Eraser {
public:
    explicit Eraser(const std::string& text) : tokens_(text), result_{.text = text} {}

    Rewritten run() && {
        for (std::size_t index = 0; index < tokens_.size(); index = tokens_.next_line(index)) erase_heading(index);
        for (std::size_t index = 0; index < tokens_.size(); ++index) {
            const std::string_view token = tokens_[index];
            if (token == "(") erase_forward_parameters(index);
            if (token == "[") index = rewrite_brackets(index);
        }
        return std::move(result_);
    }

private:
    void erase(std::size_t first, std::size_t last) { tokens_.erase(result_.text, first, last); }

    void erase_heading(std::size_t first) {
        const std::size_t last = tokens_.next_line(first) - 1;
        const bool is_word_alone = first == last && is_among(tokens_[first], "Syntax Copy C cpp SYNOPSIS");
        const bool is_language = last == first + 2 && tokens_[first] == "C" && tokens_[last] == "+";
        const bool is_fence = tokens_[first] == "`" && tokens_[first + 1] == "`";
        if (is_word_alone || is_language || is_fence) erase(first, last);
        if (!has_cut_ && tokens_[first] == "Feature" && tokens_[first + 1] == "Test") {
            erase(first, tokens_.size());
            has_cut_ = true;
        }
    }

    /// Recent man pages declare a size before its array: `read(size_t n; int fd, void buf[n], size_t n)`.
    void erase_forward_parameters(std::size_t open) {
        if (tokens_[open - 1] == "for") return;
        std::size_t last = open;
        for (std::size_t index = open + 1; is_word(tokens_[index]) || is_among(tokens_[index], ", * ;"); ++index) {
            if (tokens_[index] == ";") last = index;
        }
        if (last > open && is_word(tokens_[last + 1])) erase(open + 1, last);
    }

    /// Returns the last token that it has dealt with.
    std::size_t rewrite_brackets(std::size_t open) {
        const std::size_t close = tokens_.closing(open);
        if (close == tokens_.size()) return close;
        if (is_among(tokens_[open - 1], "( , ]") &&
            is_among(tokens_[open + 1], "in out optional ref retval annotation")) {
            erase(open, close);
            result_.has_directions = true;
            return close;
        }

        const bool is_named = is_word(tokens_[open - 1]) && tokens_[open - 1] != "void";
        const bool is_void = tokens_[open - (is_named ? 2 : 1)] == "void";
        bool is_notation = false;
        for (std::size_t index = open + 1; index < close; ++index) {
            is_notation = is_notation || is_among(tokens_[index], "_Nullable _Nonnull") ||
                          (tokens_[index] == "." && !is_word(tokens_[index - 1])) ||
                          (tokens_[index] == "." && tokens_[index - 1] == "restrict") ||
                          (index == close - 1 && is_word(tokens_[index]) && is_later_parameter(tokens_[index], close));
        }
        if (is_void) {
            // There are no arrays of void: `void buf[.n]` becomes `void *buf`.
            const std::size_t first = is_named ? open - 1 : open;
            erase(first, close);
            const std::string pointer = "*" + std::string(is_named ? tokens_[first] : "");
            result_.text.replace(tokens_.offset(first), pointer.size(), pointer);
        } else if (is_notation) {
            erase(open + 1, close - 1);
        }
        return close;
    }

    [[nodiscard]] bool is_later_parameter(std::string_view name, std::size_t from) const {
        constexpr std::size_t reach = 64;
        for (std::size_t index = from; index < from + reach && tokens_[index] != ";"; ++index) {
            if (tokens_[index] == name && is_among(tokens_[index + 1], ", )")) return true;
        }
        return false;
    }

    Tokens tokens_;
    Rewritten result_;
    bool has_cut_ = false;
};

}  // namespace

std::string plain_characters(std::string_view text) {
    const auto may_start_lookalike = [](char c) { return (c & 0x80) != 0 || c == '\x1A'; };
    if (std::ranges::none_of(text, may_start_lookalike)) return std::string(text);

    std::string plain;
    std::size_t copied = 0;
    for (const std::string_view token : tokenize(text)) {
        const auto at = static_cast<std::size_t>(token.data() - text.data());
        if (at < copied || !may_start_lookalike(token[0])) continue;
        const auto* found = std::ranges::find_if(
            lookalikes, [&](const Replacement& entry) { return text.substr(at).starts_with(entry.first); });
        if (found == lookalikes.end()) continue;
        plain.append(text.substr(copied, at - copied)).append(found->second);
        copied = at + found->first.size();
    }
    return plain.append(text.substr(copied));
}

Rewritten remove_notation(const std::string& text) { return Eraser(text).run(); }

}  // namespace convoke::pasted
