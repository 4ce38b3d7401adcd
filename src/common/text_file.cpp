#include "common/text_file.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>

#include "common/input_error.hpp"
#include "common/write_file.hpp"

namespace convoke {
namespace {

/// Reads in blocks, because a pipe or a device has no size to check first.
std::string read_bytes(const std::string& path, const std::string& name) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> owned(path == "-" ? nullptr : std::fopen(path.c_str(), "rb"),
                                                                std::fclose);
    std::FILE* file = path == "-" ? stdin : owned.get();
    std::string bytes;
    std::array<char, 1 << 16> block{};
    while (file != nullptr && std::feof(file) == 0 && std::ferror(file) == 0) {
        bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file));
        if (bytes.size() > max_text_bytes) {
            throw InputError(
                fmt::format("{} is past the limit of {} MiB. Give a smaller part of it.", name, max_text_bytes >> 20));
        }
    }
    if (file == nullptr || std::ferror(file) != 0) {
        throw InputError(
            fmt::format("cannot read {}: {}. Give the path of a readable text file.", name, std::strerror(errno)));
    }
    note_file_read(path == "-" ? "/dev/stdin" : path);
    return bytes;
}

std::string converted(std::string bytes, const std::string& encoding, const std::string& name) {
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        throw InputError(fmt::format("unknown encoding '{}'. `iconv --list` has the names, such as CP932.", encoding));
    }
    std::string text(4 * bytes.size(), '\0');
    char* in = bytes.data();
    char* out = text.data();
    std::size_t unread = bytes.size();
    std::size_t room = text.size();
    iconv(converter, &in, &unread, &out, &room);
    // Some encodings hold a letter back, in case an accent follows.
    iconv(converter, nullptr, nullptr, &out, &room);
    iconv_close(converter);
    text.resize(text.size() - room);
    if (unread > 0) {
        throw InputError(fmt::format("line {} of {} is not {}. Save it as UTF-8, or name its encoding with {}.",
                                     std::ranges::count(text, '\n') + 1, name, encoding,
                                     setting_usage(Setting::encoding)));
    }
    return text;
}

/// To iconv, Shift-JIS has a yen sign and an overline where compilers see a backslash and a tilde.
std::string with_ascii_restored(std::string text, const std::string& encoding) {
    // Four bytes are whole characters in any encoding.
    const std::string sample = converted(std::string("\\\0\0\0", 4), encoding, "ASCII");
    if (!sample.starts_with("\u00A5") && !sample.starts_with("\u20A9")) return text;
    for (const char plain : {'\\', '~'}) {
        const std::string shown = converted({plain}, encoding, "ASCII");
        llvm::SmallVector<llvm::StringRef> parts;
        llvm::StringRef(text).split(parts, shown);
        text = llvm::join(parts, {&plain, 1});
    }
    return text;
}

}  // namespace

bool is_utf8_text(std::string_view bytes) {
    return llvm::json::isUTF8(bytes) && bytes.find('\0') == bytes.npos && bytes.find("\x1B$") == bytes.npos;
}

std::string decode_text(std::string bytes, const std::string& encoding, const std::string& name) {
    // The name is checked even when no text needs it.
    if (!encoding.empty()) converted({}, encoding, name);
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
        const bool is_wide = bytes.starts_with(std::string_view("\xFF\xFE\0\0", 4));
        bytes = converted(std::move(bytes), is_wide ? "UTF-32" : "UTF-16", name);
    } else if (!encoding.empty() && !is_utf8_text(bytes)) {
        bytes = with_ascii_restored(converted(std::move(bytes), encoding, name), encoding);
    }
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
    for (std::size_t at = bytes.find('\r'); at != bytes.npos; at = bytes.find('\r', at + 1)) {
        if (bytes[at + 1] != '\n') bytes[at] = '\n';
    }
    return bytes;
}

std::string read_text_file(const std::string& path, const std::string& encoding) {
    const std::string name = path == "-" ? "standard input" : fmt::format("'{}'", path);
    std::string text = decode_text(read_bytes(path, name), encoding, name);
    if (std::ranges::any_of(text, [](char c) { return c >= '\0' && c < '\a'; })) {
        throw InputError(
            fmt::format("{} is binary, not text. Give text in UTF-8, or in UTF-16 with a byte order mark.", name));
    }
    return text;
}

}  // namespace convoke
