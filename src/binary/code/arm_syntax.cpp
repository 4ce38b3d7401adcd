#include "binary/code/arm_syntax.hpp"

#include <llvm/ADT/StringExtras.h>

#include <cstdlib>

#include "binary/code/lift.hpp"

namespace convoke::binary {
namespace {

bool is_word_character(char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; }

/// Where a word stands.
enum class Brackets : std::uint8_t { before, inside, after };

void read_word(std::string_view word, bool is_negative, Brackets where, const Decoder& decoder, ArmSyntax& out) {
    if (llvm::isDigit(word.front())) {
        const std::uint64_t magnitude = std::strtoull(std::string(word).c_str(), nullptr, 0);
        const auto value = static_cast<std::int64_t>(is_negative ? 0 - magnitude : magnitude);
        if (!out.shift_kind.empty()) {
            out.shift = static_cast<std::uint8_t>(value & 63);
        } else if (where != Brackets::before) {
            out.offset = value;
            out.is_post_indexed = where == Brackets::after;
        } else if (!out.constant) {
            out.constant = value;
        }
    } else if (starts_with_any(word, {"lsl", "lsr", "asr", "ror", "rrx", "msl", "uxt", "sxt"})) {
        out.shift_kind = word;
    } else {
        const bool is_vector = word.front() == 'v' && word.size() > 1 && llvm::isDigit(word[1]);
        out.has_lanes |= is_vector;
        const Place* place = is_vector ? decoder.place_named("q" + std::string(word.substr(1, word.find('.') - 1)))
                                       : decoder.place_named(word);
        if (place == nullptr) return;
        (where == Brackets::before ? out.registers : out.address_registers).push_back(*place);
        out.is_negated |= is_negative && !is_vector;
        out.is_post_indexed = where == Brackets::after;
    }
}

}  // namespace

ArmSyntax read_arm_syntax(const Decoder& decoder, bool is_predicated) {
    const std::string text = decoder.text();
    const std::size_t space = std::min(text.find(' '), text.size());
    const std::size_t dot = std::min(text.find('.'), space);
    ArmSyntax syntax{.mnemonic = text.substr(0, is_predicated && dot > 2 ? dot - 2 : dot),
                     .suffix = text.substr(dot, space - dot)};
    Brackets where = Brackets::before;
    for (std::size_t at = space, end = 0; at < text.size(); at = end) {
        const char c = text[at];
        end = at + 1;
        if (is_word_character(c)) {
            while (end < text.size() && is_word_character(text[end])) ++end;
            read_word(std::string_view(text).substr(at, end - at), text[at - 1] == '-', where, decoder, syntax);
        } else if (c == '[' && llvm::isDigit(text[end])) {
            syntax.has_lanes = true;
            end = std::min(text.find(']', at), text.size()) + 1;
        } else if (c == '[' || c == ']') {
            where = c == '[' ? Brackets::inside : Brackets::after;
        }
        syntax.writes_back |= c == '!';
    }
    return syntax;
}

}  // namespace convoke::binary
