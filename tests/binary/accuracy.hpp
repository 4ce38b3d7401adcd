#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace convoke::testing {

inline const std::filesystem::path wine_folder = "/usr/lib/i386-linux-gnu/wine/i386-windows";

/// What `ret N` says of exports, against the `@N` that MinGW's import libraries give them.
struct PopsAccuracy {
    std::size_t libraries = 0;
    /// Exports that only forward or jump to another DLL, and Wine's stubs, which only raise an exception.
    std::size_t forwarded = 0;
    std::size_t stubs = 0;
    std::size_t agreed = 0;
    /// Wine's own source gave the function the N that we read, as the unstripped DLL's symbols show.
    std::vector<std::string> wine_differs{};
    std::vector<std::string> wrong{};
    std::vector<std::string> undecided{};

    [[nodiscard]] std::size_t decided() const { return agreed + wine_differs.size() + wrong.size(); }
};

/// Strips each of Wine's 32-bit DLLs with these names, or all with none, and compares. `strip_options`
/// are added to llvm-strip's.
PopsAccuracy measure_pops(const std::vector<std::string>& names, const std::vector<std::string>& strip_options = {});

/// What the code is said to read, against the Plan of the signature in the file's debug information.
struct ReadsAccuracy {
    std::size_t functions = 0;
    /// Argument registers and stack slots in the Plans, and those that were seen to be read.
    std::size_t places = 0;
    std::size_t found = 0;
    /// Of `possible_registers`, those that are arguments and those that are not.
    std::size_t possible_and_true = 0;
    std::size_t possible_and_false = 0;
    /// One line for each function of which something untrue is said.
    std::vector<std::string> wrong{};
    /// The functions with a place that was not seen read, or whose `callee_pops` is undecided though they return.
    std::vector<std::string> missed{};
};

void measure_reads(const std::string& path, ReadsAccuracy& accuracy);

/// The same for each export whose C++ name, in Microsoft's scheme, gives its Plan.
void measure_names(const std::string& path, ReadsAccuracy& accuracy);

}  // namespace convoke::testing
