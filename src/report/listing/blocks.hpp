#pragma once

#include <functional>

#include "report/listing/dialect.hpp"

namespace convoke::listing {

/// A run of instructions with its symbols, labels and directives.
struct Block {
    isa::Purpose purpose;
    std::uint32_t argument;
    std::string comment;
    Lines lines;
};

/// Gives the lines that follow an instruction.
using Directives = std::function<Lines(const Run&, const Instruction&)>;

/// `number` tells the stub's labels from those of others in its file.
std::vector<Block> blocks_of(const Bridge& bridge, const Stub& stub, Style style, std::size_t number = 1,
                             const Directives& after = {});

}  // namespace convoke::listing
