#pragma once

#include "commands/check/code.hpp"
#include "commands/check/names.hpp"

namespace convoke::check {

/// Finds in a binary what a declaration links to or loads, and what it may have meant.
class Exports {
public:
    Exports(const Binary& binary, std::span<const Import> declarations, const Target& target);

    /// The symbol that has the declaration's name, under any decoration. The sighting has no code yet.
    [[nodiscard]] std::optional<Sighting> find(const Import& declared) const;
    /// The functions that have the declaration's name in the source, and that no declaration finds:
    /// other overloads, and those of the other linkage.
    std::vector<const Symbol*> namesakes(const Import& declared);
    /// The symbol of that name which the file keeps to itself, or takes from another.
    [[nodiscard]] const Symbol* find_unexported(const Import& declared) const;
    /// The exported functions, without decoration.
    [[nodiscard]] std::span<const std::string> names() const { return names_; }
    [[nodiscard]] const Symbol& named(const std::string& name) const { return *by_name_.find(name)->second; }

    /// Nothing where a name says nothing of its convention.
    [[nodiscard]] std::optional<SymbolName> decoration_of(const Symbol& symbol) const;
    /// Without the decoration that the target adds.
    [[nodiscard]] std::string plain_name(const Symbol& symbol) const;

private:
    const Binary& binary_;
    Target target_;
    std::multimap<std::string, const Symbol*> by_name_;
    std::map<std::string, const Symbol*> unexported_;
    std::vector<std::string> names_;
    std::set<const Symbol*> bound_;
    std::optional<std::multimap<std::string, const Symbol*>> by_source_name_;
};

}  // namespace convoke::check
