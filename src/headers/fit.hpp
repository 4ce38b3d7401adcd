#pragma once

#include <convoke/form.hpp>
#include <optional>

#include "headers/listing.hpp"
#include "headers/types.hpp"

namespace convoke::headers {

/// Converts a number, unless an integer would lose part of its value. Says whether it has.
bool convert_in_range(convoke_kind from, const void* value, convoke_kind to, void* place);

/// Whether the bytes of a C++ value may stand for the header's type. A program that does not include the header may
/// use a plain struct that is laid out alike. A pointer is any other here.
bool stands_for(const detail::Form& form, const Type& type);

/// The object as one of the header's type: itself, or one of its bases. Nothing when it is neither.
std::optional<void*> as_referent(const detail::Form& form, void* object, const Type& pointer, const Listing& listing);

/// The same for what a pointer leads to, where `const` must not get lost.
std::optional<void*> as_pointer(const detail::Form& form, void* value, const Type& pointer, const Listing& listing);

/// Whether the program may see what the header's pointer leads to as this type.
bool may_view(const detail::Form* referent, bool is_const, const Type& pointer);

}  // namespace convoke::headers
