#pragma once

#include "render/listing/stub.hpp"

namespace convoke::listing {

/// A32 and Thumb-2 share their syntax. This replaces the few forms that a Cortex-M4 lacks.
std::vector<Instruction> in_thumb(const std::vector<Instruction>& arm);

}  // namespace convoke::listing
