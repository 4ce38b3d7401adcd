#pragma once

#include "report/listing/blocks.hpp"

namespace convoke::listing {

/// What the listing is, where each value lies and why, and how to use it from C. Neither this text nor the next is yet
/// safe inside a comment.
std::string introduce(const Bridge& bridge, bool lacks_unwinding);

/// What a callee's body may count on, and must do.
struct BodyGuide {
    std::string text;
    /// Directives that name the offsets of the stack arguments.
    Lines names;
};
BodyGuide guide_to_body(const Bridge& bridge, const Stub& stub, Style style);

/// One function of a file. It has an `error`, or else all the rest.
struct Listing {
    std::string name;
    std::string error{};
    Bridge bridge{};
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
