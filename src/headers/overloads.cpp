#include "headers/overloads.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/input_error.hpp"

namespace convoke::headers {
namespace {

enum class Spelling : bool { as_written, canonical };

/// `(int, double) const`
std::string parameters_of(const Declaration& function, Spelling spelling) {
    const Signature& signature = function.signature;
    const bool is_method = signature.kind != FunctionKind::plain;
    std::vector<std::string> types;
    for (std::size_t index = is_method ? 1 : 0; index < signature.named_count; ++index) {
        types.push_back(spelling == Spelling::as_written ? function.params[index].type
                                                         : signature.params[index]->origin->spelling);
    }
    if (signature.is_variadic) types.emplace_back("...");
    const std::string_view declaration = function.declaration;
    const std::string_view qualifiers = is_method ? declaration.substr(declaration.rfind(')') + 1) : "";
    return fmt::format("({}){}", fmt::join(types, ", "), qualifiers);
}

std::string squeezed(std::string text) {
    std::erase(text, ' ');
    return text;
}

}  // namespace

OverloadName::OverloadName(std::string_view text) {
    std::size_t open = text.find('(');
    if (open != text.npos && squeezed(std::string(text.substr(0, open))).ends_with("operator"))
        open = text.find('(', open + 1);
    name_ = text.substr(0, open);
    if (open != text.npos) parameters_ = squeezed(std::string(text.substr(open)));
    if (parameters_.starts_with("(void)")) parameters_.erase(1, 4);
    name_.erase(name_.find_last_not_of(' ') + 1);
}

std::vector<Declaration> OverloadName::narrow(std::vector<Declaration> functions) const {
    // The standard library has methods with most short names.
    const auto is_incidental = [](const Declaration& function) { return function.is_system && !function.is_own; };
    if (const auto wanted = std::ranges::find_if_not(functions, is_incidental); wanted != functions.end()) {
        std::erase_if(functions, [&, name = wanted->name](const Declaration& function) {
            return is_incidental(function) && function.name != name;
        });
    }
    if (parameters_.empty()) return functions;
    // `const` is needed only to tell two methods apart.
    for (const std::string& wanted : {parameters_, parameters_ + "const"}) {
        const auto differs = [&](const Declaration& function) {
            return !function.error.empty() || (squeezed(parameters_of(function, Spelling::as_written)) != wanted &&
                                               squeezed(parameters_of(function, Spelling::canonical)) != wanted);
        };
        if (std::ranges::all_of(functions, differs)) continue;
        std::erase_if(functions, differs);
        return functions;
    }
    refuse_choice(fmt::format("no {} has these parameters. Name one of these:", name_), functions);
}

std::string overload_name(const Declaration& function) {
    return function.name + parameters_of(function, Spelling::as_written);
}

void refuse_choice(std::string_view problem, std::span<const Declaration> functions) {
    constexpr std::size_t most_listed = 8;
    std::string message(problem);
    for (const Declaration& function : functions.first(std::min(functions.size(), most_listed))) {
        message += "\n  " + (function.error.empty() ? overload_name(function)
                                                    : fmt::format("{}: {}", function.declaration, function.error));
    }
    if (functions.size() > most_listed) message += fmt::format("\n  and {} more", functions.size() - most_listed);
    throw InputError(message);
}

}  // namespace convoke::headers
