#include "headers/function_names.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include "common/suggest.hpp"

namespace convoke::headers {
namespace {

/// `m` of `ns::K<int>::m<char>`. Every spelling of one function's name has the same.
std::string_view last_word(llvm::StringRef name) {
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t at = 0; at < name.size(); ++at) {
        depth += name[at] == '<' ? 1 : name[at] == '>' ? -1 : 0;
        if (depth == 0 && name[at] == ':') start = at + 1;
        if (name.drop_front(start).ltrim().starts_with("operator")) return "operator";
    }
    return name.drop_front(start).split('<').first.trim();
}

}  // namespace

void refuse_name(std::string_view sort, const std::string& name, std::function<std::vector<std::string>()> known) {
    throw UnknownName(fmt::format("the source declares no {} '{}'.", sort, name),
                      [name, known = std::move(known)] { return did_you_mean(name, known()); });
}

FunctionNames::FunctionNames(std::shared_ptr<const Reading> reading) : reading_(std::move(reading)) {
    for (const Declaration& function : reading_->functions)
        by_last_word_[last_word(function.name)].push_back({&function.name, &function});
    for (const std::string& name : reading_->contents.on_request)
        by_last_word_[last_word(name)].push_back({&name, nullptr});
    for (const Macro& macro : reading_->contents.macros) macros_[macro.name] = &macro;
}

std::vector<FunctionNames::Named> FunctionNames::matches(const std::string& name) const {
    std::vector<Named> found;
    const auto alike = by_last_word_.find(last_word(name));
    if (alike == by_last_word_.end()) return found;
    const auto take = [&](auto fits) { std::ranges::copy_if(alike->second, std::back_inserter(found), fits); };
    take([&](const Named& one) { return one.function != nullptr && *one.name == name; });
    // Few of those that share a last word hold the wanted name's first.
    const llvm::StringRef first =
        llvm::StringRef(name).ltrim(": ").take_until([](char c) { return c == ':' || c == '<' || c == ' '; });
    if (found.empty())
        take([&](const Named& one) {
            return one.name->find(first) != std::string::npos && is_name_of(name, *one.name);
        });
    return found;
}

std::vector<Declaration> FunctionNames::find(const std::string& name) const {
    std::vector<Named> found = matches(name);
    if (const auto macro = macros_.find(name); found.empty() && macro != macros_.end()) {
        found = matches(macro->second->alias);
        if (found.empty())
            throw InputError(fmt::format("'{}' is a macro, not a function. Name a function that it calls.", name));
    }
    if (found.empty()) {
        refuse_name("function", name, [reading = reading_, is_whole = name.find("::") != name.npos] {
            std::vector<std::string> known;
            for (const Declaration& function : reading->functions)
                known.emplace_back(is_whole ? std::string_view(function.name) : last_word(function.name));
            return known;
        });
    }
    std::vector<Declaration> functions;
    for (const Named& one : found) {
        if (one.function != nullptr) functions.push_back(*one.function);
    }
    return functions;
}

}  // namespace convoke::headers
