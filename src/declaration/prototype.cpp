#include "declaration/prototype.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include "declaration/keywords.hpp"

namespace convoke {
namespace {

bool is_word_letter(char letter) { return llvm::isAlnum(letter) || letter == '_' || !llvm::isASCII(letter); }

/// Just past the bracket that closes the one at `open`.
std::size_t skip_brackets(std::string_view text, std::size_t open) {
    const char closing = text[open] == '<' ? '>' : ')';
    std::size_t depth = 0;
    for (std::size_t at = open; at < text.size(); ++at) {
        if (text[at] == text[open]) ++depth;
        if (text[at] == closing && --depth == 0) return at + 1;
    }
    return text.size();
}

/// Whether the parenthesis belongs to a name, as in `decltype(x)`, `typeof (x)` and `struct (unnamed)`.
bool is_of_name(llvm::StringRef type, std::size_t open) {
    const llvm::StringRef before = type.take_front(open);
    const llvm::StringRef inside = type.drop_front(open + 1);
    if (inside.starts_with('*') || inside.starts_with('&')) return before.rtrim().ends_with("typeof");
    return (!before.empty() && is_word_letter(before.back())) || before.ends_with("typeof ") ||
           inside.starts_with("unnamed") || inside.starts_with("anonymous") || inside.starts_with("lambda");
}

/// Whether the parenthesis holds a declarator, such as `(*)` or `(K::*)`, and not parameters.
bool holds_pointer(llvm::StringRef inside) {
    const std::size_t star = inside.find_first_of("*&)");
    return star != inside.npos && inside[star] != ')' &&
           (star == 0 || inside.take_front(star).ends_with("::") ||
            (inside.starts_with("__") && inside.take_front(star).ends_with("call ")) || inside.starts_with("__cdecl"));
}

std::size_t place_of_name(std::string_view type) {
    std::size_t at = 0;
    while ((at = type.find_first_of("<()[", at)) != type.npos && type[at] != ')' && type[at] != '[') {
        if (type[at] == '<' || is_of_name(type, at)) {
            at = skip_brackets(type, at);
        } else if (holds_pointer(type.substr(at + 1))) {
            ++at;
        } else {
            break;
        }
    }
    return std::min(at, type.size());
}

}  // namespace

std::string spelling_of(const Type& type) {
    if (type.origin != nullptr) return type.origin->spelling;
    if (type.kind == Kind::array) return fmt::format("{}[{}]", spelling_of(*type.element), type.count);
    if (type.kind == Kind::floating) return type.size == 4 ? "float" : type.size == 8 ? "double" : "long double";
    if (type.is_integer()) return fmt::format("{}int{}_t", type.kind == Kind::signed_integer ? "" : "u", type.size * 8);
    return type.kind == Kind::pointer ? "void *" : "struct (unnamed)";
}

std::string declarator(std::string_view type, std::string_view name) {
    const std::size_t place = place_of_name(type);
    const bool needs_space = !name.empty() && place != 0 && std::string_view("*& ").find(type[place - 1]) == type.npos;
    return fmt::format("{}{}{}{}", type.substr(0, place), needs_space ? " " : "", name, type.substr(place));
}

std::string write_prototype(const Declaration& function) {
    const Signature& signature = function.signature;
    const auto named = std::span(function.params).first(signature.named_count);
    return write_prototype(function, named.subspan(signature.kind == FunctionKind::plain ? 0 : 1),
                           keyword_of(signature.convention, function.target));
}

std::string write_prototype(const Declaration& function, std::span<const Parameter> params, std::string_view keyword) {
    const Signature& signature = function.signature;
    std::vector<std::string> parts;
    for (const Parameter& parameter : params) parts.push_back(declarator(parameter.type, parameter.name));
    if (signature.is_variadic) parts.emplace_back("...");
    if (parts.empty() && !function.is_cxx && signature.has_prototype) parts.emplace_back("void");
    const std::string regparm =
        signature.regparm == 0 ? "" : fmt::format("__attribute__((regparm({}))) ", signature.regparm);
    const std::string call = fmt::format("{}{}{}{}({}){}", keyword, keyword.empty() ? "" : " ", regparm, function.name,
                                         fmt::join(parts, ", "), function.qualifiers);
    const bool is_conversion = function.name.ends_with("operator " + function.result_type);
    const bool has_result = signature.kind == FunctionKind::plain || signature.kind == FunctionKind::method;
    return std::string(function.specifier) +
           (has_result && !is_conversion ? declarator(function.result_type, call) : call);
}

}  // namespace convoke
