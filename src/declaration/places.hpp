#pragma once

#include <string>
#include <vector>

#include "model/plan.hpp"
#include "model/target.hpp"

namespace convoke {

/// The full name, whatever part of the register is used: `eax`, `rdi`, `ymm0`, `s1`, `v0`, `fa0`.
std::string register_name(Register reg, Architecture architecture);

/// Names the set's registers, integer ones first. With `as_ranges`, runs read `r12-r15`.
std::vector<std::string> register_names(RegisterSet set, Architecture architecture, bool as_ranges = false);

/// `rdi`, or `stack +8`.
std::string place_name(const Piece& piece, Architecture architecture);

/// Memory at a register plus an offset, as the assembler spells it: `[ebp+8]`, `[sp, #16]`, `8(sp)`.
std::string address_name(std::string_view base, std::int64_t offset, Architecture architecture);

/// A `stack` offset as the callee sees it at its first instruction. The return address may be at -4.
std::string entry_address_name(std::int64_t stack, Architecture architecture);

/// All of a value's places: `xmm0, rdi`. Empty when it has none.
std::string place_names(const Value& value, Architecture architecture);

}  // namespace convoke
