#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "import/pasted/custom_notation.hpp"
#include "import/source.hpp"

namespace clang {
class ASTContext;
class CXXRecordDecl;
class NamedDecl;
class QualType;
class Sema;
class SourceLocation;
class SourceRange;
}  // namespace clang

namespace convoke {

/// The parameters of a function with this name carry the types of `--varargs`.
inline constexpr std::string_view varargs_carrier = "__convoke_varargs";

/// One try at reading a source: in one language, with what it seemed to lack put before it.
struct Attempt {
    bool is_cxx = false;
    std::string prelude{};
    std::string text{};
    /// The source's own function bodies are not read. Those of its headers never are.
    bool skips_bodies = false;
    /// Errors say "did you mean", which is slow.
    bool suggests = false;
    /// What has been taken out of `text`.
    pasted::CustomNotations notations{};
};

/// What Clang had to say against an attempt.
struct Complaints {
    unsigned count = 0;
    /// The first few errors, as a compiler prints them.
    std::string text{};
    /// How far into the source the first error is.
    unsigned first_offset = 0;
    /// Names that were used and not declared.
    std::set<std::string, std::less<>> unknown_names{};
    std::string missing_header{};
};

/// A parsed translation unit. It keeps Clang's front-end headers out of the other files.
class Unit {
public:
    Unit(const Attempt& attempt, const Source& source, const Target& target);
    ~Unit();
    Unit(const Unit&) = delete;
    Unit& operator=(const Unit&) = delete;

    [[nodiscard]] clang::ASTContext& context() const;
    [[nodiscard]] clang::Sema& sema() const;
    [[nodiscard]] const Complaints& complaints() const;

    /// Bytes into the source of a declaration, or of the `#include` that leads to it.
    [[nodiscard]] std::uint32_t position_of(const clang::NamedDecl& declaration) const;
    /// The one other name that a macro expands to. Empty when it is no such macro.
    [[nodiscard]] std::string alias_of(std::string_view name) const;
    /// The names in a macro's replacement.
    [[nodiscard]] std::vector<std::string> macro_names(std::string_view name) const;

    /// Instantiates the type if it is a template, and says whether it then has a definition.
    bool complete(clang::QualType type);
    void declare_implicit_members(const clang::CXXRecordDecl& record);

    /// Convention attributes that the source gives a declaration and that Clang left out of its type,
    /// as `stdcall` or `regparm2`. Those within `parameters` belong to a parameter instead.
    [[nodiscard]] std::vector<std::string> dropped_attributes(const clang::NamedDecl& declaration,
                                                              clang::SourceRange parameters) const;
    /// What GCC's `target` pragma and attribute give a declaration, with commas between the options.
    [[nodiscard]] std::string target_options(const clang::NamedDecl& declaration) const;
    /// What a decompiler's notation says of the parameter list that opens there. Null for nothing.
    [[nodiscard]] const pasted::CustomNotation* notation_at(clang::SourceLocation parenthesis) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// The selected functions of a unit that has no errors.
std::vector<Declaration> read_functions(Unit& unit, const Source& source, const Selection& selection,
                                        const Target& target);

}  // namespace convoke
