#pragma once

#include <clang/AST/TypeLoc.h>

#include "import/clang/types.hpp"
#include "import/contents.hpp"

namespace clang {
class Expr;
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

/// The declaration's own parameter list, if it has one and not just a typedef's name.
clang::FunctionTypeLoc written_function(const clang::NamedDecl& declaration);

/// Gives `signature` the convention as it is written, which Clang's canonical type forgets where it has no effect.
/// Returns a decompiler's notation, if any declaration has one.
const pasted::CustomNotation* read_convention(const Unit& unit, const clang::NamedDecl& declaration,
                                              const clang::FunctionType& type, Signature& signature);

/// `__usercall __spoils<ecx> f@<eax>`.
std::string name_in_notation(const std::string& name, const pasted::CustomNotation& notation);

/// `K::~K` for the static method that stood in for it.
std::string without_structor_marks(std::string name);

/// Sets the convention, its places and the link names. `owner` must last as long as the function.
/// Throws Unsupported.
void apply_notation(Declaration& function, const pasted::CustomNotation& notation, pasted::OwnedPlaces& owner,
                    bool has_stand_in);

/// The notation lends 32-bit targets an `__int128`, which no convention of theirs passes. Throws Unsupported.
void refuse_borrowed_int128(const Declaration& function);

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
