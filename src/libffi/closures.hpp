#pragma once

#include <ffi.h>

#include "isa/gates.hpp"

namespace convoke::libffi {

using ClosureHandler = void(ffi_cif*, void*, void**, void*);

/// It leads to the Port of whichever row the closure's cif has at the time of a call.
extern const isa::Port closure_port;

/// Fills a closure's `tramp`, which the program may execute at `code`.
void write_trampoline(char* tramp, const isa::Port* port, void* code);

/// Receives one call of the cif's type, without generated code.
void interpret(ffi_cif* cif, ClosureHandler* handler, void* user, isa::Registers& registers, std::byte* stack);

}  // namespace convoke::libffi
