#pragma once

#include <string>

#include "binary/code/state.hpp"
#include "binary/evidence.hpp"
#include "binary/image.hpp"

namespace convoke::binary {

/// A function's evidence, and what its callers need to know besides.
struct Summary {
    CodeEvidence evidence{};
    /// Inputs that it may hand to code that was not seen.
    Inputs escaped = 0;
    /// Registers that it only stores in its frame. They may be saved for a caller that passes nothing in them.
    Inputs only_stored = 0;
    /// Stack arguments may be read that are not listed.
    bool stack_is_open = true;
    /// It may read arguments that a caller did not pass, as a variadic function does.
    bool reads_ahead = false;
    /// Every path was followed to its end.
    bool is_followed = false;
    /// Some return finds the stack pointer where it belongs, so `callee_pops` is all that a call moves it by.
    bool is_balanced = false;
    /// It leaves in some other way than by a return, as stack probes and retpolines do.
    bool is_irregular = false;
    /// A callee was left out, being too deep or under way itself.
    bool is_partial = false;
    /// Cells that some return leaves with another value than they came with.
    Cells changed = ~Cells{0};
    Results results{.spent = 0, .kept = 0};
    /// Where it leaves its own return address, as position-independent x86-32 code asks of a helper.
    Cell return_address_cell = cell::other;
    /// Set when it does nothing but jump to an import.
    const Import* thunk_of = nullptr;
};

/// What a call or a jump leads to. With neither part, unseen code.
struct Callee {
    const Summary* summary = nullptr;
    const Import* import = nullptr;
    /// The summary's addresses are in another file.
    bool is_foreign = false;
    bool is_left_out = false;
};

}  // namespace convoke::binary
