#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace convoke::pasted {

/// Splits text that may not be C at all into words, literals, `::` and single bytes, each a view into
/// the text. Spaces and comments are left out.
std::vector<std::string_view> tokenize(std::string_view text);

/// A name or a keyword.
bool is_word(std::string_view token);

/// Tokens that can be asked for beyond either end, where they are empty.
class Tokens {
public:
    explicit Tokens(std::string_view text) : text_(text), tokens_(tokenize(text)) {}

    [[nodiscard]] std::size_t size() const { return tokens_.size(); }
    std::string_view operator[](std::size_t index) const {
        return index < size() ? tokens_[index] : std::string_view();
    }
    /// In the text; its end for a token that is not there.
    [[nodiscard]] std::size_t offset(std::size_t index) const {
        return index < size() ? static_cast<std::size_t>(tokens_[index].data() - text_.data()) : text_.size();
    }
    [[nodiscard]] std::size_t end_offset(std::size_t index) const { return offset(index) + (*this)[index].size(); }
    /// The bracket that closes the one at `index`, or `size()`.
    [[nodiscard]] std::size_t closing(std::size_t index) const;
    /// The first token of a later line.
    [[nodiscard]] std::size_t next_line(std::size_t index) const;
    /// Overwrites tokens `first` to `last` with spaces in a copy of the text. Lines and columns stay in place.
    void erase(std::string& copy, std::size_t first, std::size_t last) const;

private:
    std::string_view text_;
    std::vector<std::string_view> tokens_;
};

/// Whether `word` is in a list with spaces between its words.
bool is_among(std::string_view word, std::string_view list);

}  // namespace convoke::pasted
