#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "binary/binary.hpp"
#include "import/binding.hpp"
#include "symbols/name.hpp"

namespace convoke::check {

struct NearName {
    /// Empty when none is near.
    std::string name;
    /// It is the declared function, with the `A` or `W` that Windows adds for its kind of text. Any other may be
    /// another function, so no fix leads to it.
    bool is_same_function = false;
    /// It differs by such a suffix or by a slip of the hand, and by nothing that has a meaning.
    bool is_slip = false;
};

NearName nearest(const Import& declared, std::span<const std::string> known);

/// How many of one library's imports some file has.
struct Share {
    std::size_t found = 0;
    std::size_t all = 0;

    [[nodiscard]] bool is_most() const { return found != 0 && 2 * found >= all; }
};

/// The imports of each library that an assembly names.
using Shares = std::map<std::string, Share>;

/// The libraries that the binary is: those whose name fits best, or else, since a file may
/// have been renamed, those with most of their imports in it.
std::set<std::string> libraries_of(const Binary& binary, const Shares& shares, const Target& target);

/// Whether a library's name is another system's: `libm.so.6` on Windows, or `m.dll` beside `libm.so` on Linux.
bool is_for_other_system(const std::string& library, const Shares& shares, const Target& target);

}  // namespace convoke::check
