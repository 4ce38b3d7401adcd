#pragma once

#include <string>
#include <string_view>

namespace convoke {

/// Replaces a file whole or not at all, or writes to a device or a pipe. `-` is standard output. Throws InputError
/// when that fails, or when this process has read or written the file before.
void write_file(const std::string& path, std::string_view content);

/// Records that this process has read a file, so that no result is written over it under any name or link.
void note_file_read(const std::string& path);

}  // namespace convoke
