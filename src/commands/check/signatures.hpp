#pragma once

#include <set>

#include "commands/check/verdict.hpp"

namespace convoke::check {

/// Pairs of types behind which nothing is wrong, so that each is walked once however many functions use it.
using SoundPairs = std::set<std::tuple<const Type*, const Type*, int>>;

/// Holds a declaration against the callee's own signature: the call, then what its pointers lead to.
/// `source` says who knows that: "zlib.h:120 declares".
Verdict hold_against_signature(const Caller& declared, const Declaration& native, std::string_view source,
                               SoundPairs& sound);

}  // namespace convoke::check
