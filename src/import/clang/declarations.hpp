#pragma once

#include "import/clang/unit.hpp"

namespace clang {
class FunctionDecl;
class MangleContext;
}  // namespace clang

namespace convoke {

/// A function, or a typedef, variable or member that stands for a function's type.
struct Declared {
    const clang::NamedDecl* declaration = nullptr;
    std::string name{};
    bool is_own = false;
};

/// What the selection picks, in order of declaration. Throws InputError when that is nothing.
std::vector<Declared> select_declarations(const Unit& unit, const Selection& selection);

/// With its namespaces, classes and template arguments.
std::string full_name(const clang::NamedDecl& declaration);

/// The function type that a declaration has or points to, with its sugar. Null when there is none.
clang::QualType function_type_of(const clang::NamedDecl& declaration);

/// Sets a function's link names and its virtual slot.
void add_link_names(Declaration& function, const clang::FunctionDecl& declaration, clang::MangleContext& mangler,
                    const Unit& unit);

}  // namespace convoke
