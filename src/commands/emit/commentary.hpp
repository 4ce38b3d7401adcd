#pragma once

#include "report/listing/dialect.hpp"

/// What a listing says to its reader. The texts are not yet safe inside a comment.
namespace convoke::listing {

/// What the listing is, where each value lies and why, and how to use it from C.
std::string introduce(const Bridge& bridge, bool lacks_unwinding);

/// What a callee's body may count on, and must do.
struct BodyGuide {
    std::string text;
    /// Directives that name the offsets of the stack arguments.
    Lines names;
};
BodyGuide guide_to_body(const Bridge& bridge, const Stub& stub, Style style);

}  // namespace convoke::listing
