#pragma once

#include "report/listing/blocks.hpp"

namespace convoke::listing {

/// One function of a file. It has an `error`, or else all the rest.
struct Listing {
    std::string name;
    std::string error{};
    Role role{};
    Call defined{};
    Call called{};
    std::vector<Block> blocks{};
    std::string text{};
    Floats floats{};
};

/// `number` tells its labels from those of the file's other listings. Throws InputError.
Listing write_listing(const Bridge& bridge, Style style, std::size_t number);

/// The whole file, ready for the target's assembler.
std::string file_text(std::span<const Listing> listings, const Target& target);
std::string file_json(std::span<const Listing> listings, const Target& target);

}  // namespace convoke::listing
