#pragma once

#include "commands/call/arguments.hpp"
#include "commands/call/call.hpp"

namespace convoke::calling {

/// The one function that the request's words are arguments for, with the types of its variadic ones. Among overloads,
/// that is the one whose parameters suit them best. Throws InputError when there is no such one.
Declaration find_function(const CallRequest& request, const NameResolver& names);

}  // namespace convoke::calling
