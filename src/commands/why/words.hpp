#pragma once

#include "commands/why/search.hpp"

namespace convoke {

/// How a definition differs from the name that is wanted. The more telling ones come first.
enum class NameDifference : std::uint8_t {
    hidden_in_library,
    none,
    /// One side has `__imp_` and the other cannot supply it.
    wants_import,
    needs_import,
    convention,
    library,
    compiler,
    language,
    architecture,
    is_static,
    parameters,
    /// Only the last identifier is the same.
    scope,
};

struct Match {
    NameDifference difference = NameDifference::scope;
    const WantedName* name = nullptr;
    const Definition* definition = nullptr;
};

/// "the stdcall C function sum, with 12 bytes of parameters".
std::string describe_name(const SymbolName& parts);

/// Each sets the cause, the message and the fix.
void explain_match(const Match& match, const LinkMessage& message, LinkError& error);
void explain_absence(const WantedName& name, const WhyReport& report, LinkError& error);
void explain_file_fault(const LinkMessage& message, LinkError& error);

}  // namespace convoke
