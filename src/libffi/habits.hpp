#pragma once

// Most signatures that have no row need no recipe either. Each type has a habit, which is learnt from the lowering: it
// takes the next registers of some banks if all are there, and else the next stack slots. Types are far fewer than
// signatures. A cif is held against its own recipe before it is called in this way.

#include "libffi/table.hpp"

namespace convoke::libffi {

/// Whether habits put all of the cif's values where its recipe does. If so, gives the `bytes` that the cif must have.
std::optional<unsigned> follows_habits(const os::Lock& held, const ffi_cif& cif, const Recipe& recipe);

Entry call_by_habit;
Receiver receive_by_habit;

}  // namespace convoke::libffi
