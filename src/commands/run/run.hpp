#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace convoke {

/// Replaces this process with a program and its arguments, so that the exit status and signals are the program's own.
/// `libffi` is the replacement's path from the folder of this program. Throws InputError.
[[noreturn]] void run_on_libffi(std::vector<std::string> words, const std::filesystem::path& libffi);

}  // namespace convoke
