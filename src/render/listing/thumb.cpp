#include "render/listing/thumb.hpp"

namespace convoke::listing {

std::vector<Instruction> in_thumb(const std::vector<Instruction>& arm) { return arm; }

}  // namespace convoke::listing
