#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/signature.hpp"

/// Signatures as the generator invents them. They have no sizes or offsets: those come from the
/// front end, which reads them as text.
namespace convoke::harness {

struct Shape;
using ShapePtr = std::shared_ptr<const Shape>;

struct Member {
    enum class Role : std::uint8_t { field, base, virtual_base };

    ShapePtr shape{};
    Role role = Role::field;
    /// Of an array.
    std::optional<unsigned> count{};
    bool is_flexible = false;
    /// Of a bit-field.
    std::optional<unsigned> bits{};
    bool is_unnamed = false;
    /// 0 for none.
    unsigned align = 0;
    bool is_packed = false;
    bool is_private = false;
    bool is_const = false;
    bool no_unique_address = false;
};

/// How a class declares one of its special members.
enum class Special : std::uint8_t { implicit, defaulted, user, deleted };

struct Specials {
    Special constructor{};
    Special copy{};
    Special move{};
    Special assignment{};
    Special destructor{};
    bool has_virtual_method = false;
    bool trivial_abi = false;
    bool has_method = false;
    /// One that takes anything, and so may be picked in place of the copy or move constructor.
    bool has_constructor_template = false;

    friend bool operator==(const Specials&, const Specials&) = default;
};

struct Shape {
    enum class Form : std::uint8_t { scalar, struct_type, union_type, reference };

    Form form = Form::scalar;

    /// Of a scalar, which here is all that has no members: vectors and enums too.
    std::string spelling{};
    /// What declares `spelling`, if the language does not.
    std::string definition{};
    /// The widest bit-field of this type, or 0 if there can be none.
    unsigned bits = 0;
    /// A variadic call would promote it.
    bool is_promoted = false;

    /// A reference has one: what it refers to.
    std::vector<Member> members{};
    bool is_packed = false;
    /// `#pragma pack` and the `aligned` attribute; 0 for none.
    unsigned pack = 0;
    unsigned align = 0;
    Specials specials{};

    [[nodiscard]] bool is_record() const { return form == Form::struct_type || form == Form::union_type; }
};

/// One signature.
struct Case {
    FunctionKind kind = FunctionKind::plain;
    /// Null for void.
    ShapePtr result{};
    /// Without `this`. The arguments after the `...` follow the named ones.
    std::vector<ShapePtr> params{};
    /// Set in a variadic function.
    std::optional<std::size_t> named_count{};
    /// The callee overwrites every register that its compiler lets it.
    bool clobbers = false;
    /// In place of the row's.
    std::string keyword{};

    [[nodiscard]] std::size_t named() const { return named_count.value_or(params.size()); }
};

/// A type that the language knows, or that `definition` declares.
ShapePtr scalar(std::string spelling, std::string definition = {});
ShapePtr vector_of(const std::string& element, unsigned bytes);

/// Whether C could declare it: no base, special member or private field, at any depth.
bool is_plain(const Shape& shape);
/// How many destructor bodies run when one such object dies.
unsigned destructor_count(const Shape& shape);

/// Every case that is one step simpler, the boldest steps first.
std::vector<Case> simpler_cases(const Case& original);

}  // namespace convoke::harness
