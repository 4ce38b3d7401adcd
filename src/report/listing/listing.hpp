#pragma once

#include "report/listing/dialect.hpp"

namespace convoke::listing {

/// A run of instructions with its symbols, labels and directives.
struct Passage {
    isa::Purpose purpose;
    std::uint32_t argument;
    std::string comment;
    Lines lines;
};

/// Only the instructions, for a reader.
std::vector<Passage> sketch(const Bridge& bridge, Style style);

/// One function of a file. It has an `error`, or else all the rest.
struct Listing {
    std::string name;
    std::string error{};
    Role role{};
    Call defined{};
    Call called{};
    std::vector<Passage> passages{};
    std::string text{};
    Floats floats{};
};

/// `number` tells its labels from those of the file's other listings. Throws InputError.
Listing write_listing(const Bridge& bridge, Style style, std::size_t number);

/// The whole file, ready for the target's assembler.
std::string file_text(std::span<const Listing> listings, const Target& target);
std::string file_json(std::span<const Listing> listings, const Target& target);

}  // namespace convoke::listing
