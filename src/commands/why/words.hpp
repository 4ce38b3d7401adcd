#pragma once

#include "commands/why/search.hpp"

namespace convoke {

/// How far a definition is from the name that is wanted. The more telling ones come first.
enum class Distance : std::uint8_t {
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
    Distance distance = Distance::scope;
    const WantedName* name = nullptr;
    const Definition* definition = nullptr;
};

/// "the stdcall C function sum, with 12 bytes of parameters".
std::string describe_name(const SymbolName& parts);

/// Each fills in the cause, the message and the fix, and perhaps notes.
LinkError explain_match(const Match& match, const LinkMessage& message);
LinkError explain_absence(const SymbolName& name, const WhyReport& report);
LinkError explain_file_fault(const LinkMessage& message);

}  // namespace convoke
