#pragma once

#include "commands/call/memory.hpp"
#include "commands/call/scalars.hpp"

/// `std::string` and `std::string_view`, as the same libstdc++ that the tool has lays them out.
namespace convoke::calling {

bool is_cxx_text(const Type& type);

/// A class of the standard library, whose members are no business of a user's.
bool is_library_class(const Type& type);

/// Throws InputError for a class of the standard library that zeroed bytes are no object of.
void require_empty_value(const Type& type);

/// Makes an empty string of each one in `count` zeroed values. None is ever destroyed.
void construct_strings(Place place, const Type& type, std::size_t count);

void store_cxx_text(Place place, const Type& type, const std::string& text, CallMemory& memory);

/// Nothing when the object does not lead to readable memory.
std::optional<std::string> load_cxx_text(Place place, const Type& type);

}  // namespace convoke::calling
