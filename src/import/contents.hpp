#pragma once

#include "declaration/declaration.hpp"

namespace convoke {

/// A type, a constant or a variable that a source declares.
struct Item {
    enum class Sort : std::uint8_t { type, constant, variable };

    Sort sort = Sort::type;
    std::string name{};
    std::string file{};
    std::uint32_t line = 0;
    bool is_own = false;
    bool is_system = false;
    /// A pointer to its type, which exists even where that type is incomplete or a function's.
    const Type* pointer = nullptr;
    /// A constant's bytes, or a variable's symbol.
    std::string value{};
};

struct Macro {
    std::string name{};
    /// The one other name that it expands to, if any.
    std::string alias{};
};

/// What a source declares beside its ordinary functions.
struct Contents {
    std::vector<Item> items{};
    std::vector<Macro> macros{};
    /// What is taken for a function only by name: function types, templates and what they made.
    std::vector<std::string> on_request{};
    std::shared_ptr<const void> storage{};
};

/// Whether a name of a Selection picks the function with this qualified name.
bool is_name_of(std::string_view wanted, const std::string& qualified);

}  // namespace convoke
