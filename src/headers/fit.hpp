#pragma once

#include <convoke/form.hpp>
#include <optional>

#include "headers/types.hpp"

namespace convoke::headers {

/// Whether the bytes of a C++ value may stand for the header's type. A program that does not include the header may
/// use a plain struct that is laid out alike. A pointer is any other here.
bool stands_for(const detail::Form& form, const Type& type);

/// The object as one of the header's type: itself, or one of its bases. Nothing when it is neither.
std::optional<void*> as_referent(const detail::Form& form, void* object, const Type& pointer);

/// The same for what a pointer leads to, where `const` must not get lost.
std::optional<void*> as_pointer(const detail::Form& form, void* value, const Type& pointer);

/// Whether the program may see what the header's pointer leads to as this type.
bool may_view(const detail::Form* referent, bool is_const, const Type& pointer);

}  // namespace convoke::headers
