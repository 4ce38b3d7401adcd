#pragma once

#include <string>

#include "model/target.hpp"

namespace convoke::testing {

/// The command that a listing's first line names, with the tests' own Clang.
std::string assembler_in(const std::string& listing);

/// Assembly that puts the code of a COFF or Mach-O object, byte for byte, into a Linux program.
/// The object may only refer to other code, by calls and jumps.
std::string transplant(const std::string& object_path, Architecture architecture);

}  // namespace convoke::testing
