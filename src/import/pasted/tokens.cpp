#include "import/pasted/tokens.hpp"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace convoke::pasted {
namespace {

bool is_word_character(char c) { return llvm::isAlnum(c) || c == '_' || c == '$'; }

std::size_t comment_size(std::string_view rest) {
    if (rest.starts_with("//")) return std::min(rest.find_first_of("\r\n"), rest.size());
    if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    return 0;
}

std::size_t token_size(std::string_view rest) {
    if (rest.starts_with("::")) return 2;
    if (is_word_character(rest[0]))
        return static_cast<std::size_t>(std::ranges::find_if_not(rest, is_word_character) - rest.begin());
    if (rest[0] != '"' && rest[0] != '\'') return 1;
    for (std::size_t at = 1; at < rest.size(); at += rest[at] == '\\' ? 2 : 1) {
        if (rest[at] == rest[0]) return at + 1;
        if (rest[at] == '\n' || rest[at] == '\r') return at;
    }
    return rest.size();
}

}  // namespace

std::vector<std::string_view> tokenize(std::string_view text) {
    std::vector<std::string_view> tokens;
    while (!text.empty()) {
        const std::size_t gap = llvm::isSpace(text[0]) ? 1 : comment_size(text);
        if (gap == 0) tokens.push_back(text.substr(0, token_size(text)));
        text.remove_prefix(gap == 0 ? tokens.back().size() : gap);
    }
    return tokens;
}

bool is_word(std::string_view token) {
    return !token.empty() && is_word_character(token[0]) && !llvm::isDigit(token[0]);
}

std::size_t Tokens::closing(std::size_t index) const {
    const std::string_view open = (*this)[index];
    const std::string_view close = open == "(" ? ")" : open == "[" ? "]" : open == "<" ? ">" : "}";
    for (std::size_t depth = 0; index < size(); ++index) {
        if (tokens_[index] == open) ++depth;
        if (tokens_[index] == close && --depth == 0) return index;
    }
    return size();
}

std::size_t Tokens::next_line(std::size_t index) const {
    for (; index < size(); ++index) {
        const std::string_view gap = text_.substr(end_offset(index), offset(index + 1) - end_offset(index));
        if (gap.find_first_of("\r\n") != gap.npos && tokens_[index] != "\\") return index + 1;
    }
    return size();
}

void Tokens::erase(std::string& copy, std::size_t first, std::size_t last) const {
    for (std::size_t at = offset(first); at < end_offset(last); ++at) {
        if (copy[at] != '\n' && copy[at] != '\r') copy[at] = ' ';
    }
}

bool is_among(std::string_view word, std::string_view list) {
    if (word.empty()) return false;
    for (std::size_t at = list.find(word); at != list.npos; at = list.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
    }
    return false;
}

}  // namespace convoke::pasted
