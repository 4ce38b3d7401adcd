#include "commands/call/choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands/call/strings.hpp"
#include "common/input_error.hpp"
#include "headers/overloads.hpp"
#include "report/text.hpp"

namespace convoke::calling {
namespace {

/// How well a word suits a parameter, best first. Any word is text, so text comes late.
enum class Fit : std::uint8_t { literal, same_sort, other_value, c_text, cxx_text, function_name, ellipsis };

Fit fit_of(std::string_view word, const Type& parameter) {
    const Type* pointee = parameter.origin->pointee;
    const Type& type = is_reference(parameter) && pointee != nullptr ? *pointee : parameter;
    if (is_cxx_text(type)) return Fit::cxx_text;
    if (type.kind == Kind::pointer) {
        if (word == "null") return Fit::literal;
        if (type.origin->callback != nullptr) return Fit::function_name;
        const Type* target = type.origin->pointee;
        if (target != nullptr && is_cxx_text(*target)) return Fit::cxx_text;
        return (target != nullptr && is_char(*target)) || parse_integer(word) ? Fit::c_text : Fit::other_value;
    }
    if (type.kind == Kind::boolean) return word == "true" || word == "false" ? Fit::literal : Fit::other_value;
    if (word.starts_with("out")) return Fit::other_value;
    if (word.starts_with('\'') ? is_char(type) : literal_type(word) == type.origin->spelling) return Fit::literal;
    const bool is_enum = !type.origin->enumerators.empty();
    if (parse_integer(word)) return type.is_integer() && !is_enum ? Fit::same_sort : Fit::other_value;
    return type.kind == Kind::floating || is_enum ? Fit::same_sort : Fit::other_value;
}

/// Nothing when a word is no value for its parameter.
std::optional<std::vector<Fit>> fits_of(const Declaration& function, std::span<const std::string> words,
                                        const NameResolver& names) {
    std::vector<Fit> fits(words.size(), Fit::ellipsis);
    CallMemory memory;
    try {
        for (std::size_t index = 0; index < function.signature.named_count; ++index) {
            const Type& type = *function.signature.params[index];
            parse_argument(words[index], function.params[index], type, memory, names);
            fits[index] = fit_of(words[index], type);
        }
    } catch (const InputError&) {
        return std::nullopt;
    }
    return fits;
}

/// As in C++, one overload beats another if no argument suits it worse, and some argument suits it better.
std::vector<Declaration> best_of(const std::vector<Declaration>& overloads, std::span<const std::string> words,
                                 const NameResolver& names) {
    std::vector<std::optional<std::vector<Fit>>> fits;
    for (const Declaration& function : overloads) fits.push_back(fits_of(function, words, names));
    std::vector<Declaration> best;
    for (std::size_t index = 0; index < overloads.size(); ++index) {
        const auto beats_it = [&](const auto& other) {
            return other && other != fits[index] && std::ranges::equal(*other, *fits[index], std::less_equal());
        };
        if (fits[index] && std::ranges::none_of(fits, beats_it)) best.push_back(overloads[index]);
    }
    return best;
}

bool takes(const Declaration& function, std::size_t count) {
    const Signature& signature = function.signature;
    return function.error.empty() &&
           (signature.is_variadic ? count >= signature.named_count : count == signature.named_count);
}

Declaration choose(std::vector<Declaration> functions, std::span<const std::string> words, const NameResolver& names) {
    if (functions.size() == 1) return functions.front();
    if (std::ranges::any_of(functions,
                            [&](const Declaration& function) { return function.name != functions[0].name; })) {
        headers::refuse_choice(fmt::format("{} functions could be meant. Pick one with {}:", functions.size(),
                                           setting_usage(Setting::function)),
                               functions);
    }

    std::vector<Declaration> fitting = functions;
    std::erase_if(fitting, [&](const Declaration& function) { return !takes(function, words.size()); });
    if (fitting.size() > 1) fitting = best_of(fitting, words, names);
    if (fitting.size() == 1) return fitting.front();
    if (fitting.empty()) {
        headers::refuse_choice(
            fmt::format("no overload of {} takes these arguments. Give those of one of these:", functions[0].name),
            functions);
    }
    headers::refuse_choice(fmt::format("the arguments suit {} overloads alike. Give one of these to {}, in quotes:",
                                       fitting.size(), setting_name(Setting::function)),
                           fitting);
}

Declaration import_one(const CallRequest& request, const std::string& varargs, const NameResolver& names) {
    const headers::OverloadName wanted(request.function);
    Selection selection{.varargs = varargs};
    if (!request.function.empty()) selection.names = {wanted.name()};
    return choose(wanted.narrow(import_source(request.source, selection, request.target)), request.words, names);
}

}  // namespace

Declaration find_function(const CallRequest& request, const NameResolver& names) {
    Declaration function = import_one(request, request.varargs, names);
    if (!function.error.empty()) throw InputError(fmt::format("cannot call {}: {}", function.name, function.error));
    const std::span<const std::string> words = request.words;
    const std::size_t named = function.signature.named_count;
    const bool is_open = function.signature.is_variadic && request.varargs.empty();
    if (is_open && words.size() > named) {
        std::vector<std::string> types;
        for (const std::string& word : words.subspan(named)) types.push_back(literal_type(word));
        return import_one(request, fmt::to_string(fmt::join(types, ", ")), names);
    }
    if (words.size() == function.params.size()) return function;
    throw InputError(fmt::format(
        "{} takes {}{}{}, not {}. Give {}one for each parameter of `{}`, with braces and spaces in quotes.",
        function.name, is_open ? "at least " : "", count_of(function.params.size(), "argument"),
        function.params.size() > named ? " with these " + setting_name(Setting::varargs) : "", words.size(),
        function.signature.kind != FunctionKind::plain ? "the object, and then " : "", function.declaration));
}

}  // namespace convoke::calling
