#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "declaration/call.hpp"

namespace convoke {

/// One labelled line about a call.
struct Fact {
    std::string label;
    std::string text;
    std::string reason{};
    /// The text is a symbol, registers or instructions.
    bool is_code = false;
};

/// The facts with one label, on each of several targets.
struct Aspect {
    std::string label;
    std::vector<std::string> texts;
    std::vector<std::string> reasons;

    [[nodiscard]] bool differs() const { return std::ranges::adjacent_find(texts, std::not_equal_to{}) != texts.end(); }
};

/// Its declaration, or its name where it has none.
const std::string& heading_of(const Declaration& function);

/// `stdcall on i686-windows-msvc (msvc)`.
std::string describe_target(const Call& call);

/// The convention that the declaration names to no effect. Empty when there is none.
std::string ignored_keyword(const Call& call);

/// The convention, and why it applies.
Fact convention_fact(const Call& call);

/// What is particular to this function: who pops, its symbols, its `va_list`.
std::vector<Fact> call_facts(const Call& call);

/// What holds for every function in the same convention on the same target.
std::vector<Fact> convention_facts(const Call& call);

/// Both, in that order.
std::vector<Fact> all_facts(const Call& call);

}  // namespace convoke
