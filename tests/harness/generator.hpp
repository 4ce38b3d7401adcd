#pragma once

#include <cstdint>

#include "harness/shape.hpp"
#include "import/source.hpp"

namespace convoke::harness {

/// What a row's compiler and convention have. The standard integers, `float`, `double` and pointers
/// are always there.
struct Features {
    /// More scalars: `long double`, `_Float16`, `__int128`, `_Complex float`, vectors.
    std::vector<ShapePtr> floats{};
    std::vector<ShapePtr> others{};
    std::vector<ShapePtr> vectors{};

    bool enums = true;
    bool records = true;
    bool unions = true;
    bool bit_fields = true;
    bool packed = true;
    /// The most that an attribute asks for; 0 for none.
    unsigned max_align = 32;
    /// Structs without members, and arrays of no elements.
    bool empty = true;
    bool flexible = true;
    bool variadics = true;

    /// Half of the cases are C++, with classes, references and pointers to members.
    bool cxx = true;
    bool methods = true;
    /// Constructors and destructors. They take no convention keyword.
    bool structors = true;

    /// Each case is about one C++ type that the library is to deduce, in a convention with one of these keywords.
    std::vector<std::string> deduced_keywords{};
    [[nodiscard]] bool is_deduced() const { return !deduced_keywords.empty(); }
};

/// The same arguments give the same cases on every machine.
std::vector<Case> generate(const Features& features, Language language, std::uint64_t seed, std::size_t count);

}  // namespace convoke::harness
