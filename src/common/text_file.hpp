#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace convoke {

/// Bytes of one source or compilation database, without the headers that it includes.
inline constexpr std::size_t max_text_bytes = std::size_t{64} << 20;

/// A text file as `decode_text` gives it. `-` is standard input. Throws InputError.
std::string read_text_file(const std::string& path, const std::string& encoding = {});

/// Text as UTF-8, with no byte order mark, and LF for a lone CR. `encoding` is iconv's name for text that is not UTF-8
/// and has no mark; without one, such bytes stay as they are. Throws InputError, which calls the text `name`.
std::string decode_text(std::string bytes, const std::string& encoding, const std::string& name);

/// Valid UTF-8 that is not a 7-bit form of something else, as ISO-2022 and UTF-16 without a mark are.
bool is_utf8_text(std::string_view bytes);

}  // namespace convoke
