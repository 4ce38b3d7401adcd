#pragma once

// What the gates know of libffi's structs. Assembly includes it.

#include "isa/gates.hpp"

#define CONVOKE_CLOSURE_CIF_AT (CONVOKE_RECORD_PORT_AT + CONVOKE_WORD)
#define CONVOKE_CIF_FLAGS_AT (12 + 2 * CONVOKE_WORD)
