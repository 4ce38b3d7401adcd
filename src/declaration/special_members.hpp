#pragma once

#include <cstdint>
#include <string>

namespace convoke {

/// How a constructor or a destructor can be run without compiling anything.
struct SpecialMember {
    enum class Way : std::uint8_t {
        impossible,
        trivial,
        /// The compiler writes it, from those of the bases and members.
        memberwise,
        /// A library may export it.
        symbol,
    };
    Way way = Way::impossible;
    std::string symbol{};
};

/// What it takes to pass a class by value.
struct SpecialMembers {
    /// The copy constructor, or else the move constructor.
    SpecialMember copy{};
    SpecialMember destroy{};
    /// libstdc++'s `std::string`, as it has been since GCC 5.
    bool is_string = false;
};

}  // namespace convoke
