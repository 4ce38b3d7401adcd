#pragma once

#include "declaration/declaration.hpp"

/// Writes declarations as C and C++ do.
namespace convoke {

/// `struct P`, or a description where the type has no name.
std::string spelling_of(const Type& type);

/// Puts the name where C has it in the text of a type: `int (*name)(int)`, `char name[4]`.
std::string declarator(std::string_view type, std::string_view name);

/// On one line, without a semicolon. The convention's keyword is the one that the target's compilers take.
std::string write_prototype(const Declaration& function);

/// The same with the parameters and the keyword as a source has them.
std::string write_prototype(const Declaration& function, std::span<const Parameter> params, std::string_view keyword);

}  // namespace convoke
