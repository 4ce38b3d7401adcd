// With CODE_OUTSIDE in the environment, all stubs go where they would once the library's own arenas are full.

#include <cstdlib>

// The linker puts this in the place of isa::unwinds_arenas.
bool uses_arenas() asm("__wrap__ZN7convoke3isa14unwinds_arenasEv");
bool uses_arenas() { return std::getenv("CODE_OUTSIDE") == nullptr; }
