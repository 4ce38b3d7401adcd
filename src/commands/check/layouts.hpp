#pragma once

#include <string>

#include "declaration/prototype.hpp"

namespace convoke::check {

/// How a binding's idea of some memory relates to the library's.
struct LayoutFit {
    enum Kind : std::uint8_t {
        agrees,
        /// The binding has the library's members, and more after them.
        longer,
        /// The library has members after the binding's last.
        shorter,
        /// Both have data at `offset`, and not the same.
        clashes,
    };
    Kind kind = agrees;
    std::uint32_t offset = 0;
};

/// Like `match_layouts`, but it allows for what bindings do on purpose: one integer for several
/// bit-fields, bytes for anything, two halves for a whole.
LayoutFit fit_layouts(const Type& bound, const Type& native);

/// Whether a library may well accept less than the whole struct: it starts with its own size or
/// version, or what is left out is a union, filler or an open array.
bool may_be_cut(const Type& native, std::uint32_t offset);

/// The innermost structs that hold the disagreement at `offset`.
std::pair<const Type*, const Type*> innermost_clash(const Type& bound, const Type& native, std::uint32_t offset);

/// Where the two part, in a sentence.
std::string describe_clash(const Type& bound, const Type& native, std::uint32_t offset);

/// Ignores `struct`, scopes, case and underscores.
bool have_one_name(const Type& one, const Type& other);

}  // namespace convoke::check
