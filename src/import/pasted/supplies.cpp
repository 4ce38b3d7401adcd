#include "import/pasted/supplies.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "import/pasted/custom_notation.hpp"
#include "import/pasted/vocabulary.hpp"

namespace convoke::pasted {
namespace {

/// Words that would silently become a parameter's name, as in `f(unsigned __int64)`, so no error
/// would ask for them.
std::string keyword_macro(const Tokens& tokens, std::size_t index, bool is_cxx, const Target& target) {
    const std::string_view word = tokens[index];
    if (is_among(word, "__int8 __int16 __int32 __int64") && tokens[index + 1] != ";" &&
        target.system != System::windows) {
        return word == "__int8" ? "char" : word == "__int16" ? "short" : word == "__int32" ? "int" : "long long";
    }
    if (is_cxx) return {};
    if (word == "complex" && is_among(tokens[index - 1], "float double") && tokens[index + 1] != ";") return "_Complex";
    if (word == "alignas" && tokens[index + 1] == "(") return "_Alignas";
    if (word == "alignof" && tokens[index + 1] == "(") return "_Alignof";
    return {};
}

/// By Windows' naming, `LPOVERLAPPED` is a pointer whatever it points to.
bool is_long_pointer(std::string_view name) {
    return name.size() > 4 && name.starts_with("LP") && std::ranges::none_of(name, llvm::isLower);
}

}  // namespace

Supplies::Supplies(std::string_view text, bool is_cxx, Reach reach, const Target& target)
    : text_(text), is_cxx_(is_cxx), reach_(reach), target_(target) {
    const auto mentions = [&](std::string_view part) { return text.find(part) != text.npos; };
    if (reach != Reach::standard || mentions("__int") || mentions("complex") || mentions("align")) survey();
}

void Supplies::survey() {
    if (std::exchange(is_surveyed_, true)) return;
    const Tokens tokens(text_);
    Names seen;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        const std::string_view word = tokens[index];
        if (!is_word(word)) continue;
        if (is_among(tokens[index - 1], "struct union enum class")) tags_.emplace(word);
        if (tokens[index - 1] == "::" && tokens[index - 2] == "std") library_names_.emplace(word);
        if (is_among(tokens[index + (tokens[index + 1] == "const" ? 2 : 1)], "* &")) pointed_to_.emplace(word);
        if (is_among(tokens[index - 1], "define ifdef ifndef")) supplied_.emplace(word);
        if (const std::string keyword = keyword_macro(tokens, index, is_cxx_, target_); !keyword.empty()) {
            add(macros_, std::string(word), fmt::format("#define {} {}\n", word, keyword));
        }
        if (reach_ != Reach::standard && seen.emplace(word).second) {
            add(macros_, std::string(word), foreign_macro(word, tokens[index + 1] == "("));
        }
    }
}

bool Supplies::add(std::string& part, const std::string& name, const std::string& lines) {
    if (lines.empty() || !supplied_.insert(name).second) return false;
    part += lines;
    return true;
}

bool Supplies::learn(const Names& unknown) {
    survey();
    bool has_learnt = false;
    for (const std::string& name : unknown) {
        // A tag without its `struct` is C++, not a missing typedef.
        if (tags_.contains(name)) continue;
        has_learnt |= add(standard_types_, name, standard_type(name, target_));
        has_learnt |= add(headers_, name, system_header(name));
        if (reach_ != Reach::standard) has_learnt |= add(other_types_, name, foreign_type(name, target_));
    }
    for (const std::string& name : is_cxx_ ? library_names_ : Names()) {
        has_learnt |= add(headers_, "std::" + name, cxx_library_name(name, target_));
    }
    return has_learnt || (reach_ == Reach::opaque && learn_opaque(unknown));
}

bool Supplies::learn_opaque(const Names& unknown) {
    const std::size_t before = guessed_.size();
    for (const std::string& name : unknown) {
        std::string lines;
        if (is_long_pointer(name)) {
            lines = fmt::format("typedef struct _{} *{};\n", name.substr(2), name);
        } else if (pointed_to_.contains(name) && !tags_.contains(name)) {
            lines = is_cxx_ ? fmt::format("class {};\n", name) : fmt::format("typedef struct {0} {0};\n", name);
        }
        if (add(other_types_, name, lines)) guessed_.insert(name);
    }
    return guessed_.size() > before;
}

std::string Supplies::prelude(std::string_view headers) const {
    return std::string(headers) + headers_ + macros_ + standard_types_ + other_types_;
}

bool has_foreign_words(const Tokens& tokens, const Target& target) {
    Names seen;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        const std::string_view word = tokens[index];
        // Words in lower case, such as `word` and `code`, are too common to be evidence.
        const bool is_telling =
            std::ranges::none_of(word, llvm::isLower) || word.starts_with('_') || word.starts_with("undefined");
        if (word.starts_with("sub_") || word.starts_with("FUN_") || word == "param_1" || word == "__int64") return true;
        if (is_custom_mark(word)) return true;
        if (!is_word(word) || !is_telling || !seen.emplace(word).second) continue;
        if (is_long_pointer(word) || !foreign_type(word, target).empty() || !foreign_macro(word, false).empty())
            return true;
    }
    return false;
}

}  // namespace convoke::pasted
