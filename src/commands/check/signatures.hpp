#pragma once

#include "commands/check/report.hpp"
#include "compare/diff.hpp"

namespace convoke::check {

/// What `diff` finds between a declaration and the callee's own signature, as findings with their fixes.
/// `source` says who knows that signature: "zlib.h:120 declares".
Verdict hold_against_signature(const Import& declared, const Declaration& native, std::string_view source,
                               SoundPairs& sound);

}  // namespace convoke::check
