#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "commands/check/check.hpp"
#include "symbols/name.hpp"

namespace convoke::check {

/// The names by which a declaration is looked up, in order, without decoration.
std::vector<std::string> lookup_names(const Caller& declared);

/// The function that a declaration means, as source code calls it: `K::m`.
std::string source_name(const Caller& declared);

/// The known name that differs from `wanted` by a slip of the hand, or by Windows' `A` or `W`.
std::string nearest(const Caller& declared, std::span<const std::string> known, unsigned max_edits);

/// What happens when a declaration's symbol is not found.
std::string_view failure_of(const Caller& declared);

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
