#include "declaration/places.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "lower/register_names.hpp"

namespace convoke {
namespace {

/// Whether the names are like `r12` and `r13`.
bool are_consecutive(const std::string& first, const std::string& second) {
    const std::size_t digits = first.find_first_of("0123456789");
    return digits != std::string::npos &&
           second == fmt::format("{}{}", first.substr(0, digits), std::stoi(first.substr(digits)) + 1);
}

std::vector<std::string> join_runs(const std::vector<std::string>& names) {
    std::vector<std::string> runs;
    for (std::size_t first = 0; first < names.size();) {
        std::size_t last = first;
        while (last + 1 < names.size() && are_consecutive(names[last], names[last + 1])) ++last;
        if (last - first < 2) last = first;
        runs.push_back(last == first ? names[first] : fmt::format("{}-{}", names[first], names[last]));
        first = last + 1;
    }
    return runs;
}

}  // namespace

std::string register_name(Register reg, Architecture architecture) {
    return std::string(name_of(reg, architecture).view());
}

std::vector<std::string> register_names(RegisterSet set, Architecture architecture, bool as_ranges) {
    std::vector<std::string> names;
    for (const auto& [bank, bits] : {std::pair{Bank::integer, set.integer}, std::pair{Bank::vector, set.vector}}) {
        for (std::uint8_t number = 0; number < 32; ++number) {
            if ((bits >> number & 1U) != 0) names.push_back(register_name({bank, number, 8}, architecture));
        }
    }
    return as_ranges ? join_runs(names) : names;
}

std::string place_name(const Piece& piece, Architecture architecture) {
    return piece.reg ? register_name(piece.reg, architecture) : fmt::format("stack +{}", piece.stack);
}

std::string address_name(std::string_view base, std::int64_t offset, Architecture architecture) {
    const std::string_view pattern = architecture_facts(architecture).address;
    return fmt::format(fmt::runtime(offset == 0 && pattern.starts_with('[') ? "[{0}]" : pattern), base, offset);
}

std::string entry_address_name(std::int64_t stack, Architecture architecture) {
    const ArchitectureFacts& facts = architecture_facts(architecture);
    return address_name(facts.stack_pointer, stack + (facts.link_register.empty() ? facts.word : 0), architecture);
}

std::string place_names(const Value& value, Architecture architecture) {
    std::vector<std::string> names;
    for (const Piece& piece : value.pieces()) names.push_back(place_name(piece, architecture));
    return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace convoke
