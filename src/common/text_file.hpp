#pragma once

#include <cstddef>
#include <string>

namespace convoke {

/// Bytes of one source or compilation database, without the headers that it includes.
inline constexpr std::size_t max_text_bytes = std::size_t{64} << 20;

/// A text file as UTF-8, without a byte order mark. `-` is standard input. Throws InputError.
std::string read_text_file(const std::string& path);

}  // namespace convoke
