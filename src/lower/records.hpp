#pragma once

#include <optional>

#include "model/target.hpp"
#include "model/type.hpp"

/// How GCC and Clang each look inside a struct. The ABI documents leave these corners open.
namespace convoke {

/// Clang's empty record: only unnamed bit-fields, arrays of no elements and other empty records.
/// A C++ member has an address of its own, and so counts as data.
bool is_empty_for_clang(const Type& type);
bool is_empty_for_clang(const Field& field);

/// The one scalar or vector that fills a record, however deeply it is wrapped; or null.
const Type* single_element_for_clang(const Type& type);

/// The kind of register that could hold a whole value. GCC passes many values by this alone.
struct MachineMode {
    enum Class : std::uint8_t { block, integer, floating, complex, vector };
    Class kind = block;
    /// Unless an integer or a block: the type that lends its mode.
    const Type* of = nullptr;
};

MachineMode machine_mode(const Type& type, Architecture architecture);

/// One to four floats, or vectors, of one size, without padding. A lone float or vector is one too.
struct Homogeneous {
    const Type* member;
    std::uint32_t count;
};

/// By the rules of the Arm ABIs, or on x86 by those of `vectorcall`.
std::optional<Homogeneous> homogeneous_aggregate(const Type& type, const Target& target);

/// The alignment by which the Arm ABIs place an argument: that of its members, not its own `alignas`.
std::uint32_t natural_alignment(const Type& type, const Target& target);

}  // namespace convoke
