#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "import/pasted/custom_notation.hpp"
#include "import/pasted/rewrite.hpp"
#include "import/pasted/tokens.hpp"
#include "import/pasted/vocabulary.hpp"

namespace convoke::pasted {
namespace {

/// `first … scope… :: name ( … ) … end`, as indices of tokens.
struct Method {
    std::size_t first = 0;
    std::size_t scope = 0;
    std::size_t name = 0;
    std::size_t open = 0;
    /// One past the declaration, at its `;`, its initialisers or its body.
    std::size_t end = 0;
};

struct StandIn {
    std::vector<std::string_view> path;
    std::string members;
    /// As early as it can stand: after every other declaration that precedes one of its methods.
    std::size_t position = std::string::npos;
};

/// The `;` or `}` that ends the declaration.
std::size_t declaration_end(const Tokens& tokens, std::size_t index) {
    while (index < tokens.size() && tokens[index] != ";") {
        if (tokens[index] == "{") return tokens.closing(index);
        index = tokens[index] == "(" ? tokens.closing(index) : index + 1;
    }
    return index;
}

/// Whether tokens `first` up to `end` say where values travel.
bool is_custom(const Tokens& tokens, std::size_t first, std::size_t end) {
    for (std::size_t index = first; index < end; ++index) {
        if (is_custom_mark(tokens[index]) && tokens[index] != "__spoils") return true;
    }
    return false;
}

std::optional<Method> find_method(const Tokens& tokens, std::size_t first, std::size_t last) {
    for (std::size_t index = first; index < last && !is_among(tokens[index], "{ ="); ++index) {
        if (is_among(tokens[index], "( <")) index = tokens.closing(index);
        if (!is_word(tokens[index]) || tokens[index + 1] != "::") continue;
        Method method{.first = first, .scope = index, .name = index};
        while (is_word(tokens[method.name]) && tokens[method.name + 1] == "::") method.name += 2;
        method.open = method.name + (tokens[method.name] == "~" ? 2 : 1);
        if (tokens[method.name] == "operator") {
            do ++method.open;
            while (method.open < last && tokens[method.open] != "(");
        }
        // The place of a custom convention's result.
        if (tokens[method.open] == "@") ++method.open;
        if (tokens[method.open] == "<" && is_custom(tokens, first, method.open)) {
            method.open = tokens.closing(method.open) + 1;
        }
        index = method.name;
        if (tokens[method.open] != "(") continue;
        method.end = tokens.closing(method.open);
        while (method.end < last && !is_among(tokens[method.end], ": { =")) ++method.end;
        return method;
    }
    return std::nullopt;
}

/// The method as its class would declare it.
std::string as_member(const Tokens& tokens, const Method& method) {
    // A decompiler writes `this` out as the first parameter.
    std::size_t first_parameter_end = method.open + 1;
    while (first_parameter_end < method.end && !is_among(tokens[first_parameter_end], ", )")) ++first_parameter_end;
    // A custom convention hides no parameter, so there it stays.
    const bool is_static = is_custom(tokens, method.first, method.end);
    const bool has_this = !is_static && tokens[first_parameter_end - 1] == "this";
    const bool is_destructor = tokens[method.name] == "~";
    const bool is_structor = is_destructor || tokens[method.name] == tokens[method.name - 2];

    std::string member = tokens[method.first + 1] == ":" ? "" : "public: ";
    for (std::size_t index = method.first; index < method.end; ++index) {
        // A decompiler gives a constructor or a destructor a result type too.
        if (is_structor && has_this && index < method.scope && !is_convention(tokens[index]) &&
            !is_among(tokens[index], "public protected private : virtual")) {
            continue;
        }
        if (index == method.scope) index = method.name;
        if (is_static && index == method.name && is_structor) {
            if (is_destructor) member += structor_mark;
            member += std::string(tokens[is_destructor ? ++index : index]) + structor_mark;
            continue;
        }
        if (has_this && index == method.open + 1)
            index = first_parameter_end + (tokens[first_parameter_end] == "," ? 1 : 0);
        if (is_among(tokens[index], "override final")) {
            if (member.find("virtual ") == member.npos) member.insert(member.find(':') + 1, " virtual ");
            continue;
        }
        member.append(tokens[index]).append(tokens.end_offset(index) == tokens.offset(index + 1) ? "" : " ");
    }
    if (is_static && member.find("static ") == member.npos) member.insert(member.find(':') + 1, " static ");
    return member + "; ";
}

std::set<std::string_view> defined_scopes(const Tokens& tokens) {
    std::set<std::string_view> names = {"std"};
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        if (is_among(tokens[index], "struct class union namespace") && is_among(tokens[index + 2], "{ : final")) {
            names.insert(tokens[index + 1]);
        }
    }
    return names;
}

std::string inside_namespaces(const StandIn& stand_in, const std::string& declaration) {
    if (stand_in.path.size() == 1) return declaration;
    return fmt::format("namespace {} {{ {} }}", fmt::join(stand_in.path.begin(), stand_in.path.end() - 1, "::"),
                       declaration);
}

}  // namespace

void add_missing_classes(Rewritten& rewritten) {
    const std::string original = rewritten.text;
    const Tokens tokens(original);
    const std::set<std::string_view> defined = defined_scopes(tokens);
    std::map<std::vector<std::string_view>, StandIn> stand_ins;

    std::size_t declared_up_to = 0;
    for (std::size_t first = 0; first < tokens.size();) {
        if (tokens[first] == "#") {
            first = tokens.next_line(first);
            continue;
        }
        const std::size_t last = declaration_end(tokens, first);
        const std::optional<Method> method = find_method(tokens, first, last);
        if (method && tokens[method->scope] != "std" && !defined.contains(tokens[method->name - 2])) {
            std::vector<std::string_view> path;
            for (std::size_t index = method->scope; index < method->name; index += 2) path.push_back(tokens[index]);
            StandIn& stand_in = stand_ins[path];
            stand_in.path = path;
            stand_in.members += as_member(tokens, *method);
            if (stand_in.position == std::string::npos || stand_in.position < declared_up_to)
                stand_in.position = tokens.offset(first);
            std::replace_if(
                &rewritten.text[tokens.offset(first)], &rewritten.text[tokens.end_offset(last)],
                [](char c) { return c != '\n'; }, ' ');
        } else {
            declared_up_to = tokens.end_offset(last);
        }
        first = last + 1;
    }

    std::map<std::size_t, std::string> definitions;
    for (const auto& [path, stand_in] : stand_ins) {
        rewritten.prelude += inside_namespaces(stand_in, fmt::format("class __attribute__((annotate(\"{}\"))) {};",
                                                                     stand_in_mark, path.back())) +
                             "\n";
        definitions[stand_in.position] =
            inside_namespaces(stand_in, fmt::format("class {} {{ {}}};", path.back(), stand_in.members));
    }
    std::string text;
    std::size_t copied = 0;
    for (const auto& [position, definition] : definitions) {
        text.append(rewritten.text, copied, position - copied).append(definition);
        copied = position;
    }
    rewritten.text = text.append(rewritten.text, copied);
}

}  // namespace convoke::pasted
