#pragma once

#include "report/listing/stub.hpp"

namespace convoke::listing {

/// The instructions of code that our own encoders wrote, with their loops found.
std::vector<Instruction> disassemble(std::span<const std::byte> code, Architecture architecture, Syntax syntax);

}  // namespace convoke::listing
