#pragma once

#include "compare/diff.hpp"

namespace convoke {

/// Follows every pointer that the two sides exchange, also those inside structs, and adds what differs behind them:
/// memory that they lay out differently, text of another width, and callbacks.
void compare_pointees(Diff& diff, SoundPairs& sound);

}  // namespace convoke
