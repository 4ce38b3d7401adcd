#pragma once

#include <string>

namespace convoke {

/// Records that this process has read a file, so that no result is written over it.
void note_file_read(const std::string& path);

/// Whether the path leads to such a file, by any name or link.
bool was_file_read(const std::string& path);

}  // namespace convoke
