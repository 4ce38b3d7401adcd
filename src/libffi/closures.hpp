#pragma once

#include <ffi.h>

#include "isa/gates.hpp"

namespace convoke::libffi {

using ClosureHandler = void(ffi_cif*, void*, void**, void*);

/// Where the cif's closures arrive, whatever it is prepared for later.
const isa::Port* port_of(const ffi_cif& cif);

/// Fills a closure's `tramp`, which the program may execute at `code`.
void write_trampoline(char* tramp, const isa::Port* port, void* code);

/// Receives one call of the cif's type, without generated code.
void interpret(ffi_cif* cif, ClosureHandler* handler, void* user, isa::Registers& registers, std::byte* stack);

}  // namespace convoke::libffi
