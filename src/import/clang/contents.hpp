#pragma once

#include "import/clang/types.hpp"
#include "import/contents.hpp"

namespace clang {
class Expr;
}  // namespace clang

namespace convoke {

/// Adds the unit's types, constants, variables and macros. Pointees are left for `types` to read.
void read_contents(Unit& unit, TypeReader& types, Contents& contents);

struct ParsedMacro {
    Macro macro;
    clang::SourceLocation location;
    /// Null unless the macro expands to one expression.
    const clang::Expr* expression = nullptr;
};

/// The macros that files have defined, in their order, as they stand at the end of the source.
std::vector<ParsedMacro> parse_macros(clang::Sema& sema);

}  // namespace convoke
