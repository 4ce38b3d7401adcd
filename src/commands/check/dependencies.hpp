#pragma once

#include <deque>

#include "binary/binary.hpp"

namespace convoke::check {

/// The other files in which a look-up in one library goes on.
struct Dependencies {
    std::deque<Binary> found{};
    /// Those that are not on this machine, but for the C and C++ runtimes.
    std::vector<std::string> absent{};
};

/// For `dlsym`, the libraries that an ELF or Mach-O one loads. For a link, the archive that glibc's
/// linker scripts add to a shared library. They are sought beside it, then in the system's folders.
Dependencies find_dependencies(const Binary& binary, const Target& target, bool is_loaded_by_name);

}  // namespace convoke::check
