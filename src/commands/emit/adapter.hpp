#pragma once

#include "report/listing/bridge.hpp"

namespace convoke::listing {

/// `expected` is what the adapter's callers believe. Throws InputError, which says why there can be no adapter.
Bridge adapter_between(const Call& expected, const Call& existing, Namer& namer);

/// A C function with the same values in another convention. A method's `this` becomes `self`.
Call in_convention(const Call& call, Convention convention, const Target& target);

}  // namespace convoke::listing
