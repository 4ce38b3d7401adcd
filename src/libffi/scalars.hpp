#pragma once

// Most signatures that have no row need no recipe either: each scalar takes the next register of its kind, or else the
// next stack slot. The registers are learnt from the lowering, and each cif is held against its own recipe first.

#include "libffi/table.hpp"

namespace convoke::libffi {

/// Once, before the others. It needs no heap.
void learn_scalars();
/// Whether that rule puts all of the cif's values where its recipe does.
bool suits_scalars(const ffi_cif& cif, const Recipe& recipe);

Entry call_scalars;
Receiver receive_scalars;

}  // namespace convoke::libffi
